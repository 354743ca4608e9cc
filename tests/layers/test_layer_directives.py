import json

import pytest

from support.cli import run

NAME = {"kind": "Pod", "metadata": {"name": "web"}}
DELETE = {"$patch": "delete"}
TOKEN = {"serviceAccountToken": {"path": "t", "expirationSeconds": 600}}
BASE = NAME | {
    "apiVersion": "v1",
    "spec": {
        "containers": [{"name": "debug", "image": "d"}, {"name": "web", "image": "w"}],
        "nodeSelector": {"a": "b"},
        "volumes": [{"name": "v", "projected": {"sources": [TOKEN]}}],
    },
}


@pytest.fixture
def shown(tmp_path):
    def shown(patch, *more):
        for name, value in (("base", BASE), ("top", NAME | patch)):
            (tmp_path / name).write_text(json.dumps(value))
        return run("config", "show", "--layer", tmp_path / "base", "--layer", tmp_path / "top", "--format=json", *more)

    return shown


def test_an_item_a_map_and_an_object_are_deleted(shown):
    result = shown({"spec": {"containers": [{"name": "debug"} | DELETE], "nodeSelector": DELETE}})
    spec = result.json["documents"][0]["value"]["spec"]
    assert (result.code, spec["containers"], "nodeSelector" in spec) == (0, [{"name": "web", "image": "w"}], False)
    whole = shown(DELETE).json
    assert (whole["documents"], [each["state"] for each in whole["fields"]]) == ([], ["deleted"])


@pytest.mark.parametrize(
    "spec",
    [
        {"containers": [{"name": "debgu"} | DELETE]},
        {"containers": [{"$patch": "replace"}, {"name": "web"}]},
        {"nodeSelector": {"$patch": "replace", "c": "d"}},
        {"$setElementOrder/containers": [{"name": "web"}]},
        {"tolerations": [{"key": "a"} | DELETE]},
    ],
)
def test_any_other_directive_is_refused(shown, spec):
    assert shown({"spec": spec}).code == 2


def test_a_withheld_number_in_a_saved_render_is_no_wrong_type(shown, tmp_path):
    shown({}, "-o", tmp_path / "render.json")
    seen = BASE | {"metadata": {"name": "web", "namespace": "default", "uid": "u", "resourceVersion": "1"}}
    (tmp_path / "seen").write_text(json.dumps(seen))
    assert run("verify", "--desired", tmp_path / "render.json", "--observed", tmp_path / "seen").code != 2


def test_a_bound_package_is_shown(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, value in (("1.0.0", BASE), ("overlay", NAME | {"spec": {"nodeSelector": {"a": "c"}}})):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "pod.json").write_text(json.dumps(value))
    folders = ("--old", "1.0.0", "--new", "1.0.0", "--overlay", "overlay")
    assert run("config", "upgrade", *folders, "--binding", "binding.json", "--bind").code == 0
    environments = {"shop": {"desired": {"package": {"binding": "binding.json"}}}}
    project = {"apiVersion": "verifier/v1", "kind": "Project", "environments": environments}
    (tmp_path / "verifier.yaml").write_text(json.dumps(project))
    assert run("config", "show", "shop", "--format=json").json["documents"][0]["value"]["spec"]["nodeSelector"] == {
        "a": "c"
    }
