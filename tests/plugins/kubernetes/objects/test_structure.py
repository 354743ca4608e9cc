"""A value is refused for its type exactly when the API server would reject it."""

from copy import deepcopy
from urllib.error import HTTPError

import pytest

import verifier


def pod(**container):
    containers = [{"name": "a", "image": "a", **container}]
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "a", "namespace": "default"},
        "spec": {"containers": containers},
    }


PODS = [
    (pod(env=[{"name": "A", "value": 0}]), False),
    (pod(args=["--port", 80]), False),
    (pod(tty="true"), False),
    (pod(ports=[{"containerPort": "80"}]), False),
    (pod(ports=[{"containerPort": 1.5}]), False),
    (pod(image=["a"]), False),
    (pod(resources=""), False),
    (pod(resources={"limits": {"cpu": True}}), False),
    (pod(livenessProbe={"tcpSocket": {"port": 1.5}}), False),
    (pod(resources={"limits": {"cpu": 0.5, "memory": 1000000, "ephemeral-storage": "1Gi"}}), True),
    (pod(livenessProbe={"tcpSocket": {"port": "http"}}, readinessProbe={"tcpSocket": {"port": 80}}), True),
    (pod(env=[{"name": "A", "value": None}], args=None), True),
]
SPEC = {
    "size": {"type": "integer"},
    "port": {"x-kubernetes-int-or-string": True},
    "ratio": {"type": "number"},
    "free": {"x-kubernetes-preserve-unknown-fields": True},
    "tags": {"type": "object", "additionalProperties": {"type": "string"}},
}


def crd(**spec):
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": SPEC | spec}}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    names = {"kind": "Widget", "plural": "widgets"}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.a.example"},
        "spec": {"group": "a.example", "names": names, "scope": "Cluster", "versions": [version]},
    }


def widget(**spec):
    return {"apiVersion": "a.example/v1", "kind": "Widget", "metadata": {"name": "a"}, "spec": spec}


def refusals(desired, observed):
    observed = deepcopy(observed)
    for each in observed:
        each["metadata"] |= {"uid": "u", "resourceVersion": "1"}
    report = verifier.verify(desired=desired, observed=observed, complete=True)
    return [each.message for each in report.findings if each.verdict == "refused"]


@pytest.mark.parametrize(("declared", "is_valid"), PODS)
def test_a_built_in_kind(declared, is_valid):
    assert len(refusals([declared], [pod()])) == (not is_valid)


@pytest.mark.parametrize(("declared", "is_valid"), PODS)
def test_the_server_agrees(cluster, declared, is_valid):
    template = {"metadata": {"name": "a"}, "template": {"spec": declared["spec"]}}
    try:
        cluster.request("/api/v1/namespaces/default/podtemplates?dryRun=All", template)
    except HTTPError as error:
        assert (error.code, is_valid) == (400, False)
    else:
        assert is_valid


def test_a_crd_may_hold_unions_but_no_wrong_scalar():
    assert not refusals([crd(any={"type": "object", "additionalProperties": True})], [crd()])
    assert "nullable must be a boolean, not text" in refusals([crd(any={"nullable": "true"})], [crd()])[0]


@pytest.mark.parametrize("spec", [{"size": "1"}, {"port": True}, {"ratio": "1"}, {"tags": {"a": 1}}])
def test_a_custom_kind_by_the_crd_of_either_side(spec):
    assert len(refusals([crd(), widget(**spec)], [widget()])) == 1
    assert len(refusals([widget(**spec)], [crd(), widget()])) == 1
    assert not refusals([widget(**spec)], [crd(), widget(**spec)]), "it was stored under an earlier schema"


def test_what_a_custom_kind_takes():
    assert not refusals([widget(size=1, port="a", ratio=1, free=[1], other=2)], [crd(), widget()])
    assert not refusals([crd(size={"type": "string"}), widget(size="1")], [crd(), widget(size=1)])
