"""A Flux repository in the working directory, and a dump of what its controllers would have made."""

import subprocess
from pathlib import Path

import yaml

import verifier
from support.gitops import READY, resource
from support.objects import served
from support.programs import require

URL = "https://git.example/shop/fleet"
SOURCE = resource("GitRepository", "flux-system", "flux-system", url=URL, interval="1m")


def kustomization(name="apps", namespace="flux-system", **spec):
    usual = {"path": "./apps", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}, "prune": True}
    return resource("Kustomization", name, namespace, **usual | spec)


def settings(name="web", namespace="shop", kind="ConfigMap", metadata=None, **data):
    named = {"name": name} | ({"namespace": namespace} if namespace else {}) | (metadata or {})
    return {"apiVersion": "v1", "kind": kind, "metadata": named, "data": data}


def write(files):
    """Each content is a text, an object, or a list of objects."""
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        documents = content if isinstance(content, list) else [content]
        Path(name).write_text(content if isinstance(content, str) else yaml.safe_dump_all(documents))


def create(files, repositories=None, **environment):
    """The root is the folder `cluster`."""
    require("git", "kustomize")
    for command in (["init", "--quiet"], ["config", "remote.origin.url", URL]):
        subprocess.run(["git", *command], check=True)
    desired = {"flux": {"path": "cluster", "repositories": repositories or {}}}
    environments = {"prod": {"desired": desired, **environment}}
    write(files | {"verifier.yaml": {"apiVersion": "verifier/v1", "kind": "Project", "environments": environments}})


def findings(*applied):
    """Verify against a cluster that holds just these objects. Gives each finding as (resource's name, code, path)."""
    report = verified(*applied)
    found = [("", each.code, each.message) for each in report.findings]
    return found + [(one.name, each.code, each.path) for one in report.resources for each in one.findings]


def verified(*applied):
    live = [served(each) for each in applied]
    for each in live:
        if "." in each["apiVersion"]:
            each["status"] = {"conditions": [READY]} | each.get("status", {})
    return verifier.verify("prod", observed=live, complete=True)


def failure(*applied):
    """The message of the one finding, which must be unknown."""
    report = verified(*applied)
    (finding,) = [*report.findings, *(each for one in report.resources for each in one.findings)]
    assert report.verdict.value == "unknown", finding
    return finding.message
