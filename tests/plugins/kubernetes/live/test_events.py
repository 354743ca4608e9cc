"""A live run reads Events for what is not ready, and says which right it lacked."""

import json
import secrets

import pytest

from support.cli import run
from verifier_kubernetes.live.client import Client


@pytest.fixture
def lab(cluster, tmp_path):
    """A StatefulSet whose Pods a quota refuses, which only an Event tells."""
    name = f"events-{secrets.token_hex(3)}"
    template = {"metadata": {"labels": {"app": "db"}}, "spec": {"containers": [{"name": "a", "image": "a:1"}]}}
    spec = {"replicas": 0, "selector": {"matchLabels": {"app": "db"}}, "template": template}
    value = {"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "db", "namespace": name}}
    file = tmp_path / "db.json"

    def deploy(replicas):
        file.write_text(json.dumps(value | {"spec": spec | {"replicas": replicas}}))
        cluster.kubectl("apply", "-f", str(file))

    def ask(*command, kubeconfig=cluster.kubeconfig):
        return run(*command, "--desired", file, "--context", "lab", "--kubeconfig", kubeconfig)

    cluster.request("/api/v1/namespaces", {"metadata": {"name": name}})
    cluster.kubectl("create", "quota", "none", "--hard=pods=0", "-n", name)
    cluster.kubectl("wait", "--for=jsonpath={.status.used.pods}=0", "quota/none", "-n", name)
    return name, deploy, ask


def test_events_are_read_only_when_something_is_not_ready(lab, cluster, monkeypatch, tmp_path):
    name, deploy, ask = lab
    listed, real = [], Client.list
    monkeypatch.setattr(Client, "list", lambda self, path, *more: listed.append(path) or real(self, path, *more))
    deploy(0)
    assert ask("verify", "--wait", "30s").code == 0
    assert not [path for path in listed if path.endswith("/events")]
    deploy(1)
    assert any("exceeded quota" in ask("verify", "--wait", "1s").out for _ in range(30))
    assert ask("observe", "-o", tmp_path / "snapshot.json").code == 0
    again = run("verify", "--desired", tmp_path / "db.json", "--observed", tmp_path / "snapshot.json")
    assert "cause     FailedCreate: Pods cannot be created" in again.out
    scan = run("scan", "--context", "lab", "--kubeconfig", cluster.kubeconfig, "--namespace", name)
    assert "FailedCreate: Pods cannot be created" in scan.out


def test_many_namespaces_take_one_list_unless_that_is_forbidden(lab, cluster, monkeypatch):
    name, deploy, ask = lab
    listed, real = [], Client.list
    monkeypatch.setattr(Client, "list", lambda self, path, *more: listed.append(path) or real(self, path, *more))
    monkeypatch.setattr("verifier_kubernetes.live.events._MOST_NAMESPACES", 0)
    deploy(1)
    assert any("exceeded quota" in ask("verify", "--wait", "1s").out for _ in range(30))
    assert {path for path in listed if path.endswith("/events")} == {"/api/v1/events"}
    cluster.kubectl("create", "role", "some", "--verb=get,list", "--resource=statefulsets,hpa,events", "-n", name)
    cluster.kubectl("create", "rolebinding", "some", "--role=some", f"--user={name}", "-n", name)
    assert "exceeded quota" in ask("verify", kubeconfig=cluster.kubeconfig_for(name)).out


def test_it_names_the_right_that_would_give_the_cause(lab, cluster):
    name, deploy, ask = lab
    deploy(1)
    cluster.kubectl("create", "role", "some", "--verb=get,list", "--resource=statefulsets,hpa", "-n", name)
    cluster.kubectl("create", "rolebinding", "some", "--role=some", f"--user={name}", "-n", name)
    result = ask("verify", kubeconfig=cluster.kubeconfig_for(name))
    assert result.out.startswith("PENDING")
    for kind in ("Pods", "Events"):
        grant = f'Grant {{apiGroups: [""], resources: [{kind.lower()}], verbs: [list]}} in a Role in {name}.'
        assert f"not known, since the {kind} could not be read. {grant}" in result.out
    assert "events" in ask("observe", "--role").out
