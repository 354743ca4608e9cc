"""A slip in a policy, or a gap in a dump, never passes in silence."""

import pytest

import verifier
from verifier.formats.report import report_to_json
from verifier.output.junit import render_junit
from verifier.output.markdown import render_markdown
from verifier.output.summary import closing_lines
from verifier.policy.kinds import Mention, RealKinds


def config_map(name, **labels):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": "till", "labels": labels}}


def served(value):
    return value | {"metadata": value["metadata"] | {"uid": value["metadata"]["name"], "resourceVersion": "1"}}


def policy(kind, **body):
    return {"apiVersion": "verifier/v1", "kind": kind, "metadata": {"name": "mine", "version": "1.0.0"}, **body}


def predicate(expect="true", **body):
    return policy("Predicate", checks=[{"name": "c", "expect": expect, "otherwise": "drift", "message": "No"}], **body)


def ignoring(**rule):
    return policy("IgnorePolicy", rules=[{"name": "r", "reason": "Known", "paths": ["$.metadata.labels"], **rule}])


def verify(mine, *, labels=None, **options):
    observed = [served(config_map("main", **labels or {})), served(config_map("other"))]
    return verifier.verify(desired=[config_map("main")], observed=observed, policies=[mine], **options)


@pytest.mark.parametrize(
    ("match", "meant"),
    [
        ({"kind": "deployment"}, "Deployment"),
        ({"kind": "Deployments"}, "Deployment"),
        ({"kind": "NetworkPolicies"}, "NetworkPolicy"),
        ({"kind": "Endpoint"}, "Endpoints"),
        ({"kind": "Deplyoment"}, "Deployment"),
        ({"kind": "StatfulSt"}, "StatefulSet"),
        ({"kind": "ConfigMop"}, "ConfigMap"),
        ({"kind": "Pdo"}, "Pod"),
        ({"kind": "pvc"}, "PersistentVolumeClaim"),
        ({"kind": "deploy*"}, "Deployment"),
        ({"kind": "Deployment.apps"}, "Deployment"),
        ({"kind": ["ConfigMap", "Secrte"]}, "Secret"),
        ({"kind": "ScaledObjects"}, "ScaledObject"),
        ({"kind": "Deployment", "group": ""}, "apps"),
        ({"kind": "Deployment", "group": "apps/v1"}, "apps"),
        ({"kind": "CronJob", "group": "apps"}, "batch"),
        ({"kind": "Role", "group": "rbac.k8s.io"}, "rbac.authorization.k8s.io"),
        ({"kind": "Certificate", "group": "certmanager.io"}, "cert-manager.io"),
        ({"kind": "Service", "group": "core"}, 'the group ""'),
        ({"group": "app"}, "apps"),
    ],
)
def test_a_near_miss_in_match_is_refused(match, meant):
    report = verify(predicate(match=match))
    assert report.verdict == "refused" and meant in report.findings[0].message


@pytest.mark.parametrize(
    "match",
    [
        {"kind": "CronJob"},
        {"kind": "Route"},
        {"kind": "Rule"},
        {"kind": "Release"},
        {"kind": "Widget*"},
        {"kind": "Service", "group": "serving.knative.dev"},
        {"kind": "NetworkPolicy", "group": "crd.projectcalico.org"},
        {"kind": "Secrets", "group": "vault.example"},
        {"kind": ["Deployment", "Job"], "group": ["apps", "batch", "extensions"]},
        {"group": "apps.kruise.io"},
        {"kind": "Container"},
    ],
)
def test_a_kind_that_is_only_absent_is_listed(match):
    report = verify(predicate("false", match=match))
    assert (report.verdict, report_to_json(report)["policies"]["unapplied"]) == ("converged", ["mine@1.0.0"])


@pytest.mark.parametrize(
    "mine",
    [
        predicate("size(related('RoleBindings', 'till')) == 0"),
        predicate("size(related('Deployment.batch', 'till')) == 0"),
        predicate("size(related('Role*', 'till')) == 0"),
        predicate("size(declaration('Secrets', 'till')) == 0"),
        predicate("size(related(params.kind, 'till')) == 0", params={"kind": "secret"}),
        predicate("variables.none", variables={"none": "coverage('pods', 'till') == 'listed'"}),
        ignoring(match={"kind": "Configmap"}),
        policy("Normalization", rules=[{"name": "r", "match": {"kind": "ConfigMaps"}, "secret": ["data"]}]),
    ],
)
def test_a_near_miss_is_refused_wherever_it_stands(mine):
    assert [each.code for each in verify(mine, complete=True).findings] == ["invalid-policy"]


@pytest.mark.parametrize(
    ("real", "other", "is_slip"),
    [
        ("aws_ecs_cluster", "aws_eks_cluster", False),
        ("aws_lb", "aws_alb", False),
        ("VMCluster", "VLCluster", False),
        ("Bucket2", "Bucket3", False),
        ("aws_ecs_cluster", "aws_ecs_clustr", True),
        ("aws_ecs_cluster", "aws-ecs-cluster", True),
    ],
)
def test_names_that_differ_in_a_code_are_other_kinds(real, other, is_slip):
    assert (RealKinds({("", real)}).fault(Mention(None, other, ())) is not None) == is_slip


@pytest.mark.parametrize(
    "mine",
    [
        predicate("false", match={"name": "nobody"}),
        predicate("false", when="false"),
        policy("Predicate", checks=[predicate("false")["checks"][0] | {"when": "false"}]),
        policy("Normalization", rules=[{"name": "r", "match": {"kind": "Job"}, "notCompared": ["data"]}]),
        ignoring(),
    ],
)
def test_every_output_names_a_policy_that_applied_to_nothing(mine):
    report = verify(mine)
    assert report.policies["unapplied"] == ["mine@1.0.0"]
    for text in ("\n".join(closing_lines(report)), render_markdown(report), render_junit(report)):
        assert text.count("mine@1.0.0") == 1


def test_a_policy_that_applied_is_not_listed():
    assert verify(predicate()).policies["unapplied"] == []
    assert verify(ignoring(), labels={"a": "b"}).policies["unapplied"] == []


ALL = "related('ConfigMap', 'till')"


@pytest.mark.parametrize("cel", ["cel-expr-python", "cel-python"])
@pytest.mark.parametrize(
    ("expect", "partial", "complete"),
    [
        ("size(related('ConfigMap', 'till', 'debug')) == 0", "unknown", "converged"),
        ("size(related('ConfigMap', 'till', 'debug')) > 0", "unknown", "drift"),
        ("related('ConfigMap', 'till', 'other').all(c, c.kind == 'ConfigMap')", "converged", "converged"),
        ("related('ConfigMap', 'till', 'other')[0].kind == 'ConfigMap'", "converged", "converged"),
        (f"{ALL}.exists(c, c.metadata.name == 'other')", "converged", "converged"),
        (f"!{ALL}.exists(c, c.metadata.name == 'debug')", "unknown", "converged"),
        (f"{ALL}.all(c, c.metadata.name != 'debug')", "unknown", "converged"),
        (f"{ALL}.all(c, c.metadata.name != 'other')", "drift", "drift"),
        (f"{ALL}.exists_one(c, c.metadata.name == 'other')", "unknown", "converged"),
        (f"size({ALL}) <= 5", "unknown", "converged"),
        (f"size({ALL}) == 2", "unknown", "converged"),
        (f"size({ALL}) >= 2", "converged", "converged"),
        (f"size({ALL}) == 0", "drift", "drift"),
        (f"resource.name == 'main' || size({ALL}) < 3", "converged", "converged"),
        (f"cel.bind(all, {ALL}, all.filter(c, c.metadata.name == 'debug') == [])", "unknown", "converged"),
        ("'other' in variables.names", "converged", "converged"),
        ("!('debug' in variables.names)", "unknown", "converged"),
    ],
)
def test_a_partial_dump_proves_presence_and_no_absence(expect, partial, complete, cel):
    mine = predicate(expect, variables={"names": f"{ALL}.map(c, c.metadata.name)"})
    assert (verify(mine, cel=cel).verdict, verify(mine, cel=cel, complete=True).verdict) == (partial, complete)


@pytest.mark.parametrize(
    "mine",
    [
        ignoring(when=f"size({ALL}) < 3"),
        predicate("false", when=f"size({ALL}) > 2"),
        policy(
            "Normalization",
            rules=[{"name": "r", "paths": ["$.metadata"], "allocated": {"labels": f"size({ALL}) < 3"}}],
        ),
    ],
)
def test_absence_from_a_partial_dump_excuses_and_skips_nothing(mine):
    labels = None if mine["kind"] == "Predicate" else {"a": "b"}
    assert verify(mine, labels=labels, complete=True).verdict == "converged"
    assert verify(mine, labels=labels).verdict == "unknown"
