import json
from pathlib import Path

import pytest

from support.cli import run

WEB = """apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  template:
    spec:
      securityContext: {runAsNonRoot: true}
      containers:
        - name: web
          image: web:1
          args: [--password, hunter2-flag]
          env: [{name: DB_PASSWORD, value: hunter2-env}]
---
apiVersion: v1
kind: Secret
metadata: {name: db, namespace: shop}
stringData: {url: hunter2-old}
"""
OVERLAY = """kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
        - name: web
          image: web:2
---
kind: Secret
metadata: {name: db}
stringData: {url: hunter2-new}
"""
IMAGE = "$.spec.template.spec.containers[?(@.name=='web')].image"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def show(*texts, levels=(), flags=()):
    arguments = []
    for index, text in enumerate(texts):
        Path(f"{index}.yaml").write_text(text)
        arguments += ["--layer", f"{levels[index]}={index}.yaml" if levels else f"{index}.yaml"]
    return run("config", "show", *arguments, "--format", "json", *flags)


def fields(result):
    return {each["path"]: each for each in result.json["fields"]}


def project(domain, layers, observed):
    Path("live.json").write_text(json.dumps(observed))
    environment = {"domain": domain, "desired": {"layers": layers}, "observed": {"file": "live.json", "complete": True}}
    Path("verifier.yaml").write_text(
        json.dumps({"apiVersion": "verifier/v1", "kind": "Project", "environments": {"e": environment}})
    )


def test_values_merge_in_the_order_given():
    result = show("a: {b: 1, c: 2}\nl: [1, 2]", "l: [3]\na:\n  b: 5\n  c: null")
    assert (result.code, result.json["values"]) == (0, {"values": {"a": {"b": 5}, "l": [3]}})
    won = fields(result)["$.a.b"]
    assert (won["file"], won["line"], won["overrode"][0]["value"]) == ("1.yaml", 3, 1)
    assert fields(result)["$.a.c"]["state"] == "deleted"
    assert show(*(f"a: {n}" for n in range(8))).json["values"] == {"values": {"a": 7}}


def test_a_stated_level_outranks_the_order():
    assert fields(show("a: 1", "a: 2", levels=["tenant", "base"]))["$.a"]["value"] == 1
    assert show("a: 1", levels=["tennant"]).code == 2


def test_objects_have_costs_defaults_and_no_secrets():
    result = show(WEB, OVERLAY, flags=["-o", "render.json"])
    found = fields(result)
    assert (result.code, found[IMAGE]["value"], found[IMAGE]["restart"]) == (0, "web:2", True)
    assert (found["$.spec.replicas"]["state"], found["$.spec.replicas"]["value"]) == ("default", 1)
    assert "hunter2" not in result.out + Path("render.json").read_text()
    assert show(WEB, OVERLAY.replace("hunter2", "other")).json["digest"] == result.json["digest"]


@pytest.mark.parametrize(
    ("texts", "levels", "code"),
    [
        (["a: 1", "a: 2"], ["tenant", "tenant"], 1),
        (["a: 1", "a: 2", "a: 3"], ["base", "base", "runtime"], 1),
        (["a: 1", "a: {b: 2}"], ["base", "base"], 1),
        (["a: {b: 1}", "a: {c: 2}"], ["tenant", "tenant"], 0),
        (["a: 1", "hostNetwork: true"], ["base", "tenant"], 1),
        (["a: 1", "pods: [{hostNetwork: true}]"], ["base", "tenant"], 1),
        (["pod: {securityContext: {a: 1}}", "pod: null"], ["base", "tenant"], 1),
        (["a: ${HOST}"], ["base"], 3),
        (["a: ${HOST}", "a: x"], ["base", "runtime"], 0),
        (["password: ${env:DB}"], ["base"], 0),
    ],
)
def test_conflicts_and_expressions(texts, levels, code):
    texts = [f"kind: App\nmetadata: {{name: x}}\n{text}" for text in texts]
    assert show(*texts, levels=levels, flags=["-o", "render.json"]).code == code
    if code:
        project("documents", [{"level": level, "path": f"{n}.yaml"} for n, level in enumerate(levels)], [])
        for question in (["e"], ["--domain", "documents", "--desired", "render.json", "--observed", "live.json"]):
            refused = run("verify", *question, "--format", "json")
            expected = "layer-conflict" if code == 1 else "unresolved-expression"
            assert (refused.code, refused.json["findings"][0]["code"]) == (2, expected)


def test_verify_cites_the_layer_that_won():
    show(WEB, OVERLAY, flags=["-o", "render.json"])
    stamps = {"namespace": "shop", "uid": "1", "resourceVersion": "1"}
    pod = {"containers": [{"name": "web", "image": "web:3"}]}
    web = {"apiVersion": "apps/v1", "kind": "Deployment", "spec": {"template": {"spec": pod}}}
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db", **stamps}, "data": {"url": "AAAA"}}
    project("kubernetes", ["0.yaml", "1.yaml"], [web | {"metadata": {"name": "web", **stamps}}, secret])
    for question, verdict in ((["e"], "drift"), (["--desired", "render.json", "--observed", "live.json"], "unknown")):
        report = run("verify", *question, "--format", "json").json
        resources = {each["kind"]: each for each in report["resources"]}
        cited = {each.get("path"): each["evidence"][0] for each in resources["Deployment"]["findings"]}
        assert (cited[IMAGE]["file"], cited[IMAGE]["line"]) == ("1.yaml", 8)
        assert cited["$.spec.template.spec.securityContext"]["file"] == "0.yaml"
        assert resources["Secret"]["verdict"] == verdict


@pytest.mark.parametrize(("old", "new"), [("render/v1", "render/v2"), ('"one"', '"two"')])
def test_a_newer_or_edited_render_is_refused(old, new):
    show("kind: App\nmetadata: {name: x}\na: one", flags=["-o", "render.json"])
    question = ["verify", "--domain", "documents", "--desired", "render.json", "--observed", "0.yaml"]
    assert run(*question).code == 0
    Path("render.json").write_text(Path("render.json").read_text().replace(old, new))
    assert run(*question).code == 2


def test_an_own_policy_is_linted_and_replaces_the_shipped_one():
    Path("p.yaml").write_text(
        "apiVersion: verifier/v1\nkind: Precedence\nmetadata: {name: own, version: 1.0.0}\n"
        "rules: [{name: low}, {name: high, paths: [$.a], except: [$.a.b]}]\nliteral: [$.s]"
    )
    flags = ["--policy", "p.yaml"]
    assert run("policy", "lint", "p.yaml").code == 0
    assert [show("s: ${X}", top, flags=flags).code for top in ("a: 1", "b: 1", "a: ${X}")] == [0, 1, 3]
