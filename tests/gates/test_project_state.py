import base64
import subprocess

import pytest

from support.objects import deployment, ignore, manifest, served
from support.programs import require
from support.releases import Release

ALLOW, CHANGED = ("allow",), ("refuse", "desired-changed")


def test_a_report_made_with_other_policies_is_refused(tmp_path):
    release, refused = Release(tmp_path), ("refuse", "policies-changed")
    excused = release.verify(0, [served(deployment(3))], policies=ignore())
    assert excused
    assert release.answer(excused) == refused
    assert release.answer(release.verify(disable="kubernetes/pods-of-workloads")) == refused
    release.write("rule.json", ignore())
    release = Release(tmp_path, {"policies": ["rule.json"]})
    assert release.answer(excused) == ALLOW
    release.write("rule.json", ignore(paths=["$.data"]))
    assert release.answer(excused) == refused


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_report_made_before_the_files_changed_is_refused(tmp_path, monkeypatch, elsewhere):
    release = Release(tmp_path, {"probes": [{"name": "here", "dns": "localhost"}]})
    report = release.verify()
    if elsewhere:
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another-account"))
    assert release.answer(report) == ALLOW
    release.write("web.json", deployment(3))
    assert release.answer(report) == CHANGED
    (tmp_path / "web.json").unlink()
    assert release.answer(report) == CHANGED


def test_a_changed_secret_counts(tmp_path):
    release, secret = Release(tmp_path), manifest("Secret", type="Opaque", data={"a": "b25l"})
    release.write("web.json", secret)
    report = release.verify(0, [served(secret)])
    assert release.answer(report) == ALLOW
    release.write("web.json", secret | {"data": {"a": "dHdv"}})
    assert release.answer(report) == CHANGED


def test_git_settles_a_render_that_needs_the_cluster(tmp_path, tmp_path_factory, monkeypatch):
    require("helm", "git")

    release = Release(tmp_path, {"desired": {"helm": [{"chart": "chart", "release": "web", "namespace": "shop"}]}})
    release.write("chart/Chart.yaml", {"apiVersion": "v2", "name": "web", "version": "1.0.0"})
    release.write("chart/templates/web.yaml", deployment())
    for words in ("init -q", "add .", "-c user.name=test -c user.email=test@example.org commit -q -m first"):
        subprocess.run(["git", *words.split()], cwd=tmp_path, check=True)
    report = release.verify()
    report.desired["digest"] = "sha256:0"
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("another-account")))
    assert release.answer(report) == ALLOW
    release.write("chart/templates/more.yaml", manifest("ConfigMap"))
    assert release.answer(report) == CHANGED


def test_a_base_that_the_project_does_not_name_counts(tmp_path, monkeypatch):
    require("kustomize")
    release = Release(tmp_path, {"desired": {"kustomize": [{"path": "overlay"}]}})
    release.write("overlay/kustomization.yaml", {"resources": ["../base"]})
    release.write("base/kustomization.yaml", {"resources": ["web.json"]})
    release.write("base/web.json", deployment())
    report = release.verify()
    assert release.answer(report) == ALLOW
    release.write("base/web.json", deployment(3))
    assert release.answer(report) == CHANGED
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another-account"))
    monkeypatch.setenv("PATH", "")
    assert release.answer(report) == ("refuse", "unknown-desired-state")
    assert release.answer(report, desired_digest=report.desired["digest"]) == ALLOW


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_value_that_only_the_target_shows_to_be_secret_is_no_change(tmp_path, monkeypatch, elsewhere):
    require("kustomize")
    release = Release(tmp_path, {"desired": {"kustomize": [{"path": "overlay"}]}})
    release.write("overlay/kustomization.yaml", {"resources": ["../base"]})
    release.write("base/kustomization.yaml", {"resources": ["web.json"]})
    settings = manifest("ConfigMap", data={"database": "shop-orders-database", "mode": "a"})
    release.write("base/web.json", settings)
    made = manifest("Secret", "made", data={"password": base64.b64encode(b"shop-orders-database").decode()})
    report = release.verify(0, [served(settings), served(made)])
    assert [each[1:] for each in report.desired["offline"]["without"]] == [["data", "database"]]
    if elsewhere:
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another-account"))
    assert release.answer(report) == ALLOW
    release.write("base/web.json", settings | {"data": settings["data"] | {"mode": "b"}})
    assert release.answer(report) == CHANGED
