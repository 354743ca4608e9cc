"""Mistakes and edits in the cluster that must not leave a Flux or Argo CD repository converged."""

import pytest

from support.estates import Estate, applied, commit, findings, settings, variables_from
from support.gitops import READY, flux_labels, marked, resource
from support.programs import require
from support.repositories import URL, dump, project, verified, write


@pytest.fixture
def estate(folder):
    require("kustomize")
    return Estate()


def test_an_empty_root_is_refused_beside_other_sources(estate):
    write("typo/README.md", "Nothing")
    project({"flux": [{"path": "cluster"}, {"path": "typo"}]})
    dump(*estate.frame())
    assert verified()["verdict"] == "refused"


def test_an_application_for_another_cluster_whose_objects_are_here_is_unknown(estate):
    shop = estate.add("shop", settings("web"), kubeConfig={"secretRef": {"name": "self"}})
    dump(*estate.frame())
    assert verified()["verdict"] == "converged"
    dump(*estate.frame(), *applied(shop, settings("web", mode="edited")))
    report = verified()
    assert (report["verdict"], findings(report)) == ("unknown", {"web": ["not-comparable"]})


@pytest.mark.parametrize(
    ("spec", "ready", "found"),
    [({}, {}, {}), ({"suspend": True}, {}, {None: ["suspended"]}), ({}, {"status": "False"}, {None: ["failed"]})],
)
def test_a_root_that_is_only_in_the_cluster_must_be_at_work(estate, spec, ready, found):
    write("cluster/sync.yaml", settings("web"))
    root = estate.kustomization("flux-system", "./cluster", **spec) | {"status": {"conditions": [READY | ready]}}
    dump(root, *applied(root, settings("web")))
    assert findings(verified()) == found


def test_the_commit_is_compared_although_nothing_describes_the_source(estate):
    shop = estate.add("shop", settings("web"))
    write("cluster/sync.yaml", settings("other"))
    first, _ = commit(), commit()
    frame = applied(estate.root, shop, settings("other"), lastAppliedRevision=f"main@sha1:{first}")
    dump(*frame, *applied(shop, settings("web")))
    assert findings(verified()) == {None: ["other-revision"]}


def test_the_commit_of_a_chart_in_git_is_compared(estate):
    require("helm")
    write("chart/Chart.yaml", {"apiVersion": "v2", "name": "web", "version": "1.0.0"})
    source = resource("GitRepository", "charts", "flux-system", interval="1m", url=URL)
    chart = {"chart": "chart", "sourceRef": {"kind": "GitRepository", "name": "charts"}}
    release = resource("HelmRelease", "web", "flux-system", chart={"spec": chart})
    write("cluster/web.yaml", source, release)
    first, second = commit(), commit()
    for fetched, is_other in ((first, True), (second, False)):
        live = applied(estate.root, source, artifact={"revision": f"main@sha1:{fetched}"})
        dump(*estate.frame(), *live, *applied(estate.root, release))
        assert ("other-revision" in findings(verified()).get(None, [])) == is_other


@pytest.mark.parametrize("is_declared", [True, False])
def test_a_variable_from_the_cluster_cannot_shape_a_rule(estate, is_declared):
    def shop(path):
        return estate.kustomization("shop", "./shop", ignore=[{"paths": [path]}, {"paths": ["/data/size"]}])

    write("shop/web.yaml", settings("web", mode="fast", size="1"))
    middle = estate.add("middle", shop("${path}"), **variables_from("vars", "ConfigMap"))
    variables = settings("vars", "flux-system", path="/data/mode")
    if is_declared:
        write("cluster/vars.yaml", variables)
        variables = marked(variables, flux_labels(estate.root))
    edited = applied(shop(""), settings("web", mode="edited", size="2"))
    dump(*estate.frame(), variables, *applied(middle, shop("/data/mode")), *edited)
    report = verified()
    assert findings(report) == ({} if is_declared else {"web": ["changed"]})
    unchecked = [each["resources"] for each in report["coverage"].get("unchecked", ())]
    assert (["ConfigMap flux-system/vars"] in unchecked) != is_declared
