import json
from pathlib import Path

import pytest

from support.cli import run

ROOT = Path(__file__).resolve().parents[2]
HEAD = "apiVersion: verifier/v1\nkind: {}\nmetadata: {{name: a/b, version: 1.0.0}}\n"
WEB = "match: {kind: Deployment}"


def rule(*lines):
    return HEAD.format("IgnorePolicy") + "rules:\n  - name: r\n    reason: x\n" + "".join(f"    {x}\n" for x in lines)


def check(expect):
    body = f"{WEB}\nchecks:\n  - name: c\n    otherwise: drift\n    message: m\n    expect: >-\n      {expect}\n"
    return HEAD.format("Predicate") + body


@pytest.fixture
def lint(tmp_path):
    def linted(text, *flags):
        (tmp_path / "p.yaml").write_text(text)
        return run("policy", "lint", tmp_path / "p.yaml", "--at", "2030-01-01T00:00:00Z", "--format", "json", *flags)

    return linted


@pytest.mark.parametrize(
    ("text", "severity", "code", "points_at"),
    [
        (check("true &&\n      nope"), "error", "invalid-cel", "nope"),
        (check("1 + 'a' == 2"), "error", "invalid-cel", "+ 'a'"),
        (check("observed.spec == )"), "error", "invalid-cel", ")"),
        (check("observed.status.conditions"), "error", "not-boolean", "observed"),
        (check("observed.spec.replicas"), "error", "not-boolean", "observed"),
        (check("observed.spec.replicas == '3'"), "error", "wrong-type", "observed"),
        (check("1 < observed.metadata.name"), "error", "wrong-type", "observed"),
        (check("observed.spec.paused in ['true']"), "error", "wrong-type", "observed"),
        (check("true && observed.spec.replicas.startsWith('1')"), "error", "wrong-type", "observed"),
        (check("size(observed.spec.replicas) > 1"), "error", "wrong-type", "observed"),
        (check("observed.status.conditions.exists(c, c.status == true)"), "error", "wrong-type", "c.status"),
        (check("observed.status.conditions.exists(c, !c.status)"), "error", "wrong-type", "c.status"),
        (check("observed.status.readyReplica > 1"), "error", "no-such-field", "readyReplica"),
        (check("observed.status.conditions.exists(c, c.typ == 'A')"), "error", "no-such-field", "typ =="),
        (check("params.least > 1"), "error", "no-such-field", "least"),
        (check("observed.metadata.labels.app.kubernetes.io/name == 'a'"), "error", "dotted-key", "kubernetes"),
        (check("observed.status.conditions.all(c, c.status == 'True')"), "warning", "true-when-empty", "all("),
        (
            check("!observed.status.conditions.exists(c, c.type == 'A') && observed.status.conditions.all(c, true)"),
            "warning",
            "true-when-empty",
            "all(",
        ),
        (rule(WEB, 'paths: ["$.spec.replcas"]'), "error", "no-such-field", "replcas"),
        (rule(WEB, "paths: $.spec.template.spec.containers.image"), "error", "no-such-field", "image"),
        (rule(WEB, "paths: $.spec.template.spec.containers[?(@.nme=='a')]"), "error", "no-such-field", "nme"),
        (rule("paths: $.metadata.annotations.example.com"), "error", "dotted-key", "com"),
        (rule("paths: $.metadata.annotations.example.com/x"), "error", "dotted-key", ""),
        (rule("paths: /spec/replicas"), "error", "invalid-path", "/spec"),
        (rule("match: {kind: Deploymnt}", "paths: $.spec"), "warning", "no-such-kind", "Deploymnt"),
        (rule(), "error", "excuses-everything", "name: r"),
        (rule("match: {kind: '*'}", "paths: $..*", "when: 'true'"), "error", "excuses-everything", "name: r"),
        (rule(WEB), "warning", "excuses-everything", "name: r"),
        (rule("paths: $.a", "expires: 2029-12-31"), "error", "expired", "2029"),
        (rule("paths: $.a", "expires: 2030-01-01"), "warning", "expires-soon", "2030"),
        (rule("path: $.a"), "error", "invalid-policy", "path:"),
    ],
)
def test_a_fault_is_found_at_its_place(lint, text, severity, code, points_at):
    result = lint(text)
    (found,) = result.json["diagnostics"]
    assert (found["severity"], found["code"], result.code) == (severity, code, int(severity == "error"))
    assert text.split("\n")[found["line"] - 1][found["column"] - 1 :].startswith(points_at)
    assert lint(text, "--strict").code == 1


@pytest.mark.parametrize(
    "text",
    [
        check("size(observed.status.conditions) > 0 && observed.status.conditions.all(c, c.status == 'True')"),
        check("observed.metadata.labels['app.kubernetes.io/name'] == 'a'"),
        rule("match: {kind: [Deployment, Widget]}", "paths: $.spec.size", "expires: 2030-06-01"),
        rule(WEB, "paths: $.spec.newField  # lint: allow no-such-field"),
    ],
)
def test_sound_policies_pass(lint, text):
    assert lint(text).json["diagnostics"] == []


def test_a_crd_gives_its_kind_a_schema(lint, tmp_path):
    size = {"type": "object", "properties": {"size": {"type": "integer"}}}
    root = {"properties": {"spec": size, "extra": size | {"x-kubernetes-preserve-unknown-fields": True}}}
    spec = {"group": "a.example", "scope": "Cluster", "names": {"kind": "Widget", "plural": "widgets"}}
    spec["versions"] = [{"name": "v1", "schema": {"openAPIV3Schema": root}}]
    crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "w"}}
    (tmp_path / "crd.json").write_text(json.dumps(crd | {"spec": spec}))
    text = rule("match: {kind: Widget}", "paths: [$.spec.sise, $.extra.any]")
    assert lint(text).code == 0
    (found,) = lint(text, "--crds", tmp_path / "crd.json").json["diagnostics"]
    assert "did you mean `size`" in found["message"]


def test_nothing_to_lint_is_refused_and_bad_yaml_fails(lint, tmp_path):
    assert run("policy", "lint", tmp_path / "absent").code == 2
    assert lint("").code == 2
    assert lint("a: [").code == 1


def test_the_shipped_policies_have_no_errors():
    result = run("policy", "lint", ROOT / "policies", ROOT / "predicates")
    assert result.code == 0, result.out
