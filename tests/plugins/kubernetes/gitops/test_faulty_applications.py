"""A fault in what one application deploys leaves the others verified."""

import pytest

from support.estates import Estate, applied, findings, settings
from support.gitops import crd
from support.programs import require
from support.repositories import dump, thing, verified

NUMBER = {"type": "object", "properties": {"spec": {"type": "object", "properties": {"size": {"type": "integer"}}}}}


def widgets(scope):
    value = crd("Application") | {"metadata": {"name": "widgets.a.example"}}
    value["spec"] |= {"group": "a.example", "scope": scope, "names": {"kind": "Widget", "plural": "widgets"}}
    value["spec"]["versions"][0] |= {"name": "v1", "schema": {"openAPIV3Schema": NUMBER}}
    return value


@pytest.fixture
def estate(folder):
    require("kustomize")
    return Estate()


def found(estate, *live):
    """Beside an application that has drifted, which must still be seen."""
    shop = estate.add("shop", settings("web", mode="fast"))
    dump(*estate.frame(), *applied(shop, settings("web", mode="slow")), *live)
    codes = findings(report := verified())
    assert codes.pop("web", None) == ["changed"], report
    return codes


def test_a_custom_resource_that_contradicts_its_definition_is_unknown(estate):
    bad = estate.add("bad", thing("Widget", "big", "shop", spec={"size": "ten"}))
    live = applied(bad, thing("Widget", "big", "shop", spec={"size": 1}))
    assert found(estate, widgets("Namespaced"), *live) == {"big": ["not-comparable"]}


@pytest.mark.parametrize(("size", "codes"), [(1, {}), (2, {"big": ["not-comparable"]})])
def test_a_cluster_scoped_custom_object_may_be_declared_twice(estate, size, codes):
    one = estate.add("one", thing("Widget", "big", spec={"size": 1}), targetNamespace="one")
    estate.add("two", thing("Widget", "big", spec={"size": size}), targetNamespace="two")
    assert found(estate, widgets("Cluster"), *applied(one, thing("Widget", "big", spec={"size": 1}))) == codes


def test_a_repeated_key_makes_its_application_unknown(estate):
    estate.add("bad", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: shop}\ndata: {a: b, a: c}\n")
    assert found(estate) == {"bad": ["not-rendered"]}
