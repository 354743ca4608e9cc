import json
import os
import subprocess
import sys

import pytest

from support.cli import run
from support.objects import config_map, deployment, flags, predicate, served, verify
from verifier.output.json_report import render_json

DRIFTED = (
    [deployment(), config_map()],
    [served(deployment(3, env=[{"name": name} for name in "ABC"])), served(config_map())],
)


@pytest.mark.parametrize(
    ("desired", "observed", "verdict", "code"),
    [
        (config_map(), served(config_map()), "converged", 0),
        (config_map(), served(config_map(mode="slow")), "drift", 1),
        (config_map(), config_map(), "refused", 2),
        (config_map(), served(config_map("other")), "unknown", 3),
        (deployment(), served(deployment(), generation=2), "pending", 4),
    ],
)
def test_each_verdict_has_its_exit_code(tmp_path, desired, observed, verdict, code):
    question = flags(tmp_path, desired, observed)
    text, document = run("verify", *question), run("verify", *question, "--format=json")
    assert (text.code, document.code, document.json["verdict"]) == (code, code, verdict)
    assert verdict in text.out.splitlines()[0].lower()


@pytest.mark.parametrize(
    "words",
    [
        "verify --desired only.yaml",
        "verify --desierd a",
        "verify --desired - --observed -",
        "verify --desired a --observed ./a",
        "verify --desired a --observed b --at noon",
        "verfy",
        "explain",
    ],
)
def test_bad_usage_is_a_refused_document(words):
    result = run(*words.split(), "--format", "json")
    assert (result.code, result.json["verdict"]) == (2, "refused")
    assert [finding["code"] for finding in result.json["findings"]] == ["bad-usage"]


def test_help_succeeds_but_no_arguments_do_not():
    assert [run(*words).code for words in (["--help"], ["verify", "--help"], ["--version"], [])] == [0, 0, 0, 2]


@pytest.mark.parametrize("fault", [KeyError("hunter2"), SystemExit(0)])
def test_an_internal_error_exits_70_and_quotes_nothing(tmp_path, monkeypatch, fault):
    def fail(*_):
        raise fault

    monkeypatch.setattr("verifier.run.entry.evaluate", fail)
    result = run("verify", *flags(tmp_path, *DRIFTED))
    assert (result.code, result.out) == (70, "")
    assert type(fault).__name__ in result.err
    assert "hunter2" not in result.err


def test_the_same_inputs_give_the_same_bytes_in_any_process(tmp_path):
    question = flags(tmp_path, *DRIFTED)
    command = [sys.executable, "-m", "verifier", "verify", *question, "--format", "json"]
    other = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONHASHSEED": "1", "TZ": "Asia/Tokyo"})
    from_python = render_json(verify(question[1], question[3], complete=False))
    assert other.stdout.decode() == run("verify", *question, "--format", "json").out == from_python


def test_explain_shows_one_resource_with_its_checks(tmp_path):
    (tmp_path / "policy.json").write_text(json.dumps(predicate("observed.metadata.name == 'web'")))
    question = [*flags(tmp_path, *DRIFTED), "--policy", tmp_path / "policy.json"]
    text = run("explain", "configmap/shop/web", *question)
    assert text.code == 0
    assert "shop/predicate@1.0.0#check" in text.out
    document = run("explain", "Deployment/web", *question, "--format", "json")
    (resource,) = document.json["resources"]
    assert document.code == 1
    assert {"observed.metadata.name": "web"} in [check["values"] for check in resource["checks"]]


def test_explain_suggests_a_close_name(tmp_path):
    result = run("explain", "Deployment/shop/wbe", *flags(tmp_path, *DRIFTED))
    assert result.code == 2
    assert "did you mean Deployment/shop/web" in result.out
