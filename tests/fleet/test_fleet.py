import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from support.cli import run
from support.control_plane import ControlPlane
from verifier.formats.snapshot import Snapshot, snapshot_to_json
from verifier.run.request import Request
from verifier.run.run import case_for

AT = "2031-01-01T00:00:00Z"


def config_map(value, **metadata):
    metadata |= {"name": "fleet-settings", "namespace": "default"}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"mode": value}}


def dumped(file, **more):
    return {"desired": {"paths": ["desired.json"]}, "observed": {"file": file, "complete": True}, **more}


def write_project(environments, **more):
    project = {"apiVersion": "verifier/v1", "kind": "Project", "environments": environments, **more}
    Path("verifier.yaml").write_text(json.dumps(project))


def fleet(*arguments):
    return run("fleet", *arguments, "--format", "json")


def states(result):
    rows = result.json["environments"]
    return {row["name"]: (row["verdict"], *(each["code"] for each in row["reasons"])) for row in rows}


def reader_of(pipe):
    """The worker, among this test's own processes, that has the pipe open."""
    for _ in range(200):
        for child in psutil.Process().children(recursive=True):
            with suppress(OSError):
                if any(os.path.samestat(fd.stat(), pipe) for fd in Path(f"/proc/{child.pid}/fd").iterdir()):
                    return child
        time.sleep(0.05)
    raise AssertionError("no worker reads the pipe")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("desired.json").write_text(json.dumps(config_map("a")))
    for name, value in (("same", "a"), ("other", "b")):
        Path(f"{name}.json").write_text(json.dumps(config_map(value, uid="1", resourceVersion="1")))
    os.mkfifo("pipe")


def test_each_fault_costs_one_row_and_the_ledger_shows_the_same():
    entries = {"a-hung": dumped("pipe"), "broken": 7, "drifted": dumped("other.json"), "good": dumped("same.json")}
    write_project(entries | {"new": dumped("absent.json")}, ledger="ledger.db")
    assert states(fleet("good", "--from-ledger")) == {"good": ("unknown", "never-observed")}
    result = fleet("--jobs", 2, "--timeout", "4s")
    assert states(result) == {
        "a-hung": ("unknown", "timed-out"),
        "broken": ("refused", "invalid-input"),
        "drifted": ("drift", "changed"),
        "good": ("converged",),
        "new": ("unknown", "never-observed"),
    }
    assert result.code == 2
    with pytest.raises(OSError, match="No such device"):  # Nothing reads it any more.
        os.open("pipe", os.O_WRONLY | os.O_NONBLOCK)
    assert fleet("--from-ledger").json == result.json
    assert states(fleet("good", "--from-ledger", "--at", "2099-01-01T00:00:00Z")) == {
        "good": ("unknown", "stale-evidence")
    }


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_crashed_worker_costs_one_row():
    write_project({"a": dumped("pipe"), "b": dumped("same.json")})
    with ThreadPoolExecutor() as threads:
        result = threads.submit(fleet, "--jobs", 1, "--timeout", "30s")
        with open("pipe", "w"):
            reader_of(os.stat("pipe")).kill()
    assert states(result.result()) == {"a": ("unknown", "worker-failed"), "b": ("converged",)}


@pytest.mark.parametrize(
    ("arguments", "code"),
    [([], 0), (["*a*", "--format", "html"], 0), (["--label", "tier=2"], 2), (["rivel"], 2), (["--tenant", "x"], 2)],
)
def test_a_tenant_sees_nothing_of_another(arguments, code):
    write_project({"a": dumped("same.json", tenant="ours"), "zrival": dumped("other.json", tenant="theirs")})
    result = run("fleet", "--tenant", "ours", *arguments)
    assert result.code == code
    assert "zrival" not in result.out + result.err


def test_every_reads_the_files_again_in_each_round(monkeypatch):
    write_project({"a": dumped("same.json")})

    def sleep(seconds):
        if not os.path.exists("other.json"):
            raise KeyboardInterrupt
        os.replace("other.json", "same.json")

    monkeypatch.setattr("verifier.cli.fleet.time", SimpleNamespace(monotonic=time.monotonic, sleep=sleep))
    result = fleet("--every", "5m")
    assert [json.loads(line)["verdict"] for line in result.out.splitlines()] == ["converged", "drift"]
    assert result.code == 130


def test_two_api_servers_and_a_closed_port(cluster, tmp_path):
    with ControlPlane(tmp_path / "second", controllers=False) as second, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        down = cluster.kubeconfig.read_text().replace(cluster.server, f"https://127.0.0.1:{closed.getsockname()[1]}")
        Path("down").write_text(down)
        for plane, value in ((cluster, "a"), (second, "b")):
            plane.kubectl("apply", "-f", "-", input=json.dumps(config_map(value)))
        targets = {"one": cluster.kubeconfig, "two": second.kubeconfig, "down": "down"}
        write_project(
            {
                name: {"desired": {"paths": ["desired.json"]}, "target": {"kubeconfig": str(file), "context": "lab"}}
                for name, file in targets.items()
            }
        )
        result = fleet()
        cluster.kubectl("delete", "-f", "desired.json")
    assert {name: state[0] for name, state in states(result).items()} == {
        "one": "converged",
        "two": "drift",
        "down": "unknown",
    }
    assert result.code == 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_dask_gives_the_local_answer_even_when_a_worker_is_killed():
    from distributed import Client, LocalCluster

    entries = {f"env-{number}": dumped("other.json" if number % 3 else "same.json") for number in range(10)}
    write_project(entries | {"env-5": dumped("half-way.json")})
    os.link("same.json", "half-way.json")
    local = fleet("--at", AT, "--jobs", 1)
    with ExitStack() as stack:
        quiet = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
        address = stack.enter_context(LocalCluster(n_workers=0, protocol="tcp", **quiet)).scheduler_address
        command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host=127.0.0.1", "--nthreads=1"]
        for _ in range(2):
            flags = ["--no-nanny", "--no-dashboard", "--dashboard-address=127.0.0.1:0", "--local-directory=."]
            stack.callback(stack.enter_context(subprocess.Popen([*command, *flags])).kill)
        with Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        arguments = "--at", AT, "--scheduler", address, "--timeout", "30s"
        assert fleet(*arguments).out == local.out
        os.replace("pipe", "half-way.json")
        with ThreadPoolExecutor() as threads:
            result = threads.submit(fleet, *arguments)
            with open("half-way.json", "w") as pipe:
                victim = reader_of(os.fstat(pipe.fileno())).parent()
                os.unlink("half-way.json")
                os.link("same.json", "half-way.json")
                victim.kill()
                result.result()
    assert result.result().out == local.out
    assert local.json["counts"] == {"converged": 5, "pending": 0, "drift": 5, "unknown": 0, "refused": 0}


def test_a_misplaced_snapshot_does_not_name_its_environment():
    case = case_for(Request(desired=["desired.json"], observed=["same.json"]))
    snapshot = Snapshot("kubernetes", replace(case.observation, environment="zrival"), None)
    Path("snapshot.json").write_text(json.dumps(snapshot_to_json(snapshot)))
    write_project({"a": dumped("snapshot.json")}, ledger="ledger.db")
    assert "zrival" in run("verify", "a", "--format", "json").out
    for result in (fleet("--from-ledger"), fleet()):
        assert states(result) == {"a": ("refused", "wrong-environment")}
        assert "zrival" not in result.out + result.err
    for words in (["fleet", "--from-ledger"], ["verify", "a"], ["fleet"]):
        page = run(*words, "--format", "html")
        assert (page.code, "zrival" in page.out) == (2, False), words


def test_the_page_for_a_mistyped_name_offers_no_other():
    write_project({"zrival-prod": dumped("same.json", tenant="zrival")})
    page = run("verify", "rival-prod", "--format", "html")
    assert (page.code, "there is no environment" in page.out, "zrival" in page.out) == (2, True, False)
