import pytest

from support.estates import Estate, applied, cited, findings, settings, variables_from
from support.gitops import inventory, marked
from support.programs import require
from support.repositories import dump, verified, write


@pytest.fixture
def estate(folder):
    require("kustomize")
    return Estate()


def test_each_object_cites_its_chain_and_a_root_may_declare_itself(estate):
    inner = estate.kustomization("inner", "./inner")
    outer = estate.add("outer", inner)
    write("inner/web.yaml", settings("web"))
    dump(*estate.frame(), *applied(outer, inner), *applied(inner, settings("web")))
    report = verified()
    assert (report["verdict"], findings(report)) == ("converged", {})
    steps = [f"Kustomization flux-system/{name}" for name in ("flux-system", "outer", "inner")]
    assert cited(report, "web")["chain"] == " > ".join(["cluster", *steps])


@pytest.mark.parametrize("spec", [{}, {"namePrefix": "a-"}])
def test_a_cycle_is_refused(estate, spec):
    estate.add("one", estate.kustomization("two", "./two", **spec))
    write("two/one.yaml", estate.applications[0])
    dump(*estate.frame())
    report = verified()
    assert report["verdict"] == "refused"
    assert "in a cycle" in report["findings"][0]["message"]


@pytest.mark.parametrize("provider", ["a-first", "z-last"])
def test_what_a_sibling_declares_is_found_before_the_clusters_copy(estate, provider):
    deep = estate.kustomization("deep", "./deep")
    write("deep/values.yaml", settings("values", "flux-system", MODE="slow"))
    above = estate.add(provider, deep)
    user = estate.add("middle", settings("web", mode="${MODE}"), **variables_from("values", "ConfigMap"))
    edited = [
        *applied(deep, settings("values", "flux-system", MODE="odd")),
        *applied(user, settings("web", mode="odd")),
    ]
    dump(*estate.frame(), *applied(above, deep), *edited)
    report = verified()
    assert findings(report) == {"values": ["changed"], "web": ["changed"]}
    assert "fromCluster" not in cited(report, "web")


def test_a_value_from_the_cluster_is_cited_and_a_missing_one_is_unknown(estate):
    user = estate.add("user", settings("web", mode="${MODE}"), **variables_from("values", "ConfigMap"))
    live = [*estate.frame(), *applied(user, settings("web", mode="slow"))]
    dump(*live, settings("values", "flux-system", MODE="slow"))
    report = verified()
    assert (findings(report), cited(report, "web")["fromCluster"]) == ({}, "ConfigMap flux-system/values")
    dump(*live)
    assert findings(verified()) == {"user": ["not-rendered"]}


def test_one_application_that_fails_leaves_the_rest_verified_and_has_no_orphans(folder):
    require("kustomize")
    estate = Estate(scope={"wholeNamespaces": ["shop"]})
    broken, sound = estate.add("broken"), estate.add("sound", settings("web"))
    away = estate.add("away", settings("far"), kubeConfig={"secretRef": {"name": "edge"}})
    dump(*estate.frame(), *applied(broken, settings("its")), *applied(sound, settings("web", mode="odd")))
    report = verified()
    assert findings(report) == {"broken": ["not-rendered"], "its": ["not-comparable"], "web": ["changed"]}
    (unchecked,) = report["coverage"]["unchecked"]
    assert unchecked["resources"][0].endswith(away["metadata"]["name"])


def test_an_object_of_two_applications_is_one_resource(estate):
    estate.add("one", settings("same"), settings("differs"))
    two = estate.add("two", settings("same"), settings("differs", mode="slow"))
    dump(*estate.frame(), *applied(two, settings("same"), settings("differs")))
    report = verified()
    assert findings(report) == {"differs": ["not-comparable"]}
    assert cited(report, "same")["alsoDeclaredBy"] == "Kustomization flux-system/two"


def test_what_is_claimed_and_not_declared_is_an_orphan_unless_a_controller_made_it(estate):
    shop = estate.add("shop", settings("web"))
    listed, labelled, child, copy = (settings(name, "far") for name in ("listed", "labelled", "child", "copy"))
    child["metadata"]["ownerReferences"] = [{"apiVersion": "a.example/v1", "kind": "Widget", "name": "w", "uid": "w"}]
    (copy,) = applied(shop, copy)
    fields = {"f:metadata": {"f:labels": {f"f:{key}": {} for key in copy["metadata"]["labels"]}}}
    copy["metadata"]["managedFields"] = [{"manager": "widget-operator", "operation": "Update", "fieldsV1": fields}]
    frame = estate.frame()
    frame[-1]["status"] = frame[-1]["status"] | {"inventory": inventory([listed])}
    stranger = marked(settings("stranger"), {"kustomize.toolkit.fluxcd.io/name": "other"})
    dump(*frame, *applied(shop, settings("web"), labelled, child), listed, copy, stranger)
    assert findings(verified()) == {"listed": ["orphan-live"], "labelled": ["orphan-live"]}


def test_a_root_that_only_the_cluster_has_claims_too(estate):
    write("cluster/sync.yaml", settings("web"))
    dump(*applied(estate.root, estate.root, settings("web"), settings("left")))
    assert findings(verified()) == {"left": ["orphan-live"]}
