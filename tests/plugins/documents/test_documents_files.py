"""Identity, references, commands and the shared contract."""

import json
import sys
from pathlib import Path

import pytest

import verifier
from support.cli import run
from verifier.testing.contract import DomainContract


def policy(*rules):
    named = [{"name": f"rule{number}"} | rule for number, rule in enumerate(rules)]
    metadata = {"name": "test/shapes", "version": "1.0.0"}
    return {"apiVersion": "verifier/v1", "kind": "Normalization", "metadata": metadata, "rules": named}


def verify(desired, observed, *rules):
    policies = [policy(*rules)] if rules else []
    return verifier.verify(domain="documents", desired=desired, observed=observed, complete=True, policies=policies)


def printing(text, code=0):
    return [sys.executable, "-Sc", f"print({text!r}); raise SystemExit({code})"]


class TestContract(DomainContract):
    domain = "documents"

    def arguments(self, folder, desired, observed, secret):
        for name, side in (("desired", desired), ("observed", observed)):
            objects = [{"kind": "Thing", "name": key, "text": text, "key": secret} for key, text in side.items()]
            (folder / f"{name}.json").write_text(json.dumps(objects))
        environment = {"domain": "documents", "desired": {"paths": ["desired.json"]}, "scope": {"kinds": ["*"]}}
        project = {"apiVersion": "verifier/v1", "kind": "Project", "environments": {"test": environment}}
        environment["observed"] = {"file": "observed.json", "complete": True}
        (folder / "verifier.yaml").write_text(json.dumps(project))
        return {
            "domain": None,
            "environment": "test",
            "project": folder / "verifier.yaml",
            "observed": folder / "observed.json",
            "complete": True,
            "policies": [policy({"secret": ["key"]})],
        }


class TestListsContract(DomainContract):
    """The declared objects are of one kind and the undeclared one of another, so that only its list shows it."""

    domain = "documents"

    def arguments(self, folder, desired, observed, secret):
        arguments = TestContract().arguments(folder, {}, {}, secret)
        for name, side in (("desired", desired), ("observed", observed)):
            lists = {"queues": [], "topics": []} if name == "observed" else {}
            for key, text in side.items():
                listed = lists.setdefault("queues" if key == "alpha" else "topics", [])
                listed.append({"name": key, "text": text, "key": secret})
            (folder / f"{name}.json").write_text(json.dumps(lists or []))
        identities = [{"kind": kind, "listedIn": f"{kind.lower()}s", "name": "name"} for kind in ("Queue", "Topic")]
        return arguments | {"policies": [policy({"secret": ["key"]}, *({"identity": each} for each in identities))]}


@pytest.mark.parametrize("named", [{"name": "a"}, {"metadata": {"name": "a"}}])
def test_kind_and_name_need_no_policy(named):
    report = verify({"kind": "K", "size": 1} | named, {"kind": "K", "size": 2} | named)
    assert [(each.name, one.path) for each in report.resources for one in each.findings] == [("a", "$.size")]


def test_where_tells_shapes_apart():
    rules = [{"identity": {"kind": kind, "name": "meta.id", "where": {"type": kind.lower()}}} for kind in ("A", "B")]
    objects = [{"type": "a", "meta": {"id": 1}}, {"type": "b", "meta": {"id": 1}}]
    report = verify(objects, objects[:1], *rules)
    assert [(each.kind, each.verdict) for each in report.resources] == [("A", "converged"), ("B", "drift")]


def test_parts_of_a_name_never_run_together():
    objects = [{"a": "x:y", "b": "z"}, {"a": "x", "b": "y:z"}, {"a": "x:"}, {"a": "x"}, {"a": "x", "b": ":"}]
    assert verify(objects, objects, {"identity": {"kind": "K", "name": ["a", "b"]}}).counts["converged"] == 5


@pytest.mark.parametrize(
    ("desired", "told"),
    [
        ([{"size": 1}], "cannot be identified"),
        ([{"kind": "K"}], "has no `name`"),
        ([{"kind": "K", "name": "a"}] * 2, "is also at"),
        ([{"queues": [{"name": "a"}], "qeues": [{"name": "b"}]}], "`qeues` is in no identity"),
        ([{"queues": [3]}], "not an object"),
    ],
)
def test_nothing_declared_is_dropped(desired, told):
    report = verify(desired, [{"queues": []}], {"identity": {"kind": "Queue", "listedIn": "queues", "name": "name"}})
    assert report.verdict == "refused"
    assert told in report.findings[0].message


@pytest.mark.parametrize(("value", "verdict"), [("hunter2", "converged"), ("other", "drift"), ("", "unknown")])
def test_a_reference_is_compared_unseen(monkeypatch, value, verdict):
    monkeypatch.setenv("KEY", value)
    thing = {"kind": "K", "name": "a"}
    desired, observed = {"key": "${env:KEY}", "text": "$${env:KEY}"}, {"key": "hunter2", "text": "${env:KEY}"}
    assert verify(thing | desired, thing | observed, {"secret": ["key"]}).verdict == verdict


@pytest.mark.parametrize(
    ("command", "complete", "code"),
    [
        (printing("[]"), True, "missing-live"),
        (printing("[]"), False, "not-observed"),
        (printing("[]", code=1), True, "unreadable"),
        (printing(""), True, "unreadable"),
        (printing("please log in"), True, "unreadable"),
        (["no-such-program"], True, "unreadable"),
    ],
)
def test_only_a_whole_answer_shows_that_an_object_is_missing(command, complete, code):
    target = {"command": command, "complete": complete}
    report = verifier.verify(domain="documents", desired={"kind": "K", "name": "a"}, target=target)
    assert [each.code for each in report.resources[0].findings] == [code]


def test_an_export_stays_in_its_folder_and_reads_back(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["../up", "A", "a", ".hidden", "", "é"]
    objects = [{"kind": "../K", "name": name, "text": "${env:X}", "at": name} for name in names]
    Path("policy.json").write_text(json.dumps(policy({"notCompared": ["at"]})))
    flags = ["--domain", "documents", "--policy", "policy.json"]
    flags += ["--target", f"command={json.dumps(printing(json.dumps(objects)))}"]
    result = run("observe", *flags, "--export", "out")
    assert result.code == 0, result.out + result.err
    assert [list(json.loads(file.read_text())) for file in Path("out").rglob("*.json")] == [
        ["kind", "name", "text"]
    ] * 6
    assert run("verify", *flags, "--desired", "out", "--format", "json").json["counts"]["converged"] == 6


def test_the_shipped_policy_passes_its_tests():
    result = run("policy", "test", "--domain", "documents", Path(__file__).parents[3] / "policies" / "documents")
    assert result.code == 0, result.out


def test_a_reference_hides_the_observed_value_even_without_a_rule(tmp_path, monkeypatch):
    monkeypatch.setenv("KEY", "hunter2")
    for name, key in (("desired", "${env:KEY}"), ("observed", "hunter3")):
        (tmp_path / f"{name}.json").write_text(json.dumps({"kind": "K", "name": "a", "keys": [{"key": key}]}))
    sides = ["--desired", tmp_path / "desired.json", "--observed", tmp_path / "observed.json"]
    result = run("verify", "--domain", "documents", *sides, "--format", "json")
    assert result.code == 1
    assert "hunter" not in result.out
