"""What a person at a terminal gets: short names, completion in a real bash, and progress."""

import json
import os
import pty
import select
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import verifier
from support.cli import run

HOSTILE = "x;touch ran `touch ran` $HOME *'"
EXCUSE = {
    "apiVersion": "verifier/v1",
    "kind": "IgnorePolicy",
    "metadata": {"name": "own", "version": "1.0.0"},
    "rules": [{"name": "later", "match": {"name": "later"}, "codes": ["missing-live"], "reason": "Not yet."}],
}


def manifest(kind, name, **more):
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": "shop", **more}}


def write_project(**environments):
    project = {"apiVersion": "verifier/v1", "kind": "Project", "policies": ["own.json"], "ledger": "ledger.db"}
    Path("verifier.yaml").write_text(json.dumps(project | {"environments": environments}, indent=1))


PLAIN = {"desired": {"paths": ["app.json"]}, "observed": {"file": "live.json", "complete": True}}
COMMAND = PLAIN | {"desired": {"command": ["sh", "-c", "touch ran; cat app.json"]}}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = [("ConfigMap", "settings"), ("ConfigMap", "web"), ("ServiceAccount", "web")]
    Path("app.json").write_text(json.dumps([manifest(*each) for each in [*names, ("ConfigMap", "later")]]))
    Path("live.json").write_text(json.dumps([manifest(*each, uid="1", resourceVersion="1") for each in names]))
    Path("own.json").write_text(json.dumps(EXCUSE))
    write_project(production=PLAIN)


def test_the_only_environment_need_not_be_named():
    assert run("verify", "--format=json").json["environment"] == "production"
    assert verifier.verify().environment == "production"
    assert run("config", "show").code == 0
    assert run("verify", "--desired=app.json", "--observed=live.json", "--format=json").json["environment"] is None


@pytest.mark.parametrize("command", ["verify", "explain web", "change plan -o plan.json", "change rollback -o p.json"])
def test_one_of_several_environments_is_never_chosen(command):
    write_project(production=PLAIN, staging=PLAIN)
    result = run(*command.split())
    assert result.code == 2
    assert "production, staging" in result.out + result.err


def test_an_object_that_was_excused_as_a_whole_is_explained():
    result = run("explain", "ConfigMap/shop/later")
    assert result.code == 0
    assert "own@1.0.0#later: Not yet." in result.out
    assert "missing-live: the whole object" in result.out


def test_a_name_alone_is_enough_where_it_is_unique():
    assert run("explain", "settings").out.startswith("CONVERGED ConfigMap/shop/settings")
    assert "Not yet." in run("explain", "later").out
    assert verifier.verify().resource("settings").kind == "ConfigMap"
    assert run("drift", "list", "--resource=settings").code == 0
    assert run("drift", "list", "--resource=setings").code == 2


@pytest.mark.parametrize("command", ["explain", "fix --revert --resource", "drift list --resource"])
def test_a_name_that_fits_several_lists_them(command):
    Path("live.json").write_text(json.dumps(manifest("ConfigMap", "other", uid="1", resourceVersion="1")))
    run("verify")
    result = run(*command.split(), "web")
    assert result.code == 2
    assert "web could be ConfigMap/shop/web or ServiceAccount/shop/web" in result.out + result.err
    assert run(*command.split(), "settings").code != 2


def test_what_a_command_prints_is_cited_in_the_project_file():
    write_project(production=COMMAND)
    [cited, _] = verifier.verify().resource("ConfigMap/web").evidence
    assert '"desired"' in Path(cited["file"]).read_text().splitlines()[cited["line"] - 1]


@contextmanager
def terminal(*argv):
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "PS1": "", "INPUTRC": os.devnull, "HISTFILE": os.devnull, "COLUMNS": "200"}
    process = subprocess.Popen(argv, stdin=theirs, stdout=theirs, stderr=theirs, env=env, start_new_session=True)
    os.close(theirs)
    try:
        yield ours
    finally:
        process.kill()
        process.wait()
        os.close(ours)


def read_all(descriptor):
    seen = b""
    while select.select([descriptor], [], [], 60)[0]:
        try:
            seen += (more := os.read(descriptor, 65536))
        except OSError:
            break
        if not more:
            break
    return seen.decode()


def completed(*lines):
    """The arguments that bash passes after Tab and Enter are pressed at the end of each line."""
    start = """eval "$(verifier completion bash)"; verifier() { """
    start += """if [ "$_ARGCOMPLETE" ]; then command verifier; else printf '%s\\n' "${@: -1}" >> words; fi; }\n"""
    with terminal("bash", "--norc", "--noprofile", "-i") as shell:
        os.write(shell, (start + "".join(f"verifier {line}\t\n" for line in lines) + "exit\n").encode())
        read_all(shell)
    return Path("words").read_text().splitlines()


def test_bash_completes_commands_flags_environments_and_resources():
    Path("app.json").write_text(json.dumps([manifest("ConfigMap", "settings"), manifest("Role", HOSTILE)]))
    lines = ("change rollb", "verify --max", "verify pro", "explain ConfigMap/shop/s", "fix --resource x")
    assert completed(*lines) == ["rollback", "--max-age", "production", "ConfigMap/shop/settings", HOSTILE]
    assert not Path("ran").exists()


def test_completion_renders_nothing_and_knows_the_names_of_the_last_run():
    write_project(production=COMMAND)
    assert completed("explain sett", "explain lat") == ["settings", "lat"]
    assert not Path("ran").exists()
    Path("app.json").write_text(json.dumps(manifest("ConfigMap", "newer")))
    with terminal("verifier", "verify") as screen:
        read_all(screen)
    assert completed("explain new")[-1] == "newer"


@pytest.mark.parametrize(
    "command",
    [
        "verify",
        "observe -o s.json",
        "fix --revert",
        "config show",
        "config compare production production",
        "change plan -o p",
    ],
)
def test_a_render_shows_progress_on_a_terminal_and_clears_it(command):
    target = {"context": "none", "kubeconfig": "absent", "uid": "1"}
    write_project(production={"desired": COMMAND["desired"], "target": target})
    with terminal("verifier", *command.split()) as screen:
        shown = read_all(screen)
    assert "0/1 Rendering" in shown
    assert not shown.rpartition("\r\x1b[K")[2].startswith("[")
    assert "Rendering" not in run(*command.split()).err
