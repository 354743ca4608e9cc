"""A platform's policies are read only where a sign of it shows."""

import json

import pytest

from verifier.model.sides import Entry, ResourceId
from verifier.system.shipped_policies import ShippedPolicies
from verifier_kubernetes.objects.signs import signs_in


@pytest.fixture
def shipped(tmp_path):
    folder = tmp_path / "platforms"
    folder.mkdir()
    signs = {"acme": ["*.acme.example", "acme-operator"], "unread": ["never"]}
    (folder / "signs.yaml").write_text(json.dumps({"apiVersion": "verifier/v1", "kind": "Signs", "signs": signs}))
    (folder / "acme.yaml").write_text(
        "{apiVersion: verifier/v1, kind: IgnorePolicy, metadata: {name: acme, version: 1.0.0}, rules: []}"
    )
    (folder / "unread.yaml").write_text("{ not YAML")
    return ShippedPolicies([tmp_path])


@pytest.mark.parametrize(
    ("value", "manager", "shows"),
    [
        ({}, "kubectl", False),
        ({}, "acme-operator", True),
        ({"metadata": {"labels": {"team": "net.acme.example"}}}, "kubectl", False),
        ({"metadata": {"annotations": {"net.acme.example/zone": "a"}}}, "kubectl", True),
        ({"metadata": {"ownerReferences": [{"apiVersion": "run.acme.example/v1"}]}}, "kubectl", True),
        ({"spec": {"template": {"metadata": {"labels": {"net.acme.example/zone": "a"}}}}}, "kubectl", True),
    ],
)
def test_a_sign_brings_its_policy_and_no_other(shipped, value, manager, shows):
    entry = Entry(ResourceId("apps", "Deployment", "till", "a"), value, notes={"managedFields": [{"manager": manager}]})
    assert [policy.name for policy in shipped.for_signs(signs_in([entry]))] == ["acme"] * shows
