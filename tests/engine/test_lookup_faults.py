"""A lookup that could never find anything is an error, and no empty list on which `all()` holds."""

import pytest

from support.objects import config_map, deployment, manifest, predicate, served, verify

OWNER = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web-abc", "uid": "r", "controller": True}
POD = manifest(
    "Pod",
    metadata={"labels": {"pod-template-hash": "abc"}, "ownerReferences": [OWNER]},
    spec={"containers": [{"name": "web", "image": "web:1"}]},
)
PODS = "podsOf('apps', 'Deployment', 'shop', 'web')"


def report_on(expect, *others, **options):
    observed = [served(each) for each in (config_map(), deployment(), *others)]
    return verify([config_map()], observed, policies=[predicate(expect)], **options)


@pytest.mark.parametrize(
    ("lookup", "cause"),
    [
        ("related('Pod', '')", "is namespaced"),
        ("selected('Pod', '', {})", "is namespaced"),
        ("declaration('ConfigMap', '')", "is namespaced"),
        ("related('Node', resource.namespace)", "has no namespace"),
        ("related('Pod', 'sh*')", "no other pattern"),
        ("related('Pod', 'shop', 'w*')", "no other pattern"),
        ("related('deploy', 'shop')", "is no kind"),
        ("related('shop', 'Pod')", "is no kind"),
        ("['Pods'].map(kind, related(kind, 'shop'))[0]", "did you mean `Pod`"),
        ("related('Namespace', '')", "the dump holds none"),
        ("podsOf('apps/v1', 'Deployment', 'shop', 'web').containers", "no such workload"),
    ],
)
def test_a_lookup_that_can_find_nothing_is_unknown(lookup, cause):
    report = report_on(f"{lookup}.all(each, false)", POD)
    assert report.verdict == "unknown"
    assert cause in report.all_findings()[0].message


@pytest.mark.parametrize(
    "lookup",
    [
        "related('Pod', 'other')",
        "related('Node', '')",
        "related('Namespace', '', 'other')",
        "related('Node.longhorn.io', 'shop')",
        "related('postgresql.acid.zalan.do', 'shop')",
        "declaration('Namespace', '')",
    ],
)
def test_a_true_absence_is_an_empty_list(lookup):
    assert report_on(f"{lookup} == []", POD).verdict == "converged"


@pytest.mark.parametrize(
    ("pods", "complete", "verdict"),
    [([], False, "unknown"), ([POD], False, "unknown"), ([], True, "converged"), ([POD], True, "converged")],
)
def test_a_sum_of_pods_needs_all_of_them(pods, complete, verdict):
    expect = f"{PODS}.containers.all(each, each.image == 'web:1')"
    assert report_on(expect, *pods, complete=complete).verdict == verdict
