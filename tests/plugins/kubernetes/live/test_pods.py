"""What a live run makes of a workload's Pods, against a real API server and its controllers."""

import json
import secrets
import time

import pytest
import yaml

from support.cli import run
from verifier_kubernetes.live.client import ApiError, Client


class Till:
    """A Deployment whose Pod is marked ready."""

    def __init__(self, plane, folder):
        self.plane, self.name, self.file = plane, f"pods-{secrets.token_hex(3)}", folder / "desired.json"
        template = {"metadata": {"labels": {"app": "till"}}, "spec": {"containers": [{"name": "a", "image": "a:1"}]}}
        spec = {"selector": {"matchLabels": {"app": "till"}}, "template": template}
        metadata = {"name": "till", "namespace": self.name}
        self.file.write_text(
            json.dumps({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec})
        )
        plane.request("/api/v1/namespaces", {"metadata": {"name": self.name}})
        self.kubectl("apply", "-f", str(self.file))
        self.kubectl("wait", "--for=jsonpath={.status.replicas}=1", "deployment/till", "--timeout=60s")
        self.pod = plane.request(f"/api/v1/namespaces/{self.name}/pods")["items"][0]["metadata"]["name"]
        ready = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}
        self.kubectl("patch", "pod", self.pod, "--subresource=status", "-p", json.dumps(ready))
        self.kubectl("rollout", "status", "deployment/till", "--timeout=60s")

    def kubectl(self, *arguments):
        return self.plane.kubectl(*arguments, "-n", self.name)

    def ask(self, *command, kubeconfig=None):
        target = ("--context", "lab", "--kubeconfig", kubeconfig or self.plane.kubeconfig)
        return run(*command, "--desired", self.file, *target)


@pytest.fixture(scope="module")
def till(cluster, tmp_path_factory):
    till = Till(cluster, tmp_path_factory.mktemp("till"))
    assert till.ask("verify").code == 0
    till.kubectl("set", "image", f"pod/{till.pod}", "a=b:2")
    return till


def test_a_swapped_image_is_drift_of_the_workload(till):
    [finding] = till.ask("verify", "--format", "json").json["resources"][0]["findings"]
    assert (finding["code"], finding["desired"], finding["observed"]) == ("changed", "a:1", "b:2")
    assert till.pod in finding["message"]


def test_only_the_pods_of_declared_workloads_are_kept(till, tmp_path):
    till.kubectl("run", "bystander", "--image=c:3")
    assert till.ask("observe", "--output", tmp_path / "snapshot.json").code == 0
    stored = (tmp_path / "snapshot.json").read_text()
    assert till.pod in stored and "bystander" not in stored


def test_the_role_grants_pods(till):
    rules = [rule for role in yaml.safe_load_all(till.ask("observe", "--role").out) for rule in role.get("rules", ())]
    assert any("pods" in rule["resources"] and "list" in rule["verbs"] for rule in rules)


def test_without_the_right_the_verdict_stands_and_the_report_says_so(till):
    till.kubectl("create", "role", "reader", "--verb=get,list", "--resource=deployments")
    till.kubectl("create", "rolebinding", "reader", "--role=reader", f"--user={till.name}")
    kubeconfig = till.plane.kubeconfig_for(till.name)
    for _ in range(100):
        if (result := till.ask("verify", kubeconfig=kubeconfig)).code == 0:
            break
        time.sleep(0.1)
    assert result.code == 0 and f"Not checked in Deployment.apps/{till.name}/till" in result.out


def test_any_other_failure_to_read_pods_is_unknown(till, monkeypatch):
    listed = Client.list

    def failing(self, path, *arguments):
        if path.endswith("/pods"):
            raise ApiError(500, "it broke")
        return listed(self, path, *arguments)

    monkeypatch.setattr(Client, "list", failing)
    assert till.ask("verify", "--format", "json").json["verdict"] == "unknown"
