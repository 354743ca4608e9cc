"""Play Flux's and Argo CD's controllers against a real API server, which cannot run them here.

The CRDs keep any field and have a status. A test states what the controller would apply, and `Controllers` applies it
under the controller's name, with its marks, and writes the status.
"""

import copy
import json

KINDS = {
    "Kustomization": ("kustomize.toolkit.fluxcd.io/v1", "kustomizations"),
    "HelmRelease": ("helm.toolkit.fluxcd.io/v2", "helmreleases"),
    "GitRepository": ("source.toolkit.fluxcd.io/v1", "gitrepositories"),
    "HelmRepository": ("source.toolkit.fluxcd.io/v1", "helmrepositories"),
    "OCIRepository": ("source.toolkit.fluxcd.io/v1", "ocirepositories"),
    "HelmChart": ("source.toolkit.fluxcd.io/v1", "helmcharts"),
    "Application": ("argoproj.io/v1alpha1", "applications"),
    "ApplicationSet": ("argoproj.io/v1alpha1", "applicationsets"),
}
READY = {"type": "Ready", "status": "True", "reason": "Succeeded", "lastTransitionTime": "2020-01-01T00:00:00Z"}


def resource(kind, name, namespace, **spec):
    return {
        "apiVersion": KINDS[kind][0],
        "kind": kind,
        "metadata": {"name": name, "namespace": namespace},
        "spec": spec,
    }


def crd(kind):
    api_version, plural = KINDS[kind]
    group, version = api_version.split("/")
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    served = {"name": version, "served": True, "storage": True, "schema": schema}
    # Argo CD's Application has no status subresource.
    served |= {} if kind == "Application" else {"subresources": {"status": {}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [served],
        },
    }


def marked(value, labels=None, annotations=None):
    value = copy.deepcopy(value)
    for part, marks in (("labels", labels), ("annotations", annotations)):
        if marks:
            value["metadata"][part] = value["metadata"].get(part, {}) | marks
    return value


def flux_labels(owner):
    """The labels that a Kustomization or a HelmRelease puts on its objects."""
    return {f"{_group(owner)}/{key}": owner["metadata"][key] for key in ("name", "namespace")}


def inventory(objects):
    def entry(value):
        metadata = value["metadata"]
        parts = (metadata.get("namespace", ""), metadata["name"].replace(":", "__"), _group(value), value["kind"])
        return {"id": "_".join(parts), "v": value["apiVersion"].rpartition("/")[2]}

    return {"entries": [entry(value) for value in objects]}


def tracked(value, application):
    """The object with Argo CD's tracking annotation."""
    metadata = value["metadata"]
    namespace = metadata.get("namespace") or application["spec"]["destination"].get("namespace", "")
    id = f"{application['metadata']['name']}:{_group(value)}/{value['kind']}:{namespace}/{metadata['name']}"
    return marked(value, annotations={"argocd.argoproj.io/tracking-id": id})


class Controllers:
    """Creating it installs the CRDs in the `cluster` fixture, once."""

    def __init__(self, cluster):
        self.cluster = cluster
        if not getattr(cluster, "has_gitops_kinds", False):
            self.apply([crd(kind) for kind in KINDS], "installer")
            names = [f"crd/{crd(kind)['metadata']['name']}" for kind in KINDS]
            cluster.kubectl("wait", "--for=condition=Established", *names)
            cluster.has_gitops_kinds = True

    def apply(self, objects, manager):
        """Server-side apply. The status of a custom resource goes through `set_status`."""
        listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": list(objects)})
        flags = ("--server-side", "--force-conflicts", "--validate=false", f"--field-manager={manager}")
        self.cluster.kubectl("apply", *flags, "-f", "-", input=listed)

    def set_status(self, value, **status):
        """Merge these fields into the live status. A Flux object also becomes ready at its present generation."""
        api_version, plural = KINDS[value["kind"]]
        name, namespace = value["metadata"]["name"], value["metadata"]["namespace"]
        flags = [] if value["kind"] == "Application" else ["--subresource=status"]
        if "fluxcd" in api_version:
            live = self.cluster.request(f"/apis/{api_version}/namespaces/{namespace}/{plural}/{name}")
            seen = {"observedGeneration": live["metadata"]["generation"]}
            status = seen | {"conditions": [READY | seen | {"message": "Played by a test"}]} | status
        flags += [f"--namespace={namespace}", "--type=merge", "--field-manager=controller"]
        self.cluster.kubectl("patch", f"{plural}.{_group(value)}", name, *flags, "-p", json.dumps({"status": status}))

    def reconcile(self, kustomization, objects, commit):
        """What kustomize-controller does for a Kustomization that exists, or that is among the objects."""
        self.apply([marked(value, flux_labels(kustomization)) for value in objects], "kustomize-controller")
        self.set_status(kustomization, lastAppliedRevision=f"main@sha1:{commit}", inventory=inventory(objects))

    def sync(self, application, objects, commit, *, by_label=False):
        """What Argo CD does for an Application that exists, or that is among the objects."""
        label = {"app.kubernetes.io/instance": application["metadata"]["name"]}
        self.apply(
            [marked(each, label) if by_label else tracked(each, application) for each in objects], "argocd-controller"
        )
        self.set_status(application, sync={"status": "Synced", "revision": commit}, health={"status": "Healthy"})


def _group(value):
    return value["apiVersion"].rpartition("/")[0]
