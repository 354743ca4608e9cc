import json
from types import SimpleNamespace

import pytest

from support.cli import run
from support.objects import config_map, predicate, served
from verifier.cli import progress
from verifier.formats.inputs import documents_of
from verifier.run import entry as asking
from verifier_kubernetes.domain import Kubernetes


@pytest.fixture
def wait_for(folder, monkeypatch):
    """Verifies a target that goes through these modes and stays in the last, on a clock that only sleeping moves."""

    def wait(*modes, command="verify"):
        pauses, renders, declare = [], [], Kubernetes.declare

        def observe(self, question, declaration, related, tools):
            tools.progress("listing", 1, 2)
            mode, _, failure = modes[min(len(pauses), len(modes) - 1)].partition(" ")
            state = served(config_map(mode=mode)) | ({"status": {"failure": failure}} if failure else {})
            return self.read_dump(documents_of([state], "live"), True, tools)

        monkeypatch.setattr(asking, "time", SimpleNamespace(monotonic=lambda: sum(pauses), sleep=pauses.append))
        monkeypatch.setattr(Kubernetes, "observe", observe)
        monkeypatch.setattr(Kubernetes, "declare", lambda *arguments: renders.append(1) or declare(*arguments))
        (folder / "policy.json").write_text(json.dumps(predicate("!has(observed.status)", code="failed")))
        question = ("--desired", "web.json", "--context", "lab", "--policy", "policy.json")
        result = run(*command.split(), *question, "--wait", "1m")
        assert len(renders) == 1
        return result, pauses

    return wait


def test_drift_is_waited_out_and_named_once(wait_for):
    result, pauses = wait_for("slow", "slow", "fast")
    assert (result.code, len(pauses)) == (0, 2)
    assert result.err.count("ConfigMap/shop/web changed: $.data.mode") == 1
    assert "\r" not in result.err


def test_other_commands_wait_as_verify_does(wait_for):
    result, pauses = wait_for("slow", "slow", "fast", command="fix --revert")
    assert (result.code, len(pauses)) == (0, 2)
    assert "This undoes 0 findings" in result.out


def test_the_last_report_stands_when_the_time_is_up(wait_for):
    result, pauses = wait_for("slow")
    assert (result.code, sum(pauses)) == (1, 60)


def test_a_failure_ends_the_wait(wait_for):
    result, pauses = wait_for("slow", "fast broken", "fast")
    assert (result.code, len(pauses)) == (1, 1)


def test_a_failure_of_what_ran_before_does_not(wait_for):
    result, pauses = wait_for("slow broken", "slow broken", "fast")
    assert (result.code, len(pauses)) == (0, 2)


def test_a_terminal_gets_a_bar_that_is_then_erased(wait_for, monkeypatch):
    monkeypatch.setattr(progress, "is_terminal", lambda stream: True)
    assert wait_for("fast")[0].err.endswith("\r\x1b[K[##########----------] 1/2 listing\r\x1b[K")
