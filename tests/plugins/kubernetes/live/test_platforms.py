"""A live run reads the objects that account for a platform's changes, though nothing declares them."""

import json
import secrets

import pytest

import verifier


@pytest.fixture
def namespace(cluster):
    name = f"platforms-{secrets.token_hex(3)}"
    cluster.request("/api/v1/namespaces", {"metadata": {"name": name}})
    return name


def define(cluster, group, kind, scope="Namespaced", categories=()):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    names = {"kind": kind, "plural": f"{kind.lower()}s", "categories": list(categories)}
    versions = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
    crd = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
    crd["metadata"] = {"name": f"{names['plural']}.{group}"}
    crd["spec"] = {"group": group, "scope": scope, "names": names, "versions": versions}
    write(cluster, "test", crd)
    cluster.kubectl("wait", "--for=condition=Established", f"crd/{crd['metadata']['name']}")


def write(cluster, manager, value):
    cluster.kubectl("apply", "--server-side", f"--field-manager={manager}", "-f", "-", input=json.dumps(value))


def differences(cluster, declared):
    report = verifier.verify(desired=[declared], kubeconfig=cluster.kubeconfig, context=context_of(cluster))
    return [(finding.code, finding.path) for finding in report.all_findings()]


def context_of(cluster):
    return cluster.kubectl("config", "current-context").strip()


def test_a_claim_is_judged_by_its_composite(cluster, namespace):
    group = f"{namespace}.example"
    define(cluster, group, "Cache", categories=["claim"])
    define(cluster, group, "XCache", "Cluster", ["composite"])
    claim = {"apiVersion": f"{group}/v1", "kind": "Cache", "metadata": {"name": "web", "namespace": namespace}}
    reference = {"apiVersion": f"{group}/v1", "kind": "XCache", "name": "web-1"}
    write(cluster, "helm", declared := claim | {"spec": {"size": 1}})
    write(cluster, "crossplane", claim | {"spec": {"resourceRef": reference}})
    assert differences(cluster, declared) == [("added", "$.spec.resourceRef")]

    composite = {"apiVersion": f"{group}/v1", "kind": "XCache", "metadata": {"name": "web-1"}}
    write(cluster, "crossplane", composite | {"spec": {"claimRef": {"kind": "Cache", **claim["metadata"]}}})
    assert differences(cluster, declared) == []
