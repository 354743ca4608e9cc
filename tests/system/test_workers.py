"""Several processes give the same report as one, whatever becomes of them."""

import json
import os
import subprocess
import sys

import pytest
import yaml

from support.cli import run
from support.objects import AT, config_map, deployment, ignore, policy, served

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has workers")

# The command with three cores and tiny shares. It prints how often it forked.
COMMAND = """
import os, signal, sys, threading
from verifier.cli import main
from verifier.cli.cores import several_cores
from verifier.engine import shares
from verifier.system import read_ahead

trouble, fork, forks = os.environ["TROUBLE"], os.fork, []
os.sched_getaffinity = lambda _: {0, 1, 2}
shares.SMALLEST_SHARE, shares._LARGE_SHARE, read_ahead._SMALLEST = 4, 5, 1

def counted_fork():
    forks.append(1)
    if trouble == "no fork":
        raise BlockingIOError
    child = fork()
    if not child and trouble == "killed" and len(forks) % 2:
        os.kill(os.getpid(), signal.SIGKILL)
    if not child and trouble == "cut short":
        import pickle
        pickle.dumps = lambda *given, dumps=pickle.dumps: dumps(*given)[:-9]
    return child

os.fork = counted_fork
if trouble == "large JSON":
    read_ahead._LARGEST_JSON_SENT = 1
if trouble == "thread":
    threading.Thread(target=threading.Event().wait, daemon=True).start()
with several_cores(sys.argv):
    code = main()
print(len(forks), file=sys.stderr)
sys.exit(code)
"""


def command(arguments, trouble=""):
    words = [sys.executable, "-c", COMMAND, *map(str, arguments)]
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | {"TROUBLE": trouble}, timeout=120)
    return done.returncode, done.stdout, int(done.stderr.split()[-1])


def workload(name):
    value = deployment(env=[{"name": "PASSWORD", "value": "hunter2-Xy81"}])
    value["metadata"]["name"] = name
    return value


@pytest.fixture
def arguments(tmp_path):
    """The last objects, which a worker gets, add to every tally of a report."""
    desired = [config_map(f"map-{number:02}") for number in range(40)] + [workload("web"), workload("worker")]
    observed = [served(each) for each in desired[1:]]
    for each in observed[::4]:
        each.setdefault("data", {})["mode"] = "slow"
    observed[-1]["spec"]["replicas"] = 3
    check = {"name": "named", "expect": "resource.name == 'web'", "otherwise": "drift", "message": "It is another"}
    policies = [
        ignore(match={"kind": "Deployment"}, paths=["$.spec.replicas"]),
        policy("Predicate", "shop/advice", match={"kind": "Deployment"}, checks=[check | {"advisory": True}]),
    ]
    (tmp_path / "desired.yaml").write_text(yaml.dump_all(desired))
    (tmp_path / "policies.yaml").write_text(yaml.dump_all(policies))
    (tmp_path / "observed.json").write_text(json.dumps(observed, indent=1))
    files = ["--desired", tmp_path / "desired.yaml", f"--observed={tmp_path / 'observed.json'}"]
    return ["verify", *files, "--policy", tmp_path / "policies.yaml", "--complete", "--format", "json", "--at", AT]


@pytest.mark.parametrize(
    ("trouble", "forks"),
    [("", 11), ("killed", 11), ("cut short", 11), ("no fork", 11), ("large JSON", 10), ("thread", 0)],
)
def test_the_report_is_that_of_one_process(arguments, trouble, forks):
    alone = run(*arguments)
    assert alone.json["counts"]["drift"] > 5
    assert alone.json["advisories"]
    assert alone.json["coverage"]["unchecked"]
    assert alone.json["policies"]["unapplied"] == []
    assert command(arguments, trouble) == (alone.code, alone.out, forks)


@pytest.mark.parametrize("broken", ['[{"kind": "a", "kind": "b", "metadata": {"a": 1}, "metadata": {}}]', '[{"a": '])
def test_bad_input_that_a_worker_read_gets_the_same_refusal(arguments, tmp_path, broken):
    (tmp_path / "observed.json").write_text(broken)
    alone = run(*arguments)
    assert alone.json["verdict"] == "refused"
    code, out, _ = command(arguments)
    assert (code, json.loads(out)["findings"]) == (alone.code, alone.json["findings"])


def test_a_call_from_python_never_forks(arguments, monkeypatch):
    monkeypatch.setattr("verifier.engine.shares.SMALLEST_SHARE", 2)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1})
    monkeypatch.setattr(os, "fork", lambda: pytest.fail("it forked"))
    assert run(*arguments).json["verdict"] == "drift"
