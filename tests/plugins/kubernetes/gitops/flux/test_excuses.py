"""What may excuse a difference below Flux, and what may not."""

import json

import pytest

from support.chart_servers import write_chart
from support.gitops import resource
from support.programs import require
from support.repositories import URL, dump, make_checkout, project, thing, verified, write

SSA = "kustomize.toolkit.fluxcd.io/ssa"
SOURCE = {"kind": "GitRepository", "name": "repo"}
VARIABLES = thing("ConfigMap", "variables", "shop", data={"MODE": "Ignore", "FIELD": "/spec/size", "KEY": SSA})
CHART = {"spec": {"chart": "chart", "sourceRef": SOURCE}}


def kustomization(name, **spec):
    return resource("Kustomization", name, "shop", path=name, sourceRef=SOURCE, **spec)


def widget(size, **annotations):
    metadata = {"name": "one", "namespace": "shop", "annotations": annotations}
    return thing("Widget", "one", spec={"size": size}) | {"metadata": metadata}


def patch(kind, path, value):
    return {"target": {"kind": kind}, "patch": json.dumps([{"op": "add", "path": path, "value": value}])}


def root(*objects):
    require("kustomize")
    make_checkout()
    write("root/all.yaml", resource("GitRepository", "repo", "shop", url=URL), *objects)
    project({"flux": {"path": "root"}})


def differing(kind="Widget"):
    (found,) = (each for each in verified()["resources"] if each["kind"] == kind)
    return [each["path"] for each in found["findings"] if (each["path"] or "").startswith("$.spec")]


WAYS = {
    "a mark": [widget(1, **{SSA: "${MODE}"})],
    "a mark's key": [widget(1, **{"${KEY}": "Ignore"})],
    "common metadata": [kustomization("child", commonMetadata={"annotations": {SSA: "${MODE}"}})],
    "a patched mark": [kustomization("child", patches=[patch("Widget", "/metadata/annotations", {SSA: "${MODE}"})])],
    "a patched rule": [
        kustomization(
            "above",
            patches=[
                patch("HelmRelease", "/spec/driftDetection", {"mode": "warn", "ignore": [{"paths": ["${FIELD}"]}]})
            ],
        )
    ],
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("is_declared", [True, False])
def test_a_variable_excuses_only_if_the_repository_gives_it(folder, way, is_declared):
    require("helm")
    parent = kustomization("parent", postBuild={"substituteFrom": [{"kind": "ConfigMap", "name": "variables"}]})
    root(parent, *[VARIABLES] * is_declared)
    write("parent/all.yaml", *WAYS[way])
    write("child/all.yaml", widget(1))
    write("above/all.yaml", resource("HelmRelease", "web", "shop", chart=CHART))
    write_chart(folder / "chart", files={"templates/app.yaml": widget(1)})
    dump(VARIABLES, widget(2))
    assert differing() == ([] if is_declared else ["$.spec.size"])


def test_a_written_mark_holds_beside_a_patch_with_variables(folder):
    root(kustomization("parent", postBuild={"substituteFrom": [{"kind": "ConfigMap", "name": "variables"}]}))
    write("parent/all.yaml", kustomization("child", patches=[patch("Widget", "/spec/mode", "${MODE}")]))
    write("child/all.yaml", widget(1, **{SSA: "IfNotPresent"}))
    dump(VARIABLES, widget(2))
    assert differing() == []


def test_a_helm_release_heeds_no_mark(folder):
    require("helm")
    root(resource("HelmRelease", "web", "shop", chart=CHART))
    write_chart(folder / "chart", files={"templates/app.yaml": widget(1, **{SSA: "Ignore"})})
    dump(widget(2, **{SSA: "Ignore"}))
    assert differing() == ["$.spec.size"]


@pytest.mark.parametrize(
    ("policy", "writer", "is_drift"),
    [
        ("Create", "helm-controller", False),
        ("Create", "kubectl-edit", True),
        ("CreateReplace", "helm-controller", True),
    ],
)
def test_a_definition_that_is_never_replaced_may_be_an_earlier_charts(folder, policy, writer, is_drift):
    def definition(*fields, **metadata):
        schema = {"type": "object", "properties": {each: {"type": "string"} for each in fields}}
        version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
        return {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": "cats.pets.example", **metadata},
            "spec": {"group": "pets.example", "names": {"kind": "Cat", "plural": "cats"}, "versions": [version]},
        }

    require("helm")
    root(resource("HelmRelease", "web", "shop", chart=CHART, upgrade={"crds": policy}))
    write_chart(folder / "chart", files={"crds/cats.yaml": definition("new")})
    written = {"manager": writer, "operation": "Update", "fieldsV1": {"f:spec": {"f:versions": {}}}}
    dump(definition("old", managedFields=[written]))
    assert len(differing("CustomResourceDefinition")) == 2 * is_drift
