import json
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import yaml
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from support.cli import run
from support.programs import require

TEMPLATE = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata: {all: {{ toJson .Values | quote }}}\n"
_leaves = st.sampled_from([None, 1, 1, "text", [1]])
_keys = st.sampled_from("ab")
_maps = st.dictionaries(_keys, _leaves | st.dictionaries(_keys, _leaves))
_sub = st.builds(lambda own, shared: own | {"global": shared}, _maps, _maps)
_top = st.builds(lambda own, sub: own | {"sub": sub}, _sub, _sub)


def write(folder, files, desired):
    project = {"apiVersion": "verifier/v1", "kind": "Project", "environments": {"e": {"desired": desired}}}
    files = {
        "chart/Chart.yaml": {"apiVersion": "v2", "name": "top", "version": "1.0.0"},
        "chart/charts/sub/Chart.yaml": {"apiVersion": "v2", "name": "sub", "version": "1.0.0"},
        "chart/templates/all.yaml": TEMPLATE,
        "verifier.yaml": project,
    } | files
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else yaml.safe_dump(content))
    result = run("config", "show", "e", "--project", folder, "--format", "json")
    assert result.code == 0, result.out
    return result.json


def distinct(value, numbers):
    """So that a value tells which file set it."""
    if isinstance(value, dict):
        return {key: distinct(inner, numbers) for key, inner in value.items()}
    return value and type(value)([next(numbers)] if isinstance(value, list) else next(numbers))


@seed(8)
@settings(max_examples=15, deadline=None, database=None)
@given(_sub, _top, _top, _top, st.sampled_from([{}, {"a": 7}, {"b": None}, {"global.c": "x"}]))
def test_values_agree_with_helm_template(sub, chart, first, second, flags):
    require("helm")
    names = ["chart/charts/sub/values.yaml", "chart/values.yaml", "1.yaml", "2.yaml"]
    files = distinct(dict(zip(names, (sub, chart, first, second), strict=True)), count(1000))
    with tempfile.TemporaryDirectory() as name:
        helm = {"release": "r", "chart": "./chart", "values": names[2:], "set": flags}
        render = write(Path(name), files, {"helm": helm})
        argv = ["helm", "template", "r", "chart", "-f", "1.yaml", "-f", "2.yaml"]
        argv += [f"--set={key}={'null' if value is None else value}" for key, value in flags.items()]
        output = subprocess.run(argv, cwd=name, capture_output=True, check=True).stdout
        assert render["values"]["values of r"] == json.loads(yaml.safe_load(output)["data"]["all"])
        for field in (each for each in render["fields"] if each["object"] == "values of r"):
            assert field["level"] != "computed"
            if field["line"] and isinstance(field["value"], int | str):
                assert str(field["value"]) in Path(field["file"]).read_text().splitlines()[field["line"] - 1]


def test_helmfile_values_are_traced(tmp_path, monkeypatch):
    require("helm", "helmfile")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FROM_OUTSIDE", "hunter2")
    values = ["v.yaml", "t.yaml.gotmpl", "s.yaml.gotmpl", {"inline": 1}]
    release = {"name": "r", "namespace": "n", "chart": "./chart", "values": values, "set": [{"name": "c", "value": 4}]}
    files = {
        "chart/values.yaml": "a: 1\nb: 1\nc: 1\ngone: 1\n",
        "v.yaml": "gone: null\na: 2\n",
        "t.yaml.gotmpl": "b: {{ add 1 2 }}\n",
        "s.yaml.gotmpl": 'dsn: {{ requiredEnv "FROM_OUTSIDE" }}\n',
        "helmfile.yaml": {"releases": [release]},
    }
    render = write(tmp_path, files, {"helmfile": {"file": "helmfile.yaml"}})
    found = {each["path"]: (each["state"], each["value"], each["file"], each["line"]) for each in render["fields"]}
    assert found["$.a"] == ("set", 2, "v.yaml", 2)
    assert found["$.b"] == ("set", 3, "t.yaml.gotmpl", None)
    assert found["$.c"] == ("set", 4, "helmfile.yaml", None)
    assert found["$.inline"] == ("set", 1, "helmfile.yaml", None)
    assert found["$.gone"] == ("deleted", None, "v.yaml", 1)
    assert "hunter2" not in json.dumps(render)


def test_a_credential_that_is_a_key_of_the_values_is_not_shown(tmp_path):
    require("helm")
    token = "ghp_" + "A1b2C3d4E5f6G7h8I9j0Kk1"
    desired = {"helm": {"chart": "chart", "release": "r", "namespace": "shop"}}
    render = write(tmp_path, {"chart/values.yaml": {"users": {token: "admin"}}}, desired)
    assert "$.users['(masked)']" in [each["path"] for each in render["fields"]]
    assert token not in json.dumps(render)
