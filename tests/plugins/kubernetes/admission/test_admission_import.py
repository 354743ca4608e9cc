"""What admission policies become, where no server can say: what is listed, what is unknown, and Kyverno's own keys."""

from pathlib import Path

import pytest
import yaml

from support.admission import binding, failures, imported, named, policy, rule, thing, verified, written
from support.cli import run

BY_CONFIG_MAP = {"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}}
POD = {"containers": [{"name": "app", "image": "app:latest"}]}
TEMPLATE = {"template": {"metadata": {"labels": {"app": "web"}}, "spec": POD}}
PINNED = "object.spec.containers.all(each, !each.image.endsWith(':latest'))"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def report_on(*declared, others=(), flags=("--complete",)):
    live = [
        each | {"metadata": each["metadata"] | {"uid": each["metadata"]["name"], "resourceVersion": "1"}}
        for each in (*declared, *others)
    ]
    return verified(declared, "--observed", written("dump.yaml", live), *flags)


def outcomes(*declared, **more):
    return {(name, check, finding["verdict"]) for name, check, finding in failures(report_on(*declared, **more))}


def kyverno(*validations, kind="ValidatingPolicy", namespace="", **spec):
    made = policy(*validations, **{"rules": [rule("pods")]} | spec)
    return thing("p", kind, namespace, api="policies.kyverno.io/v1", spec=made["spec"])


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("oldObject == null || oldObject.data == object.data", "`oldObject` needs a request"),
        ("request.userInfo.username != 'x'", "`request.userInfo` needs a request"),
        ("request['operation'] == 'CREATE'", "`request.operation` needs a request"),
        ("[request].all(each, has(each.userInfo))", "`request` needs a request"),
        ("authorizer.group('').resource('pods').check('get').allowed()", "`authorizer` needs a request"),
        ("variables.old == null", "`oldObject` needs a request"),
        ("variables.loop", "names no earlier variable"),
        ("size(object.metadata.managedFields) > 0", "`managedFields`"),
        ("resource.Get('v1', 'configmaps', 'a', 'b') != null", "`resource.Get()` is not part"),
        ("params.data.a == 'b'", "no `paramKind`"),
        ("object.data ==", "syntax error"),
    ],
)
def test_a_validation_without_a_translation_is_listed_and_the_others_stay(expression, cause):
    result = imported(policy(expression, "false", variables=named(old="oldObject", loop="variables.loop")), binding())
    assert result.code == 3
    assert "validation 1 of ValidatingAdmissionPolicy p" in result.err
    assert cause in result.err
    assert cause in Path("imported.yaml").read_text()
    assert outcomes(thing("a")) == {("a", "p#validation", "drift")}


@pytest.mark.parametrize(
    ("documents", "cause"),
    [
        ([policy("false", matchConditions=named(who="request.userInfo.username != 'x'"))], "needs a request"),
        ([policy("false", rules=[rule(operations=["DELETE"])])], "the operation DELETE"),
        ([policy("false", rules=[rule("pods/exec")])], "the subresource `pods/exec`"),
        ([policy("false", rules=[rule("deployment", "apps")])], "no resource `deployment`"),
        ([policy("false", matchCondition=[])], "`matchCondition` of `spec` is not known"),
        ([policy("false"), binding(validationActions=["deny"])], "`validationActions`"),
        ([policy("false"), binding(matchResources={"objectSelector": {"app": "web"}})], "`objectSelector`"),
        ([policy("params.data.a == 'b'", **BY_CONFIG_MAP)], "no binding in these files"),
        ([policy("noSuchFunction(object)")], "noSuchFunction"),
        ([policy()], "no validations"),
        ([binding("other")], "its policy `other` is not in these files"),
        ([kyverno("false", evaluation={"mode": "JSON"})], "its mode is JSON"),
        ([kyverno("false", kind="NamespacedValidatingPolicy")], "names no namespace"),
        ([thing("e", "PolicyException", api="policies.kyverno.io/v1")], "PolicyException e"),
    ],
)
def test_a_policy_without_a_translation_is_listed(documents, cause):
    result = imported(*documents)
    assert (result.code, Path("imported.yaml").exists()) == (3, False)
    assert cause in result.err


def test_a_template_that_holds_a_policy_is_listed():
    Path("chart").mkdir()
    Path("chart/policy.yaml").write_text("{{- if .Values.on }}\nkind: ValidatingAdmissionPolicy\n{{- end }}\n")
    assert run("policy", "import", "chart").code == 3


def test_a_policy_without_a_binding_is_enforced_and_cited():
    assert "has no binding" in imported(policy({"expression": "false", "message": "Never"})).err
    [(_, _, finding)] = failures(report_on(thing("a")))
    assert (finding["code"], finding["message"]) == ("check-failed", "ValidatingAdmissionPolicy p: Never")


def test_each_binding_has_its_own_objects_and_actions():
    def on(tier, *actions):
        resources = {"objectSelector": {"matchLabels": {"tier": tier}}}
        return binding(name=tier, validationActions=list(actions), matchResources=resources)

    assert imported(policy("false"), on("db", "Audit", "Deny"), on("web", "Warn", "Audit")).code == 0
    report = report_on(thing("a", labels={"tier": "db"}), thing("b", labels={"tier": "web"}), thing("c"))
    assert [each[:2] for each in failures(report)] == [("a", "p/db#validation")]
    assert len(report["advisories"]) == 1
    assert "p/web" in report["advisories"][0]["check"]


def test_an_exclusion_of_updates_leaves_the_object_to_the_rule_for_creation():
    imported(policy("false", constraints={"excludeResourceRules": [rule(operations=["UPDATE"])]}))
    assert outcomes(thing("a")) == {("a", "p#validation", "drift")}


@pytest.mark.parametrize(("failure", "verdict"), [("Fail", "drift"), ("Ignore", "unknown")])
def test_an_absent_field_is_never_a_pass(failure, verdict):
    imported(policy("object.data.mode == 'safe'", failurePolicy=failure))
    assert outcomes(thing("a"), thing("b", data={"mode": "safe"})) == {("a", "p#validation", verdict)}


@pytest.mark.parametrize(
    "expression",
    [
        "object.data.key != 'aGk='",
        "variables.data.all(name, !variables.data[name].startsWith('x'))",
        "object.spec.missing || object.data.key == 'aGk='",
        "object.spec.missing || namespaceObject.metadata.name == 'shop'",
        "['a', 'b'].exists(each, each == 'a') && size(object.data.key) == 1",
    ],
)
def test_a_secret_or_missing_evidence_gives_unknown(expression):
    imported(policy(expression, rules=[rule("secrets")], variables=named(data="object.data")))
    assert outcomes(thing("a", "Secret", data={"key": "aGk="}), flags=()) == {("a", "p#validation", "unknown")}


def test_a_namespace_that_the_dump_lacks_gives_unknown():
    imported(policy("false", constraints={"namespaceSelector": {"matchLabels": {"tier": "prod"}}}))
    assert outcomes(thing("a"), flags=()) == {("a", "p#when", "unknown")}


def test_a_namespace_is_selected_by_its_own_labels():
    selector = {"namespaceSelector": {"matchLabels": {"tier": "prod"}}}
    imported(policy("request.namespace != 'a'", rules=[rule("namespaces")], constraints=selector))
    assert outcomes(thing("a", "Namespace", "", {"tier": "prod"})) == {("a", "p#validation", "drift")}
    assert outcomes(thing("a", "Namespace", "")) == set()


def test_missing_parameters_fail_only_where_the_evidence_shows_it():
    reference = {"name": "limits", "namespace": "home", "parameterNotFoundAction": "Deny"}
    imported(policy("params.data.a == 'b'", **BY_CONFIG_MAP), binding(paramRef=reference))
    assert outcomes(thing("a")) == {("a", "p#parameters", "drift")}
    assert {verdict for *_, verdict in outcomes(thing("a"), flags=())} == {"unknown"}


@pytest.mark.parametrize("namespace", ["shop", ""])
def test_parameters_of_a_custom_kind_are_found_in_either_scope(namespace):
    kind = {"apiVersion": "example.com/v1", "kind": "Limit"}
    reference = {"name": "limits", "parameterNotFoundAction": "Allow"}
    imported(policy("params.allowed", paramKind=kind), binding(paramRef=reference))
    limits = thing("limits", "Limit", namespace, api="example.com/v1", allowed=False)
    assert outcomes(thing("a"), others=[limits]) == {("a", "p#validation", "drift")}


@pytest.mark.parametrize(("kind", "key"), [("Secret", "limit"), ("ConfigMap", "password")])
def test_secret_parameters_are_not_copied(kind, key):
    made = policy("has(params.data)", paramKind={"apiVersion": "v1", "kind": kind})
    given = thing("limits", kind, data={key: "c2VzYW1lLTEyMw=="})
    result = imported(made, binding(paramRef={"name": "limits", "namespace": "shop"}), given)
    assert result.code == 0
    assert "c2VzYW1l" not in Path("imported.yaml").read_text() + result.err


def test_a_custom_kind_is_found_by_its_plural_and_judged_only_in_its_version():
    imported(policy("request.resource.resource != 'proxies'", rules=[rule("proxies", "example.com")]))
    objects = [("a", "Proxy", "v1"), ("b", "Proxy", "v2"), ("c", "ProxyClass", "v1")]
    found = outcomes(*(thing(name, kind, api=f"example.com/{version}") for name, kind, version in objects))
    assert found == {("a", "p#validation", "drift"), ("b", "p#version", "unknown")}


@pytest.mark.parametrize("is_imported", [True, False])
def test_a_definition_tells_an_irregular_plural(is_imported):
    spec = {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Mouse", "plural": "mice"}}
    crd = thing("mice.example.com", "CustomResourceDefinition", "", api="apiextensions.k8s.io/v1")
    crd["spec"] = spec | {"versions": [{"name": "v1"}]}
    imported(policy("false", rules=[rule("mice", "example.com")]), *[crd] * is_imported)
    found = outcomes(thing("a", "Mouse", api="example.com/v1"), others=[] if is_imported else [crd])
    assert found == {("a", "p#validation", "drift")}


def test_undeclared_objects_are_judged_but_not_old_revisions():
    def owned(name, kind, api, owner, **spec):
        made = thing(name, kind, labels={"app": "web"}, api=api, spec=spec)
        reference = {"apiVersion": "apps/v1", "kind": owner[0], "name": owner[1], "uid": owner[1], "controller": True}
        made["metadata"]["ownerReferences"] = [reference]
        return made

    imported(kyverno(PINNED))
    others = [
        owned("old", "ReplicaSet", "apps/v1", ("Deployment", "web"), replicas=0, **TEMPLATE),
        owned("new", "ReplicaSet", "apps/v1", ("Deployment", "web"), replicas=1, **TEMPLATE),
        owned("pod", "Pod", "v1", ("ReplicaSet", "new"), **POD),
    ]
    web = thing("web", "Deployment", api="apps/v1", spec=TEMPLATE)
    found = outcomes(web, others=others, flags=("--complete", "--selector", "app=web"))
    assert found == {(name, "p#validation", "drift") for name in ("web", "new", "pod")}


@pytest.mark.parametrize(
    ("spec", "failing"),
    [
        ({}, {"pod", "web", "nightly"}),
        ({"autogen": {"podControllers": {"controllers": ["cronjobs"]}}}, {"pod", "nightly"}),
        ({"autogen": {"podControllers": {"controllers": []}}}, {"pod"}),
        ({"constraints": {"excludeResourceRules": [rule("pods", resourceNames=["x"])]}}, {"pod"}),
        ({"validationActions": ["Audit"]}, set()),
        ({"kind": "NamespacedValidatingPolicy", "namespace": "other"}, set()),
    ],
)
def test_kyverno_judges_the_templates_of_pod_controllers(spec, failing):
    assert imported(kyverno(f"object.metadata.namespace != 'shop' || {PINNED}", **spec)).code == 0
    found = outcomes(
        thing("pod", "Pod", spec=POD),
        thing("web", "Deployment", api="apps/v1", spec=TEMPLATE),
        thing("nightly", "CronJob", api="batch/v1", spec={"schedule": "@daily", "jobTemplate": {"spec": TEMPLATE}}),
    )
    assert found == {(name, "p#validation", "drift") for name in failing}


@pytest.mark.parametrize(
    ("plural", "kind", "found"),
    [
        ("analyses", "Analysis", {("a", "p#kind", "unknown")}),
        ("people", "Person", {("a", "p#kind", "unknown")}),
        ("net-links", "NetLink", {("a", "p#validation", "drift")}),
        ("certificates", "CertificateRequest", set()),
    ],
)
def test_a_kind_that_may_have_an_irregular_plural_is_not_passed_over(plural, kind, found):
    assert imported(policy("false", rules=[rule(plural, "shop.example")]), binding()).code == 0
    assert outcomes(thing("a", kind, api="shop.example/v1")) == found


@pytest.mark.parametrize(
    ("api", "kind"),
    [
        ("admissionregistration.k8s.io/v1", "ValidatingAdmisionPolicy"),
        ("admission.k8s.io/v1", "ValidatingAdmissionPolicy"),
        ("kyverno.io/v1", "ValidatingPolicy"),
        ("constraints.gatekeeper.sh/v1beta1", "K8sRequiredLabels"),
    ],
)
def test_a_policy_that_is_not_read_is_listed(api, kind):
    result = imported(policy("false"), binding(), thing("other", kind, api=api))
    assert (result.code, f"{kind} " in result.err) == (3, True)


def test_a_check_keeps_its_name_when_the_validations_are_reordered():
    def names(*validations):
        imported(policy(*validations), binding())
        return [each["name"] for each in yaml.safe_load(Path("imported.yaml").read_text())["checks"]]

    assert names("true", "false") == names("false", "true")[::-1]
    assert len(set(names("true", "true", "false"))) == 3


@pytest.mark.parametrize(
    ("rules", "actions", "flags", "unknown"),
    [
        ([rule("pods")], ["Deny"], (), True),
        ([rule("pods")], ["Deny"], ("--selector", "app=web"), False),
        ([rule("pods")], ["Warn"], (), False),
        ([rule("pods"), rule("deployments", "apps")], ["Deny"], (), False),
        ([rule("services")], ["Deny"], (), False),
    ],
)
def test_a_policy_for_pods_alone_needs_a_scope(rules, actions, flags, unknown):
    imported(policy("true", rules=rules), binding(validationActions=actions))
    web = thing("web", "Deployment", labels={"app": "web"}, api="apps/v1", spec=TEMPLATE)
    found = report_on(web, flags=("--complete", *flags))["findings"]
    assert [(each["code"], each["verdict"]) for each in found] == [("not-observed", "unknown")] * unknown
