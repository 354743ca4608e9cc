"""The opt-in `kubernetes/stale-config` predicate, through a live read. The test plays the kubelet."""

import json
import secrets
import time
from datetime import datetime, timedelta

import verifier

PREDICATE = "kubernetes/stale-config"
LABELS = {"app": "web"}
CONTAINER = {"name": "web", "image": "web:1", "envFrom": [{"configMapRef": {"name": "settings"}}]}
DEPLOYMENT = {
    "apiVersion": "apps/v1",
    "kind": "Deployment",
    "metadata": {"name": "web"},
    "spec": {
        "selector": {"matchLabels": LABELS},
        "template": {"metadata": {"labels": LABELS}, "spec": {"containers": [CONTAINER]}},
    },
}


def eventually(read):
    deadline = time.monotonic() + 60
    while not (value := read()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return value


def test_a_container_older_than_its_config_map_is_pending_until_it_restarts(cluster, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    namespace = f"stale-{secrets.token_hex(3)}"
    core, apps = f"/api/v1/namespaces/{namespace}", f"/apis/apps/v1/namespaces/{namespace}"
    cluster.request("/api/v1/namespaces", {"metadata": {"name": namespace}})
    settings = cluster.request(f"{core}/configmaps", {"metadata": {"name": "settings"}, "data": {"MODE": "new"}})
    written = datetime.fromisoformat(settings["metadata"]["managedFields"][0]["time"])
    cluster.request(f"{apps}/deployments", DEPLOYMENT)
    pod = eventually(lambda: cluster.request(f"{core}/pods")["items"])[0]["metadata"]["name"]

    def start_container(at):
        state = {"running": {"startedAt": at.strftime("%Y-%m-%dT%H:%M:%SZ")}}
        container = {"name": "web", "image": "web:1", "imageID": "", "ready": True, "restartCount": 0, "state": state}
        ready = {"type": "Ready", "status": "True"}
        patch = json.dumps({"status": {"phase": "Running", "conditions": [ready], "containerStatuses": [container]}})
        cluster.kubectl("patch", "pod", pod, "-n", namespace, "--subresource=status", "--type=merge", "-p", patch)
        eventually(lambda: cluster.request(f"{apps}/deployments/web")["status"].get("availableReplicas"))

    def verify(*enable):
        """Only the Deployment is declared, so the observer must fetch the Pods and the ConfigMap unasked."""
        target = {"kubeconfig": cluster.kubeconfig, "context": cluster.context, "namespace": namespace}
        return verifier.verify(desired=DEPLOYMENT, enable=enable, **target)

    start_container(written - timedelta(hours=1))
    assert verify().verdict == "converged"
    stale = verify(PREDICATE)
    assert [finding.code for finding in stale.resources[0].findings] == ["restart-pending"]
    assert "ConfigMap settings, read by web" in stale.resources[0].findings[0].message
    assert stale.verdict == "pending"

    start_container(written + timedelta(seconds=1))
    assert verify(PREDICATE).verdict == "converged"
