import shutil
from pathlib import Path

import pytest

from support.cli import run
from support.programs import require
from verifier.plugin import InputError
from verifier_compose.project_files import files_in
from verifier_compose.services import describe

EXAMPLE = Path(__file__).resolve().parents[3] / "examples" / "compose"


@pytest.mark.parametrize(
    ("setting", "path"),
    [
        ({"blkio_config": {"weight": 300}}, "blkio_config.weight"),
        ({"models": {"chat": None}}, "models"),
        ({"devices": ["vendor.example/gpu=all"]}, "devices"),
        ({"deploy": {"replicas": 2, "endpoint_mode": "vip"}}, "deploy.endpoint_mode"),
        ({"volumes": [{"type": "tmpfs", "target": "/t", "tmpfs": {"size": "1"}}]}, "volumes.tmpfs.size"),
    ],
)
def test_a_setting_that_is_not_compared_is_named(setting, path):
    project = {"name": "shop", "services": {"web": {"image": "app", "network_mode": "none", **setting}}}
    assert list(describe("web", project)["not_compared"]) == [path]


def test_a_project_file_runs_compose_and_fills_the_ledger(tmp_path, monkeypatch):
    require("docker-compose")
    monkeypatch.chdir(shutil.copytree(EXAMPLE, tmp_path / "shop"))
    Path("verifier.yaml").write_text(
        "apiVersion: verifier/v1\nkind: Project\nledger: ledger.db\nenvironments:\n  shop:\n    domain: compose\n"
        "    desired: {compose: {files: [compose.yaml]}}\n    observed: {file: inspect.json, complete: true}\n"
    )
    assert run("verify", "shop").code == 1
    assert "$.environment.DEBUG" in run("drift", "list", "--format", "json").out


@pytest.mark.parametrize("text", ["[1]", "services: 3", "services: {web: {image: a, prots: hidden-value}}"])
def test_an_invalid_project_is_refused_without_quoting_it(tmp_path, text):
    require("docker-compose")
    (tmp_path / "compose.yaml").write_text(text)
    flags = ("--desired", tmp_path / "compose.yaml", "--observed", EXAMPLE / "inspect.json")
    result = run("verify", "--domain", "compose", *flags)
    assert result.code == 2
    assert "hidden-value" not in result.out + result.err


BASE = "name: shop\nservices: {web: {image: app, user: root}}"
OVERRIDE = "services: {web: {user: nobody}}"


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ({"compose.yaml": BASE, "compose.override.yaml": OVERRIDE, "alerts.yml": "a: 1"}, 2),
        ({"docker-compose.yml": BASE, "docker-compose.override.yml": OVERRIDE}, 2),
        ({"compose.yaml": BASE + "\ninclude: [more.yaml]", "more.yaml": OVERRIDE}, 1),
        ({"stack.yaml": BASE}, 1),
        ({"compose.yaml": BASE, "compose.overide.yaml": OVERRIDE}, None),
        ({"compose.yaml": BASE, "compose.override.ymal": OVERRIDE}, None),
        ({"compose.yaml": BASE, "prod.yaml": OVERRIDE}, None),
        ({"compose.override.yaml": BASE}, None),
        ({}, None),
    ],
)
def test_a_folder_means_what_it_means_to_compose_or_is_refused(tmp_path, files, chosen):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    if chosen:
        assert [each.name for each in files_in(tmp_path)] == list(files)[:chosen]
    else:
        with pytest.raises(InputError):
            files_in(tmp_path)


@pytest.mark.parametrize(
    ("render", "override", "told"),
    [
        ("{}", "services: {web: {user: nobody}}", "nobody"),
        ("{profiles: [jbos]}", "services: {job: {image: app, profiles: [jobs]}}", "no service has the profile"),
        ("{profiles: [jobs]}", "services: {job: {image: app, profiles: [jobs]}}", "missing-live"),
    ],
)
def test_a_project_file_finds_the_override_and_checks_its_profiles(tmp_path, monkeypatch, render, override, told):
    require("docker-compose")
    monkeypatch.chdir(shutil.copytree(EXAMPLE, tmp_path / "shop", ignore=shutil.ignore_patterns("config.json")))
    Path("compose.override.yaml").write_text(override)
    Path("verifier.yaml").write_text(
        "apiVersion: verifier/v1\nkind: Project\nenvironments:\n  shop:\n    domain: compose\n"
        f"    desired: {{compose: {render}}}\n    observed: {{file: inspect.json, complete: true}}\n"
    )
    result = run("verify", "shop")
    assert told in result.out + result.err
