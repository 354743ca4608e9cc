"""Small repositories in the working directory, and dumps of what they deploy."""

import json
import subprocess
from pathlib import Path

import yaml

from support.cli import run

URL = "https://git.example/shop.git"
VERSIONS = {
    "ConfigMap": "v1",
    "GitRepository": "source.toolkit.fluxcd.io/v1",
    "Kustomization": "kustomize.toolkit.fluxcd.io/v1",
    "HelmRelease": "helm.toolkit.fluxcd.io/v2",
    "Application": "argoproj.io/v1alpha1",
    "ApplicationSet": "argoproj.io/v1alpha1",
    "Widget": "a.example/v1",
}


def thing(kind, name, namespace=None, **body):
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": VERSIONS[kind], "kind": kind, "metadata": metadata, **body}


def write(path, *objects):
    """Gives the path. A text is written as it is."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    texts = (each if isinstance(each, str) else yaml.safe_dump(each, sort_keys=False) for each in objects)
    Path(path).write_text("---\n".join(texts))
    return path


def make_checkout():
    for command in (["init", "--quiet"], ["remote", "add", "origin", URL]):
        subprocess.run(["git", *command], check=True)


def project(desired, **keys):
    environment = {"desired": desired, "observed": {"file": "dump.json", "complete": True}, **keys}
    write("verifier.yaml", {"apiVersion": "verifier/v1", "kind": "Project", "environments": {"test": environment}})


def dump(*objects):
    stamps = {"uid": "u", "resourceVersion": "1", "generation": 1}
    items = [each | {"metadata": each["metadata"] | stamps} for each in objects]
    write("dump.json", json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))


def verified(*flags):
    return run("verify", "test", "--format", "json", *flags).json
