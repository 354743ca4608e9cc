"""Argo CD's objects, and a repository that holds them."""

import subprocess

import yaml

from support.programs import require
from verifier.run.options import Options, request_for
from verifier.run.run import offline_run

URL = "https://git.example/shop/deploy.git"
HERE = {"server": "https://kubernetes.default.svc", "namespace": "shop"}
TRACKING = "argocd.argoproj.io/tracking-id"


def settings(name, annotations=None, **data):
    metadata = {"name": name} | ({"annotations": annotations} if annotations else {})
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}


def application(name="web", source=None, namespace="argocd", **spec):
    spec = {"project": "default", "destination": HERE} | spec
    if "sources" not in spec:
        spec["source"] = {"repoURL": URL, "path": name, "targetRevision": "HEAD"} | (source or {})
    metadata = {"name": name, "namespace": namespace}
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": metadata, "spec": spec}


def application_set(generators, name, labels=None, path="web", **spec):
    inner = application(source={"path": path})["spec"]
    template = {"metadata": {"name": name, "labels": labels or {}}, "spec": inner}
    spec = {"generators": generators, "template": template} | spec
    return application("all") | {"kind": "ApplicationSet", "spec": spec}


class Repository:
    """A checkout of `URL`, with a project whose source is its folder `argocd`."""

    def __init__(self, folder):
        require("git")
        self.folder = folder
        for arguments in (["init", "--quiet"], ["remote", "add", "origin", URL]):
            self.git(*arguments)
        self.configure()

    def git(self, *arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
        return subprocess.run(command, cwd=self.folder, check=True, capture_output=True, text=True).stdout.strip()

    def configure(self, source=None, **environment):
        environment = {"desired": {"argocd": {"path": "argocd"} | (source or {})}} | environment
        self.write(
            "verifier.yaml", {"apiVersion": "verifier/v1", "kind": "Project", "environments": {"prod": environment}}
        )

    def write(self, path, *documents):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(documents[0] if isinstance(documents[0], str) else yaml.safe_dump_all(documents))

    def declare(self, *roots):
        """Each declared object by its name, and each failure by its application's name."""
        if roots:
            self.write("argocd/applications.yaml", *roots)
        declaration = offline_run(request_for(Options(environment="prod"), needs_observed=False)).declaration
        self.entries = {f"{entry.id.kind}/{entry.id.name}": entry for entry in declaration.entries}
        self.failures = {
            each["id"][3]: str(each["failure"]) for each in declaration.details["applications"] if "failure" in each
        }
        return self

    def of_kind(self, kind):
        assert not self.failures
        return {entry.id.name: entry.value for entry in self.entries.values() if entry.id.kind == kind}
