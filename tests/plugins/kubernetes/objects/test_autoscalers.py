"""Our conversion between autoscaling/v1 and v2, against the API server's own."""

import pytest

from support.manifests import changed
from support.objects import manifest, verify

NAMESPACE = "autoscalers"
TARGET = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
SELECTED = {"name": "hits", "selector": {"matchLabels": {"route": "cart"}}}
VALUE, AVERAGE = {"type": "Value", "value": "2k"}, {"type": "AverageValue", "averageValue": "0.5"}
PERCENT = {"type": "Utilization", "averageUtilization": 60}


def metric(kind, target, **source):
    return {"type": kind, kind[0].lower() + kind[1:]: {"target": target, **source}}


CPU, MEMORY = metric("Resource", PERCENT, name="cpu"), metric("Resource", AVERAGE, name="memory")
SPECS = {
    "v1-bare": {},
    "v1-cpu": {"targetCPUUtilizationPercentage": 60},
    "v2-bare": {},
    "v2-cpu": {"metrics": [CPU]},
    "v2-cpu-first": {"metrics": [CPU, MEMORY]},
    "v2-cpu-average": {"metrics": [metric("Resource", AVERAGE, name="cpu")]},
    "v2-container": {"metrics": [metric("ContainerResource", PERCENT, name="cpu", container="web")]},
    "v2-pods": {"metrics": [metric("Pods", AVERAGE, metric=SELECTED)]},
    "v2-object": {"metrics": [metric("Object", t, metric=SELECTED, describedObject=TARGET) for t in (VALUE, AVERAGE)]},
    "v2-external": {"metrics": [metric("External", target, metric=SELECTED) for target in (VALUE, AVERAGE)]},
    "v2-behavior": {"behavior": {"scaleDown": {"policies": [{"type": "Pods", "value": 1, "periodSeconds": 30}]}}},
}


@pytest.fixture(scope="module")
def stored(cluster):
    cluster.request("/api/v1/namespaces", {"metadata": {"name": NAMESPACE}})
    found = {}
    for name, spec in SPECS.items():
        spec = {"scaleTargetRef": TARGET, "maxReplicas": 5, **spec}
        desired = manifest("HorizontalPodAutoscaler", name, f"autoscaling/{name[:2]}", {"namespace": NAMESPACE})
        path = f"/apis/autoscaling/{{}}/namespaces/{NAMESPACE}/horizontalpodautoscalers".format
        cluster.request(path(name[:2]), desired | {"spec": spec})
        live = {version: cluster.request(f"{path(version)}/{name}") for version in ("v1", "v2")}
        found[name] = desired | {"spec": spec}, live
    return found


def differences(desired, observed):
    (resource,) = verify(desired, observed).resources
    return [(finding.code, finding.path) for finding in resource.findings if finding.path]


@pytest.mark.parametrize("version", ["v1", "v2"])
@pytest.mark.parametrize("name", SPECS)
def test_either_version_matches_its_own_declaration_and_no_other(stored, name, version):
    desired, live = stored[name]
    assert differences(desired, live[version]) == []
    for other, (_, others) in stored.items():
        if other[3:] != name[3:]:
            assert differences(desired, changed(others[version], ("edit", ("metadata", "name"), name))), other
