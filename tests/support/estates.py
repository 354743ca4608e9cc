"""A bootstrapped Flux repository in the working directory, and the dump of a cluster that has applied it."""

import base64
import subprocess

from support.gitops import READY, flux_labels, marked, resource
from support.repositories import URL, make_checkout, project, thing, write


def git(*arguments):
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit():
    git("add", "--all")
    git("commit", "--quiet", "--allow-empty", "--message=change")
    return git("rev-parse", "HEAD")


def secret(name, namespace="flux-system", **data):
    encoded = {key: base64.b64encode(value.encode()).decode() for key, value in data.items()}
    metadata = {"name": name, "namespace": namespace}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "type": "Opaque", "data": encoded}


def settings(name, namespace="shop", **data):
    return thing("ConfigMap", name, namespace, data=data or {"mode": "fast"})


def variables_from(name, kind="Secret"):
    return {"postBuild": {"substituteFrom": [{"kind": kind, "name": name}]}}


class Estate:
    def __init__(self, namespace="flux-system", **environment):
        make_checkout()
        write(".gitignore", "*.json\n*.key\nkubeconfig\n")
        project({"flux": {"path": "cluster"}}, **environment)
        self.namespace = namespace
        self.source = resource("GitRepository", "flux-system", namespace, interval="1m", url=URL)
        self.root = self.kustomization("flux-system", "./cluster")
        self.applications = []
        write("cluster/sync.yaml", self.source, self.root)

    def kustomization(self, name, path, **spec):
        own = {"interval": "1m", "prune": True, "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}
        return resource("Kustomization", name, self.namespace, path=path, **own | spec)

    def add(self, name, *objects, **spec):
        """An application below the root, with a folder of its own."""
        application = self.kustomization(name, f"./apps/{name}", **spec)
        write(f"cluster/{name}.yaml", application)
        if objects:
            write(f"apps/{name}/objects.yaml", *objects)
        self.applications.append(application)
        return application

    def frame(self, **status):
        """The live source and applications."""
        return applied(self.root, self.source, self.root, *self.applications, **status)


def applied(owner, *objects, **status):
    """The objects as a dump has them after this Kustomization applied them."""
    ready = {"observedGeneration": 1, "conditions": [READY | {"observedGeneration": 1}]} | status
    return [marked(each, flux_labels(owner)) | ({"status": ready} if "spec" in each else {}) for each in objects]


def findings(report):
    """The codes by the name of the resource. Those of the run are under None."""
    found = {
        each["name"]: [one["code"] for one in each["findings"]] for each in report["resources"] if each["findings"]
    }
    found[None] = [each["code"] for each in report["findings"]]
    return {name: codes for name, codes in found.items() if codes}


def cited(report, name):
    return next(each for each in report["resources"] if each["name"] == name)["evidence"][0]
