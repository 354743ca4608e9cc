import pytest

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
