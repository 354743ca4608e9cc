"""What verifier writes into a checkout is no change to its sources."""

import subprocess
import sys

import pytest

from support.cli import run
from support.objects import config_map, flags, served
from support.programs import require
from verifier.system import plugins
from verifier.system.revisions import git_revision

FORMATS = sorted(plugins.outputs())


@pytest.fixture
def checkout(tmp_path):
    require("git")
    question = flags(tmp_path, config_map(), served(config_map()))
    for command in ("init", "add .", "-c user.name=test -c user.email=test@example.com commit -m first"):
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "out").mkdir()
    return question


def test_outputs_leave_the_revision_clean_unless_they_are_named_as_sources(checkout, tmp_path):
    outputs = [f"--output={each}={tmp_path / 'out' / each}" for each in FORMATS]
    assert run("verify", *checkout, *outputs, "--bundle", tmp_path / "bundle").code == 0
    assert len(git_revision(tmp_path, count_ignored=True)) == 40
    assert git_revision(tmp_path / "bundle").endswith("-dirty")


def test_a_ledger_and_a_signed_report_are_no_change(checkout, tmp_path, monkeypatch):
    require("ssh-keygen")
    key = tmp_path / ".git" / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    sides = "{desired: {paths: [desired.json]}, observed: {file: observed.json, complete: true}}"
    project = f"{{apiVersion: verifier/v1, kind: Project, ledger: out/records, environments: {{shop: {sides}}}}}"
    (tmp_path / "verifier.yaml").write_text(project)
    monkeypatch.chdir(tmp_path)
    assert run("verify", "shop", "--output", "json=out/report").code == 0
    assert run("attest", "out/report", "--key", key, "-o", "out/signed").code == 0
    assert (tmp_path / "out/records").exists() and len(git_revision(tmp_path / "out")) == 40


def test_the_file_that_takes_standard_output_is_no_change(checkout, tmp_path):
    code = "import pathlib; from verifier.system.revisions import git_revision; print(git_revision(pathlib.Path()))"
    with open(tmp_path / "said", "w") as said:
        subprocess.run([sys.executable, "-c", code], cwd=tmp_path, stdout=said, check=True)
    assert len((tmp_path / "said").read_text().strip()) == 40


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("out/new.json", "{}"),
        ("out/new.yaml", "# HELP verifier_verdict\nkind: ConfigMap"),
        ("render.json", '{"format": "verifier.render/v1"}'),
        ("desired.json", '{"format": "verifier.report/v1"}'),
    ],
)
def test_any_other_file_is_a_change(checkout, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert git_revision(tmp_path).endswith("-dirty")
