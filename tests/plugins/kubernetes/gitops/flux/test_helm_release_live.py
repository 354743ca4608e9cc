"""The real Helm installs a HelmRelease's chart on a real API server, as Flux's controller would."""

import base64
import json
import os
import secrets
import subprocess

import pytest

from support.chart_servers import write_chart, write_files
from support.cli import run
from support.gitops import Controllers, flux_labels, marked, resource
from support.programs import require

URL = "https://git.example/fleet"
WORD, OTHER_WORD = "otter", "badger"
TEMPLATE = """\
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData: {password: {{ randAlphaNum 20 }} }
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {colour: {{ .Values.colour }}, greeting: hello {{ upper .Values.word }}, revision: "{{ .Release.Revision }}"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: hook, annotations: {helm.sh/hook: pre-install}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: gone, annotations: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded}}
"""
PATCH = {"target": {"kind": "ConfigMap"}, "patch": '[{"op": "add", "path": "/immutable", "value": false}]'}


class Site:
    """The HelmRelease and Helm's records are in one namespace, and the release's objects in another."""

    def __init__(self, plane, folder):
        self.plane, self.folder, self.controllers = plane, folder, Controllers(plane)
        self.home, self.target = (f"{each}-{secrets.token_hex(4)}" for each in ("home", "target"))
        self.name = f"{self.target}-web"
        plane.request("/api/v1/namespaces", {"metadata": {"name": self.home}})
        source = resource("GitRepository", "fleet", self.home, url=URL)
        self.release = resource(
            "HelmRelease",
            "web",
            self.home,
            chart={"spec": {"chart": "app", "sourceRef": {"kind": "GitRepository", "name": "fleet"}}},
            targetNamespace=self.target,
            install={"createNamespace": True},
            postRenderers=[{"kustomize": {"patches": [PATCH]}}],
            values={"colour": "green"},
            valuesFrom=[{"kind": "Secret", "name": "word", "valuesKey": "word", "targetPath": "word"}],
        )
        environment = {
            "desired": {"flux": {"path": "cluster", "repositories": {URL: "."}}},
            "target": {"kubeconfig": str(plane.kubeconfig), "context": plane.context},
            "scope": {"kinds": ["ConfigMap", "Secret", "Job"]},
        }
        project = {"apiVersion": "verifier/v1", "kind": "Project", "environments": {"e": environment}}
        write_files(folder, {"verifier.yaml": project, "cluster/all.yaml": [source, self.release]})
        write_chart(folder / "app", files={"templates/app.yaml": TEMPLATE})
        self.set_word(WORD)
        self.controllers.apply([source, self.release], "kustomize-controller")
        self.install()
        self.controllers.set_status(source)
        self.controllers.set_status(self.release)

    def set_word(self, word):
        metadata = {"name": "word", "namespace": self.home}
        self.controllers.apply(
            [{"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"word": word}}], "vault"
        )

    def install(self):
        """Kustomize adds the labels and applies the patch inside Helm, so that the record has them too."""
        labels = [{"pairs": flux_labels(self.release)}]
        command = {"command": "sh", "args": ["-c", "cd plugins && cat > all.yaml && kustomize build"]}
        plugin = {"apiVersion": "v1", "type": "postrenderer/v1", "name": "flux", "version": "1.0.0"}
        plugin |= {"runtime": "subprocess", "runtimeConfig": {"platformCommand": [command]}}
        kustomization = {"resources": ["all.yaml"], "labels": labels, "patches": [PATCH]}
        write_files(self.folder / "plugins", {"flux/plugin.yaml": plugin, "kustomization.yaml": kustomization})
        argv = [f"--kubeconfig={self.plane.kubeconfig}", "-n", self.target, "install", self.name, "app"]
        argv += ["--create-namespace", "--post-renderer=flux", f"--set=colour=green,word={WORD}"]
        subprocess.run(["helm", *argv], env=os.environ | {"HELM_PLUGINS": str(self.folder / "plugins")}, check=True)
        self.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "hook", "namespace": self.target}})
        name = f"sh.helm.release.v1.{self.name}.v1"
        record = json.loads(self.kubectl("get", "secret", name, "-o", "json"))
        record["metadata"] = {"name": name, "labels": record["metadata"]["labels"]}
        self.plane.request(f"/api/v1/namespaces/{self.home}/secrets", record)
        self.kubectl("delete", "secret", name)

    def create(self, value):
        self.controllers.apply([marked(value, flux_labels(self.release))], "helm-controller")

    def kubectl(self, *words):
        return self.plane.kubectl("-n", self.target, *words)

    def faults(self, *flags):
        result = run("verify", "e", "--format", "json", *flags)
        assert_no_secret(result.out + result.err)
        found = [(each["name"], one) for each in result.json["resources"] for one in each["findings"]]
        found += [("", one) for one in result.json["findings"]]
        return {f"{name} {one['code']} {one.get('path') or ''}".strip() for name, one in found}


def assert_no_secret(shown):
    for word in (WORD, OTHER_WORD):
        assert word not in shown.lower()
        assert base64.b64encode(word.encode()).decode() not in shown


@pytest.fixture
def site(cluster, tmp_path, monkeypatch):
    require("helm", "kustomize")
    monkeypatch.chdir(tmp_path)
    return Site(cluster, tmp_path)


def test_a_release_is_converged_until_its_objects_are_edited(site):
    pod = {"restartPolicy": "Never", "containers": [{"name": "a", "image": "a"}]}
    metadata = {"name": "migrate", "namespace": site.target, "annotations": {"helm.sh/hook": "pre-upgrade"}}
    spec = {"suspend": True, "template": {"spec": pod}}
    site.create({"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": spec})
    assert site.faults() == set()
    assert run("observe", "e", "-o", "snapshot.json").code == 0
    assert_no_secret((site.folder / "snapshot.json").read_text())
    assert site.faults("--observed", "snapshot.json") == set()

    site.kubectl("patch", "cm/settings", "-p", json.dumps({"data": {"colour": "red"}}))
    site.kubectl("patch", "secret/login", "-p", json.dumps({"stringData": {"password": "by hand"}}))
    site.create({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "stray", "namespace": site.target}})
    site.set_word(OTHER_WORD)
    changed = {"settings changed $.data.colour", "settings changed $.data.greeting", "login changed $.data.password"}
    assert site.faults() == {*changed, "stray orphan-live"}
