"""A live read, and the role for it, take in what checks of the environment and of undeclared objects look up."""

import json
import secrets

from support.cli import run
from support.objects import policy, predicate


def test_the_read_and_the_role_follow_the_checks(cluster, tmp_path):
    name = f"checks-{secrets.token_hex(3)}"
    cluster.request("/api/v1/namespaces", {"metadata": {"name": name}})

    def make(kind, version, called, **fields):
        metadata = {"name": called, "namespace": name, "labels": {"app": name}}
        value = {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}
        cluster.kubectl("apply", "-f", "-", input=json.dumps(value))
        return value

    (tmp_path / "desired.json").write_text(json.dumps(make("ConfigMap", "v1", "declared")))
    make("ConfigMap", "v1", "stray")
    guarded = f"related('NetworkPolicy', '*').exists(each, each.metadata.namespace == '{name}')"
    covered = "size(selecting('PodDisruptionBudget', resource.namespace, resource.labels)) > 0"
    policies = [
        predicate(guarded) | {"scope": "environment"},
        policy(
            "Predicate", "shop/strays", undeclared=True, match={"name": "stray"}, checks=predicate(covered)["checks"]
        ),
        policy("IgnorePolicy", "shop/orphans", rules=[{"name": "all", "codes": ["orphan-live"], "reason": "Known"}]),
    ]
    (tmp_path / "policies.json").write_text("\n".join(map(json.dumps, policies)))
    environment = {
        "desired": {"paths": ["desired.json"]},
        "target": {"context": "lab", "kubeconfig": str(cluster.kubeconfig)},
        "scope": {"selector": f"app={name}", "kinds": ["ConfigMap"]},
        "policies": ["policies.json"],
    }
    project = tmp_path / "verifier.yaml"
    project.write_text(
        json.dumps({"apiVersion": "verifier/v1", "kind": "Project", "environments": {"lab": environment}})
    )

    def codes():
        report = run("verify", "lab", "--project", project, "--format", "json").json
        return [each["code"] for part in (report, *report["resources"]) for each in part["findings"]]

    role = run("observe", "lab", "--project", project, "--role").out
    assert "networkpolicies" in role and "poddisruptionbudgets" in role
    assert codes() == ["check-failed", "check-failed"]
    make("NetworkPolicy", "networking.k8s.io/v1", "deny", spec={"podSelector": {}})
    make("PodDisruptionBudget", "policy/v1", "all", spec={"selector": {}, "minAvailable": 1})
    assert codes() == []
