"""A finding names the opt-in policy that would excuse it."""

import json

import pytest

from verifier.gates.bundle import write_bundle
from verifier.gates.evidence import open_evidence
from verifier.ledger.recorder import verified
from verifier.run.options import Options
from verifier.system.shipped_policies import ShippedPolicies

DECLARED = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "main", "namespace": "till"}}


def report(labels, owned=(), keep=None, **options):
    record = {"manager": "kubectl", "fieldsV1": {"f:metadata": {"f:labels": {f"f:{key}": {} for key in owned}}}}
    record = record if owned else {"manager": "kubectl", "fieldsV1": {"f:data": {}}}
    served = {"uid": "1", "resourceVersion": "1", "labels": labels, "managedFields": [record]}
    observed = DECLARED | {"metadata": DECLARED["metadata"] | served}
    return verified(Options(desired=[DECLARED], observed=[observed], **options), keep=keep)


def test_the_named_policy_does_excuse_it():
    [finding] = report({"a": "b"}).all_findings()
    assert finding.next_step.endswith("would excuse it: `--enable kubernetes/unowned-fields`.")
    assert report({"a": "b"}, enable=["kubernetes/unowned-fields"]).verdict == "converged"


@pytest.mark.parametrize("options", [{"owned": ["a"]}, {"disable": ["kubernetes/unowned-fields"]}])
def test_none_is_named_that_would_not_help_or_was_turned_down(options):
    [finding] = report({"a": "b"}, **options).all_findings()
    assert "--enable" not in finding.next_step


def test_the_users_own_is_named():
    rule = {"name": "r", "paths": ["$.metadata.labels.a"], "reason": "Known"}
    metadata = {"name": "till/labels", "version": "1.0.0", "optIn": True}
    mine = {"apiVersion": "verifier/v1", "kind": "IgnorePolicy", "metadata": metadata, "rules": [rule]}
    found = report({"a": "b"}, owned=["a"], policies=[mine])
    assert (found.verdict, found.policies["suggested"]) == ("drift", ["till/labels"])


def test_a_run_without_findings_reads_no_optional_policy(monkeypatch):
    monkeypatch.delattr(ShippedPolicies, "optional")
    assert report({}).verdict == "converged"


def test_a_replay_names_the_same(tmp_path):
    cases = []
    found = report({"a": "b"}, keep=cases.append)
    write_bundle(tmp_path / "bundle.json", cases[-1], found)
    assert found.policies["suggested"]
    assert open_evidence(json.loads((tmp_path / "bundle.json").read_text())).replay().differences == []
