"""`verifier policy suggest --all`, and rules that are tied to their values."""

import base64
import copy
import json
from pathlib import Path

import pytest
import yaml

from support.cli import run

QUESTION = ["--desired", "d.json", "--observed", "o.json", "--complete", "-l", "team=shop"]
LONG = "".join(f"line {number}\n" for number in range(400))


def thing(kind, name, **fields):
    metadata = {"name": name, "namespace": "shop", "labels": {"team": "shop"}}
    return {"apiVersion": "v1", "kind": kind, "metadata": metadata, **fields}


def secret(text):
    return {"password": base64.b64encode(text.encode()).decode()}


DECLARED = [
    thing("ConfigMap", "settings", data={"mode": "fast", "gone": "x", "text": "a\nb\nc\n", "long": LONG}),
    thing("Secret", "database", type="Opaque", data=secret("declared-hunter1")),
    thing("ConfigMap", "absent", data={"a": "b"}),
]
LIVE = [
    thing("ConfigMap", "settings", data={"mode": "y", "new": "1e3", "text": "a\nB\nc\n", "long": LONG + "more\n"}),
    thing("Secret", "database", type="Opaque", data=secret("running-hunter2")),
    thing("ConfigMap", "stray", data={"a": "b"}),
]


def save(declared, live, version="1"):
    live = copy.deepcopy(live)
    for each in live:
        each["metadata"] |= {"uid": each["metadata"]["name"], "resourceVersion": version}
    for file, objects in (("d.json", declared), ("o.json", live)):
        Path(file).write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    save(DECLARED, LIVE)


def baseline(*more):
    return run("policy", "suggest", *QUESTION, "--all", "--reason", "old", "-o", "base.yaml", *more)


def verify(*more):
    return run("verify", *QUESTION, "--policy", "base.yaml", "--format", "json", *more).json


def findings(report):
    return [(it["name"], each["code"], each["path"]) for it in report["resources"] for each in it["findings"]]


def test_it_accepts_today_and_holds_no_secret():
    result = baseline()
    assert result.code == 0, result.out
    assert "8 rules" in result.out and "this machine's key" in result.out
    text = Path("base.yaml").read_text()
    assert "hunter" not in text and secret("running-hunter2")["password"] not in text and "line 300" not in text
    save(DECLARED, LIVE, version="2")
    report = verify()
    assert (report["verdict"], report["policies"]["unused"]) == ("converged", [])
    assert run("policy", "lint", "base.yaml").code == 0


@pytest.mark.parametrize(
    ("side", "position", "data", "finding"),
    [
        (1, 0, {"mode": "slow"}, ("settings", "changed", "$.data.mode")),
        (0, 0, {"mode": "faster"}, ("settings", "changed", "$.data.mode")),
        (0, 0, {"gone": "z"}, ("settings", "removed", "$.data.gone")),
        (1, 0, {"new": "1000"}, ("settings", "added", "$.data.new")),
        (1, 0, {"newer": "1e3"}, ("settings", "added", "$.data.newer")),
        (1, 0, {"text": "a\nB\nC\n"}, ("settings", "changed", "$.data.text")),
        (1, 0, {"long": LONG + "other\n"}, ("settings", "changed", "$.data.long")),
        (1, 1, secret("running-hunter3"), ("database", "changed", "$.data.password")),
        (0, 1, secret("declared-hunter4"), ("database", "changed", "$.data.password")),
        (1, 2, {"a": "c"}, ("stray", "orphan-live", None)),
    ],
)
def test_a_new_value_or_finding_is_drift(side, position, data, finding):
    baseline()
    sides = copy.deepcopy([DECLARED, LIVE])
    sides[side][position]["data"] |= data
    save(*sides)
    report = verify()
    assert (report["verdict"], findings(report)) == ("drift", [finding])


def test_a_secret_is_pinned_under_one_key(monkeypatch):
    Path("key").write_text("k" * 40)
    assert "machine's key" not in baseline("--secret-key-file", "key").out
    monkeypatch.setenv("XDG_STATE_HOME", "elsewhere")
    assert verify("--secret-key-file", "key")["verdict"] == "converged"
    [finding] = [each for it in verify()["resources"] for each in it["findings"]]
    assert "another secret key" in finding["message"]


def test_it_expires_and_names_the_rules_that_are_done():
    baseline("--at", "2030-01-01T00:00:00Z")
    assert {rule["expires"] for rule in yaml.safe_load(Path("base.yaml").read_text())["rules"]} == {"2030-04-01"}
    assert len(findings(verify("--at", "2030-04-02T00:00:00Z"))) == 8
    save(DECLARED, LIVE[:2])
    assert verify()["policies"]["unused"] == ["baseline@1.0.0#configmap-shop-stray-orphan-live"]
    assert "stray-orphan-live" in run("verify", *QUESTION, "--policy", "base.yaml").out


@pytest.mark.parametrize("picks", [["--all"], ["--path", "$.data.mode"]])
def test_it_holds_only_in_its_environment(picks):
    environment = {"desired": {"paths": ["d.json"]}, "scope": {"selector": "team=shop"}}
    project = {"apiVersion": "verifier/v1", "kind": "Project", "environments": dict.fromkeys("ab", environment)}
    Path("verifier.yaml").write_text(json.dumps(project))
    observed = ["--observed", "o.json", "--complete"]
    assert run("policy", "suggest", "a", *observed, *picks, "--reason", "old", "-o", "base.yaml").code == 0
    own = run("verify", "a", *observed, "--policy", "base.yaml", "--format", "json").json
    assert len(findings(own)) == (0 if "--all" in picks else 7)
    assert "--all" in picks or run("policy", "test", "base.test.yaml").code == 0
    other = run("verify", "b", *observed, "--policy", "base.yaml", "--format", "json").json
    assert (len(findings(other)), other["policies"]["unused"], other["policies"]["unapplied"]) == (8, [], [])


def test_it_leaves_what_was_not_observed():
    question = ["--desired", "d.json", "--observed", "o.json"]
    result = run("policy", "suggest", *question, "--all", "--reason", "old", "-o", "base.yaml", "--format", "json")
    assert result.json["left"] == ["ConfigMap/shop/absent not-observed"]
    assert run("verify", *question, "--policy", "base.yaml", "--format", "json").json["verdict"] == "unknown"


@pytest.mark.parametrize("path", ["$.data.mode", "$.data.text", "$.data.long", "$.data.password"])
@pytest.mark.parametrize("flags", [[], ["--any-value"]])
def test_a_single_rule_is_pinned_unless_asked(path, flags):
    result = run("policy", "suggest", *QUESTION, "--path", path, "--reason", "y", "-o", "base.yaml", *flags)
    assert result.code == 0, result.out
    assert run("policy", "test", "base.test.yaml", "--fail-under", 100).code == 0
    assert path not in [each[2] for each in findings(verify())]
    live = copy.deepcopy(LIVE)
    live[0]["data"] |= {"mode": "x", "text": "x", "long": "x"}
    live[1]["data"] = secret("x")
    save(DECLARED, live)
    assert (path in [each[2] for each in findings(verify())]) == (not flags)


@pytest.mark.parametrize("flags", [["--reason", " "], ["--any-value"], ["--expires", "2001-01-01"], ["--expires", "x"]])
def test_bad_usage_writes_nothing(flags):
    assert baseline(*flags).code == 2
    assert not Path("base.yaml").exists()


@pytest.mark.parametrize("values", [None, {}, {"observed": None}, {"observed": 1, "digest": "sha256:" + "0" * 64}])
def test_empty_values_do_not_widen_a_rule(values):
    baseline()
    policy = yaml.safe_load(Path("base.yaml").read_text())
    policy["rules"][0]["values"] = values
    Path("base.yaml").write_text(json.dumps(policy))
    assert verify()["verdict"] == "refused"


@pytest.mark.parametrize("declared_too", [False, True])
def test_the_same_value_in_an_item_that_moved_into_the_place_is_drift(declared_too):
    def role(*rules):
        rules = [{"apiGroups": [""], "resources": [resource], "verbs": verbs} for resource, *verbs in rules]
        return [thing("Role", "reader", rules=rules) | {"apiVersion": "rbac.authorization.k8s.io/v1"}]

    declared = [("pods", "get"), ("secrets", "list")]
    save(role(*declared), role(("pods", "get", "delete"), ("secrets", "list")))
    baseline()
    assert verify()["verdict"] == "converged"
    save(role(*(declared[::-1] if declared_too else declared)), role(("secrets", "list", "delete"), ("pods", "get")))
    assert findings(verify()) == [("reader", "added", "$.rules[0].verbs[?(@=='delete')]")]
