"""Objects that ran before the policies came: the imported Predicates must fail where the server now refuses a write."""

import re
import time
from urllib.error import HTTPError

import yaml

from support.admission import binding, failures, imported, named, policy, rule, thing, verified

ADMISSION = "/apis/admissionregistration.k8s.io/v1"
MARK = "admission-import"
OURS = {"namespaceSelector": {"matchExpressions": [{"key": MARK, "operator": "Exists"}]}}
STRICT, LAX, HOME = f"{MARK}-strict", f"{MARK}-lax", f"{MARK}-home"
SIZED = {"matchConditions": named(sized="has(object.data) && 'size' in object.data")}
BY_CONFIG_MAP = {"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}}
FITS = {"expression": "variables.room >= 0", "messageExpression": "'over ' + variables.limit"}
ROOM = named(limit="params.data.limit", room="int(variables.limit) - int(object.data.size)")

NAMESPACES = [
    thing(STRICT, "Namespace", "", {MARK: "strict"}),
    thing(LAX, "Namespace", "", {MARK: "lax"}),
    thing(HOME, "Namespace", ""),
]
PARAMETERS = [
    thing("wide", namespace=HOME, labels={"limits": "yes"}, data={"limit": "10"}),
    thing("narrow", namespace=HOME, labels={"limits": "yes"}, data={"limit": "3"}),
    thing("local", namespace=STRICT, data={"limit": "1"}),
]
OBJECTS = [
    thing(f"{name}-{namespace.removeprefix(MARK + '-')}", namespace=namespace, labels=labels, **body)
    for namespace in (STRICT, LAX)
    for name, labels, body in [
        ("bare", None, {}),
        ("small", {"tier": "web"}, {"data": {"size": "1", "address": "10.1.2.3"}}),
        ("medium", {"tier": "db"}, {"data": {"size": "5", "address": "8.8.8.8"}}),
        ("large", {"other": "x"}, {"data": {"size": "50"}}),
    ]
]


def pair(name, validation, bound=None, constraints=None, **spec):
    made = policy(validation, name=f"{MARK}-{name}", constraints=OURS | (constraints or {}), **spec)
    return [made, binding(f"{MARK}-{name}", **bound or {})]


def with_parameters(name, /, action="Deny", failure="Fail", **reference):
    bound = {"paramRef": reference | {"parameterNotFoundAction": action}}
    return pair(name, FITS, bound, variables=ROOM, failurePolicy=failure, **SIZED, **BY_CONFIG_MAP)


def selector(key, operator, *values):
    return {"matchExpressions": [{"key": key, "operator": operator, "values": list(values)}]}


POLICIES = [
    *pair("absent", "object.metadata.labels.tier == 'web'"),
    *pair("absent-below", "variables.tier != 'db'", variables=named(tier="object.metadata.labels.tier")),
    *pair("absent-condition", "true", matchConditions=named(tier="object.metadata.labels.tier == 'db'")),
    *pair("optional", "variables.tier.orValue('') != 'db'", variables=named(tier="object.metadata.?labels.?tier")),
    *pair("library", "cidr('10.0.0.0/8').containsIP(object.?data.?address.orValue('10.0.0.1'))"),
    *pair("shadow", "['db'].all(observed, object.metadata.?labels.?tier.orValue('') != observed)"),
    *pair("objects", "false", constraints={"objectSelector": selector("tier", "NotIn", "web")}),
    *pair("namespaces", "false", {"matchResources": {"namespaceSelector": {"matchLabels": {MARK: "strict"}}}}),
    *pair(
        "by-name",
        "false",
        {"matchResources": {"namespaceSelector": selector("kubernetes.io/metadata.name", "NotIn", LAX)}},
    ),
    *pair("excluded", "false", constraints={"excludeResourceRules": [rule(resourceNames=["bare-lax"])]}),
    *pair("narrowed", "false", {"matchResources": {"resourceRules": [rule(resourceNames=["small-lax"])]}}),
    *pair("scope", "false", rules=[rule(scope="Cluster"), rule(resourceNames=["large-lax"])]),
    *pair("namespace-object", f"namespaceObject.metadata.labels['{MARK}'] == 'lax'"),
    *pair("request", "request.name.startsWith('s') || request.namespace.endsWith('lax')"),
    *pair("request-kind", "request.kind.kind + request.resource.resource != 'ConfigMapconfigmaps' || has(object.data)"),
    *with_parameters("named", name="wide", namespace=HOME),
    *with_parameters("selected", selector={"matchLabels": {"limits": "yes"}}, namespace=HOME),
    *with_parameters("own-namespace", "Allow", name="local"),
    *with_parameters("ignored", failure="Ignore", name="local"),
]


def warnings(cluster, value):
    """Admission runs before the server finds that the object exists, so its warnings come with the conflict."""
    path = f"/api/v1/namespaces/{value['metadata']['namespace']}/configmaps"
    try:
        cluster.request(f"{path}?dryRun=All", value)
    except HTTPError as error:
        return error.headers.get_all("Warning") or []
    raise AssertionError("the object should exist already")


def objections(cluster):
    """The bindings only warn, so that one request has the answers of all policies."""
    return {
        (value["metadata"]["name"], found[1])
        for value in OBJECTS
        for warning in warnings(cluster, value)
        if (found := re.search(r"ValidatingAdmissionPolicy '(.*?)'", warning))
    }


def test_the_imported_policies_agree_with_the_server(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    warning = [each | {"spec": each["spec"] | {"validationActions": ["Warn"]}} for each in POLICIES[1::2]]
    # Once the policy that was created last is in force, all are.
    last = pair("last", "false")
    last[1]["spec"]["validationActions"] = ["Warn"]
    cluster.kubectl("create", "-f-", input=yaml.safe_dump_all([*NAMESPACES, *PARAMETERS, *OBJECTS]))
    installed = yaml.safe_dump_all([*POLICIES[::2], *warning, *last])
    cluster.kubectl("create", "-f-", input=installed)
    try:
        deadline = time.monotonic() + 60
        while not any(f"{MARK}-last" in each for each in warnings(cluster, OBJECTS[1])):
            assert time.monotonic() < deadline
            time.sleep(0.2)
        refused = {each for each in objections(cluster) if each[1] != f"{MARK}-last"}
    finally:
        cluster.kubectl("delete", "--wait=false", "-f-", input=installed)
    assert {name for _, name in refused} == {each["metadata"]["name"] for each in POLICIES}

    for given in ([], PARAMETERS):
        assert imported(*POLICIES, *given).code == 0
        found = list(failures(verified(OBJECTS, "--kubeconfig", cluster.kubeconfig, "--context", cluster.context)))
        assert {(name, check.partition("#")[0]) for name, check, _ in found} == refused
        assert {(finding["code"], finding["verdict"]) for *_, finding in found} == {("check-failed", "drift")}
        messages = {
            finding["message"] for name, check, finding in found if name == "medium-lax" and "selected" in check
        }
        assert messages == {f"ValidatingAdmissionPolicy {MARK}-selected: over 3"}
