"""What one command accepts or says, its neighbours do too."""

import json
from pathlib import Path

import pytest

from support.cli import run
from support.objects import config_map, flags, served
from verifier.cli.commands import COMMANDS

ADMISSION = {
    "apiVersion": "admissionregistration.k8s.io/v1",
    "kind": "ValidatingAdmissionPolicy",
    "metadata": {"name": "has-data"},
    "spec": {
        "matchConstraints": {
            "resourceRules": [
                {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["configmaps"]}
            ]
        },
        "validations": [{"expression": "has(object.data)"}],
    },
}


@pytest.fixture
def drifted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return flags(tmp_path, config_map(), served(config_map(mode="slow")))


def test_help_lists_each_command_once_under_a_task():
    lines = run("--help").out.splitlines()
    assert [line.split("  ")[1] for line in lines if line.startswith("  ")] == [each.name for each in COMMANDS]
    assert lines[lines.index("gate a release:") + 1].startswith("  gate ")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("lint", "`policy lint`"), ("list", "`drift list` or `policy list`"), ("version", "`--version`")],
)
def test_a_command_without_its_group_is_recognised(typed, meant):
    assert f"did you mean {meant}?" in run(typed).out


@pytest.mark.parametrize("command", ["init", "token", "serve", "attest", "policy list", "policy lock", "drift decide"])
def test_a_command_without_a_verdict_lists_none(command):
    assert "converged" not in run(*command.split(), "--help").out.partition("exit codes:")[2]


def test_the_short_output_flag_writes_a_report_and_replaces_it_on_bad_usage(drifted):
    for more, verdict in (([], "drift"), (["--nonsense"], "refused")):
        run("verify", *drifted, "-o", "json=report.json", *more)
        assert json.loads(Path("report.json").read_text())["verdict"] == verdict


@pytest.mark.parametrize(("given", "advice"), [("json", "`--format json`"), ("a.html", "`--output html=a.html`")])
def test_half_an_output_is_completed(drifted, given, advice):
    result = run("verify", *drifted, "-o", given)
    assert result.code == 2
    assert advice in result.out


@pytest.mark.parametrize("command", ["gate a.json", "audit", "config show", "change plan", "policy suggest"])
def test_a_dash_is_not_taken_for_the_name_of_a_file(drifted, command):
    result = run(*command.split(), "-o", "-")
    assert result.code == 2
    assert "name a file" in result.out


def test_an_import_goes_to_standard_output_or_to_a_new_file_in_a_new_folder(drifted):
    Path("admission.json").write_text(json.dumps(ADMISSION))
    printed = run("policy", "import", "admission.json", "-o", "-").out
    assert "kind: Predicate" in printed
    assert [run("policy", "import", "admission.json", "-o", "new/p.yaml").code for _ in range(2)] == [0, 2]
    assert Path("new/p.yaml").read_text() == printed


def test_a_baseline_may_fill_an_empty_yml_file_but_no_full_one(drifted):
    Path("base.yml").touch()
    suggest = ("policy", "suggest", *drifted, "--all", "--reason", "As found", "-o", "base.yml")
    assert [run(*suggest).code for _ in range(2)] == [0, 2]
    assert run("verify", *drifted, "--policy", "base.yml").code == 0


def test_init_names_the_flag_for_each_source_that_it_found(drifted):
    Path("Chart.yaml").write_text("name: web\n")
    Path("kustomization.yaml").write_text("resources: []\n")
    assert "`--kustomize .`, `--helm .`" in run("init", "prod", "--context", "lab").out


@pytest.mark.parametrize("command", ["explain web", "fix --revert", "policy suggest"])
def test_waiting_for_a_file_is_refused(drifted, command):
    result = run(*command.split(), *drifted, "--wait", "1s")
    assert result.code == 2
    assert "--wait follows" in result.out + result.err


@pytest.mark.parametrize("words", [["completion", "csh"], ["token", "--nonsense"]])
def test_a_refusal_is_not_left_where_a_shell_would_take_it_for_the_result(words):
    result = run(*words)
    assert (result.code, result.out) == (2, "")
    assert "REFUSED" in result.err


@pytest.mark.parametrize("engine", ["cel-expr-python", "cel-python"])
def test_a_call_with_too_few_arguments_is_told_how_many_it_takes(drifted, engine):
    result = run("eval", "related('Pod')", *drifted, "--resource", "web", "--cel", engine)
    assert result.code == 2
    assert "related() takes 2 or 3 arguments, not 1" in result.err
