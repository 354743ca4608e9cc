"""What Kyverno's ValidatingPolicy has beyond a ValidatingAdmissionPolicy and its binding."""

from __future__ import annotations

from verifier_kubernetes.imports.admission.terms import known_keys, listed, strings
from verifier_kubernetes.imports.draft import Untranslatable
from verifier_kubernetes.nodes import Node, child

KEYS = ("validationActions", "autogen", "evaluation", "webhookConfiguration")
_CONTROLLERS = {
    "daemonsets": "apps",
    "deployments": "apps",
    "replicasets": "apps",
    "statefulsets": "apps",
    "jobs": "batch",
    "cronjobs": "batch",
}


def refuse_other_payloads(spec: Node) -> None:
    if (mode := child(spec, "evaluation").get("mode")) not in (None, "Kubernetes"):
        raise Untranslatable(f"its mode is {mode}, so it is not about objects in a cluster")


def controller_rules(spec: Node) -> list[Node]:
    """The rules that Kyverno adds for Pod controllers. It adds them only to a policy that is about all Pods alone."""
    constraints = child(spec, "matchConstraints")
    rules = [child(each) for each in listed(constraints, "resourceRules")]
    if len(rules) != 1 or any(child(constraints, "objectSelector").values()) or constraints.get("excludeResourceRules"):
        return []
    named = [rules[0].get(key) for key in ("apiGroups", "apiVersions", "resources")]
    if named != [[""], ["v1"], ["pods"]] or rules[0].get("resourceNames"):
        return []
    chosen = known_keys(child(spec, "autogen").get("podControllers"), "podControllers", ["controllers"])
    names = strings(chosen, "controllers") if chosen else _CONTROLLERS
    return [
        rules[0] | {"apiGroups": [group], "resources": [name]} for name, group in _CONTROLLERS.items() if name in names
    ]
