"""A sign that only the cluster shows still brings a platform's policy, and what that looks up is read."""

import json
import secrets

from support.cli import run
from verifier_kubernetes.domain import Kubernetes

POLICY = """
apiVersion: verifier/v1
kind: IgnorePolicy
metadata: {name: acme, version: 1.0.0}
rules:
  - name: zone
    paths: ["$.metadata.labels['acme.example/zone']"]
    when: size(related('PodTemplate', resource.namespace)) == 0
    reason: The platform labels what it places
"""


def test_an_observed_sign_widens_the_read_and_the_role(cluster, tmp_path, monkeypatch):
    (tmp_path / "platforms").mkdir()
    (tmp_path / "platforms/acme.yaml").write_text(POLICY)
    (tmp_path / "platforms/signs.yaml").write_text(
        "{apiVersion: verifier/v1, kind: Signs, signs: {acme: [acme.example]}}"
    )
    folders = [*Kubernetes().policy_folders(), tmp_path]
    monkeypatch.setattr(Kubernetes, "policy_folders", lambda self: folders)
    name, file = f"signs-{secrets.token_hex(3)}", tmp_path / "desired.json"
    file.write_text(json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "namespace": name}}))
    cluster.request("/api/v1/namespaces", {"metadata": {"name": name}})
    cluster.kubectl("apply", "-f", str(file))
    flags = ("--desired", file, "--context", "lab", "--kubeconfig", cluster.kubeconfig)
    assert "podtemplates" not in run("observe", "--role", *flags).out
    cluster.kubectl("label", "configmap/a", "acme.example/zone=north", "-n", name)
    assert "podtemplates" in run("observe", "--role", *flags).out
    [resource] = run("verify", *flags, "--format", "json").json["resources"]
    assert resource["verdict"] == "converged" and "acme@1.0.0#zone" in {each["rule"] for each in resource["excused"]}
