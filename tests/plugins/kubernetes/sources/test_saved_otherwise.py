"""Files of which Kustomize would silently read only a part."""

import json
from pathlib import Path

import pytest

from support import flux_repository
from support.cli import run
from support.flux_repository import kustomization, settings


@pytest.mark.parametrize("saved", [lambda text: text.replace("\n", "\r").encode(), lambda text: text.encode("utf-16")])
def test_documents_that_kustomize_would_drop_are_named(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"apps/kustomization.yaml": {"resources": ["two.yaml"]}, "apps/two.yaml": [settings("a"), settings("b")]}
    flux_repository.create(files | {"cluster/apps.yaml": kustomization()})
    Path("apps/two.yaml").write_bytes(saved(Path("apps/two.yaml").read_text()))
    report = flux_repository.verified(kustomization(), settings("a"))
    assert report.verdict.value == "unknown"
    assert any("would drop all documents but its first" in each.message for each in report.all_findings())
    project = {
        "apiVersion": "verifier/v1",
        "kind": "Project",
        "environments": {"e": {"desired": {"kustomize": "apps"}}},
    }
    Path("verifier.yaml").write_text(json.dumps(project))
    result = run("config", "show", "e")
    assert (result.code, "apps/two.yaml: it is UTF-16 or" in result.out) == (2, True)
