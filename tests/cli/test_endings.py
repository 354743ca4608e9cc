"""A run that cannot finish says so, never exits 0 or 1, and leaves no partial file and no earlier verdict."""

import errno
import json
import os
import resource
import signal
import subprocess
import sys

import pytest

from support.cli import run
from support.objects import config_map, flags, served
from verifier.system import plugins

PROGRAM = [sys.executable, "-m", "verifier"]


@pytest.fixture
def question(tmp_path):
    return [str(word) for word in flags(tmp_path, config_map(), served(config_map()))]


@pytest.fixture
def earlier(tmp_path):
    (tmp_path / "out").mkdir()
    file = tmp_path / "out" / "report.json"
    file.write_text('{"verdict": "converged"}')
    return file


def raising(error):
    def fail(*_):
        raise error

    return fail


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_signal(tmp_path, question, earlier, ending):
    os.mkfifo(pipe := tmp_path / "pipe")
    words = [*PROGRAM, "verify", *question, f"--policy={pipe}", f"--output=json={earlier}"]
    as_on_a_terminal = {"preexec_fn": lambda: signal.signal(ending, signal.SIG_DFL)}
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, **as_on_a_terminal) as process, pipe.open("w"):
        process.send_signal(ending)
        assert process.communicate(timeout=60)[1] == "Interrupted; there is no verdict.\n"
    assert process.returncode == 130
    assert json.loads(earlier.read_text())["verdict"] == "refused"
    assert list(earlier.parent.iterdir()) == [earlier]


@pytest.mark.parametrize("more", [[], ["--help"]])
def test_a_closed_pipe(question, more):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*PROGRAM, "verify", *question, *more], stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, done.stderr) == (70, "The result could not be written: Broken pipe\n")


def test_a_full_disk(question, earlier, monkeypatch):
    monkeypatch.setattr(os, "fsync", raising(OSError(errno.ENOSPC, "No space left on device")))
    result = run("verify", *question, f"--output=json={earlier}")
    assert result.code == 5
    assert "no space left" in result.err
    assert not list(earlier.parent.iterdir())


@pytest.mark.parametrize("error", [RuntimeError(), SystemExit(0), GeneratorExit(), MemoryError()], ids=repr)
def test_a_format_that_throws(question, earlier, monkeypatch, error):
    offered = plugins.outputs() | {"broken": raising(error)}
    monkeypatch.setattr(plugins, "outputs", lambda: offered)
    (own := earlier.with_name("own.txt")).write_text("converged")
    result = run("verify", *question, f"--output=broken={own}", f"--output=json={earlier}")
    assert result.code == 70
    assert "no verdict" in result.err
    assert json.loads(earlier.read_text())["verdict"] == "refused"
    assert not own.exists()


def test_a_hook_that_exits(question, earlier, monkeypatch):
    monkeypatch.setattr(plugins, "outputs", raising(SystemExit(0)))
    assert run("verify", *question, f"--output=json={earlier}").code == 70
    assert json.loads(earlier.read_text())["verdict"] == "refused"


def test_a_short_write_without_buffering(question, tmp_path):
    with (tmp_path / "cut.json").open("w") as file:
        done = subprocess.run(
            [*PROGRAM, "verify", *question, "--format=json"],
            stdout=file,
            env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        )
    assert done.returncode == 70
