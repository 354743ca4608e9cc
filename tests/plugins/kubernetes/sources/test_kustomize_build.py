"""The confined build, with the real Kustomize."""

import pytest
import yaml

from support.programs import require
from verifier.plugin import InputError
from verifier_kubernetes.sources.file_tree import FileTree
from verifier_kubernetes.sources.kustomize_build import build, transformed

MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {}\ndata:\n  a: b\n"
PATCHER = "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {{name: p}}\npath: {}\n"


@pytest.fixture
def built(folder):
    require("kustomize")

    def run(files, **options):
        for name, content in files.items():
            file = folder / "repo" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content if isinstance(content, str) else yaml.safe_dump(content))
        return build(FileTree(folder / "repo"), "app", 60, **options).documents()

    (folder / "outside.yaml").write_text(MAP.format("outside"))
    return run


def test_each_object_cites_the_file_and_line_that_it_came_from(built):
    documents = built(
        {
            "app/kustomization.yaml": {"namePrefix": "x-", "resources": ["../base"]},
            "base/kustomization.yaml": {"resources": ["../maps.yaml"]},
            "maps.yaml": MAP.format("web") + "---\n" + MAP.format("web-2"),
        }
    )
    assert [(each.value["metadata"], each.file, each.line_of(["data", "a"])) for each in documents] == [
        ({"name": "x-web"}, "repo/maps.yaml", 6),
        ({"name": "x-web-2"}, "repo/maps.yaml", 13),
    ]


def test_generators_patches_and_built_in_plugins_find_their_files(built):
    kustomization = {
        "configMapGenerator": [{"name": "web", "files": ["key=file.txt"], "envs": ["../web.env"]}],
        "generatorOptions": {"disableNameSuffixHash": True},
        "commonAnnotations": {"note": "\U0001f680"},
        "transformers": ["../plugins"],
    }
    files = {"app/kustomization.yaml": kustomization, "app/file.txt": "text", "web.env": "B=c\n"}
    files |= {"plugins/kustomization.yaml": {"resources": ["p.yaml"]}, "plugins/p.yaml": PATCHER.format("patch.yaml")}
    (document,) = built(files | {"app/patch.yaml": MAP.format("web")})
    assert document.value["data"] == {"key": "text", "B": "c", "a": "b"}
    assert document.value["metadata"]["annotations"] == {"note": "\U0001f680"}


@pytest.mark.parametrize("absolute", [False, True])
@pytest.mark.parametrize(
    "naming",
    [
        lambda path: {"resources": [path]},
        lambda path: {"RESOURCES": [path]},
        lambda path: {"components": [path]},
        lambda path: {"crds": [path]},
        lambda path: {"openapi": {"path": path}},
        lambda path: {"patches": [{"Path": path}]},
        lambda path: {"patchesStrategicMerge": [path]},
        lambda path: {"replacements": [{"path": path}]},
        lambda path: {"configMapGenerator": [{"name": "a", "files": [f"key={path}"]}]},
        lambda path: {"secretGenerator": [{"name": "a", "envs": [path]}]},
        lambda path: {"transformers": [path]},
        lambda path: {"transformers": [PATCHER.format(path)]},
    ],
)
def test_no_path_leaves_the_checkout(built, folder, naming, absolute):
    with pytest.raises(InputError, match="leaves the checkout"):
        built({"app/kustomization.yaml": naming(str(folder / "outside.yaml") if absolute else "../../outside.yaml")})


def test_a_link_is_followed_only_inside_the_checkout(built, folder):
    (folder / "repo/app").mkdir(parents=True)
    (folder / "repo/app/out.yaml").symlink_to(folder / "outside.yaml")
    (folder / "repo/app/in").symlink_to("../base")
    files = {"base/kustomization.yaml": {"resources": ["../map.yaml"]}, "map.yaml": MAP.format("web")}
    assert built(files | {"app/kustomization.yaml": {"resources": ["in"]}})[0].file == "repo/map.yaml"
    with pytest.raises(InputError, match="leaves the checkout"):
        built({"app/kustomization.yaml": {"resources": ["out.yaml"]}})


def test_a_remote_base_is_read_from_its_checkout_and_never_fetched(built, folder):
    url = f"file://{folder}/other//base?ref=v1"
    with pytest.raises(InputError, match="is remote and is not fetched"):
        built({"app/kustomization.yaml": {"resources": [url]}})
    (folder / "other/base").mkdir(parents=True)
    (folder / "other/base/kustomization.yaml").write_text("resources: [map.yaml]")
    (folder / "other/base/map.yaml").write_text(MAP.format("web"))
    (document,) = built({}, remote={url: (FileTree(folder / "other"), "base")}.get)
    assert document.file == "other/base/map.yaml"


@pytest.mark.parametrize(
    "kustomization",
    [
        {"helmCharts": [{"name": "web"}]},
        {"generators": ["apiVersion: viaduct.ai/v1\nkind: ksops\nmetadata: {name: a}"]},
    ],
)
def test_no_plugin_is_run(built, kustomization):
    with pytest.raises(InputError, match="which is not run"):
        built({"app/kustomization.yaml": kustomization})


def test_a_failure_does_not_name_the_copy(built):
    with pytest.raises(InputError, match="Kustomize failed") as raised:
        built({"app/kustomization.yaml": {"resources": ["a.yaml"]}, "app/a.yaml": "kind: [\n"})
    assert "verifier-" not in str(raised.value)


def test_rendered_objects_can_be_patched():
    require("kustomize")
    patch = {"target": {"kind": "ConfigMap"}, "patch": "- {op: replace, path: /data/a, value: c}"}
    assert yaml.safe_load(transformed(MAP.format("web").encode(), {"patches": [patch]}, 60))["data"] == {"a": "c"}


def test_a_cached_build_follows_a_change_in_a_base(built, folder, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
    files = {"app/kustomization.yaml": {"resources": ["../map.yaml"]}}
    for name in ("web", "api", "web"):
        (document,) = built(files | {"map.yaml": MAP.format(name)}, may_cache=True)
        assert document.value["metadata"]["name"] == name
    assert len(list(folder.glob("cache/verifier/renders/*"))) == 2


@pytest.mark.parametrize(
    "generator",
    [
        {"literals": ["a=quietharbour", "stillwater"]},
        {"literals": ["a=quietharbour", "a=stillwater"]},
        {"envs": ["keys.env"]},
    ],
)
def test_a_failure_does_not_quote_a_generated_secret(built, generator):
    kustomization = {"secretGenerator": [{"name": "keys", **generator}]}
    with pytest.raises(InputError, match="Kustomize failed") as raised:
        built({"app/kustomization.yaml": kustomization, "app/keys.env": "a=quietharbour\na=stillwater\n"})
    assert "quietharbour" not in str(raised.value) and "stillwater" not in str(raised.value)
