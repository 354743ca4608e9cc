import pytest

import verifier
from support.chart_servers import repository, write_chart, write_files
from support.programs import require
from verifier_kubernetes.sources.declaration import source_file


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ({"type": "kustomize", "path": "app"}, "shop/app/kustomization.yml"),
        ({"type": "helmfile", "path": "releases.yaml"}, "shop/releases.yaml"),
        ({"type": "helm", "path": "oci://charts.example/web"}, None),
        ({"type": "command", "path": "releases.yaml"}, None),
    ],
)
def test_a_render_is_cited_by_a_file_below_the_working_directory(source, expected, tmp_path, monkeypatch):
    (tmp_path / "shop/app").mkdir(parents=True)
    for name in ("app/kustomization.yml", "releases.yaml", "verifier.yaml"):
        (tmp_path / "shop" / name).touch()
    monkeypatch.chdir(tmp_path)
    assert source_file(source, tmp_path / "shop") == expected


def test_a_pulled_chart_is_cited_by_a_file_of_the_user(tmp_path, monkeypatch):
    require("helmfile")
    monkeypatch.chdir(tmp_path)
    for variable in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / variable))
    (tmp_path / "served").mkdir()
    with repository(tmp_path / "served") as served:
        served.publish(write_chart(tmp_path / "web"))
        pulled = {"chart": "web", "repo": served.url, "version": "1.0.0"}
        desired = {
            "helm": [
                pulled | {"release": "valued", "values": ["values.yaml"]},
                pulled | {"release": "bare"},
                {"release": "local", "chart": "./web"},
            ],
            "helmfile": [{"file": "helmfile.yaml"}],
        }
        shop = {"desired": desired, "scope": {"namespace": "shop"}, "observed": {"file": "live.yaml", "complete": True}}
        releases = [{"name": "listed", "namespace": "shop", "chart": "own/web", "version": "1.0.0"}]
        files = {
            "project.yaml": {"apiVersion": "verifier/v1", "kind": "Project", "environments": {"shop": shop}},
            "helmfile.yaml": {"repositories": [{"name": "own", "url": served.url}], "releases": releases},
            "values.yaml": {"size": 1},
            "live.yaml": {"apiVersion": "v1", "kind": "List", "items": []},
        }
        write_files(tmp_path, files)
        report = verifier.verify(project="project.yaml")
    assert {each.name: each.findings[0].file for each in report.resources} == {
        "valued": "values.yaml",
        "bare": "project.yaml",
        "local": "web/templates/app.yaml",
        "listed": "helmfile.yaml",
    }
