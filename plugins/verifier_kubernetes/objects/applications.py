"""The kinds by which Flux and Argo CD deploy objects, and the marks that they leave on those."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from verifier.plugin import Entry, ResourceId
from verifier_kubernetes.nodes import Node, child, labels_of, sequence, text

KUSTOMIZATION = ("kustomize.toolkit.fluxcd.io", "Kustomization")
HELM_RELEASE = ("helm.toolkit.fluxcd.io", "HelmRelease")
APPLICATION = ("argoproj.io", "Application")
APPLICATION_SET = ("argoproj.io", "ApplicationSet")

APPLICATIONS = "applications"
"""In a declaration's details: each application that was followed, with its `id`, `parent` and `claim`.

One that could not be rendered has a `failure`, and one that is bound for another cluster has `elsewhere`.
"""
ROOTS = "applicationRoots"
"""In a declaration's details: for each Flux or Argo CD source, its `path` in its checkout, `chain` and `appliedBy`."""
LOOKED_UP = "lookedUp"
"""In a declaration's details: what the renders asked of the cluster, each as a verb and the four parts of an id."""
DEPLOYED_BY = "application"
"""In an entry's notes: the id of the application that deploys it."""
GENERATED = "generated"
"""In an entry's notes: it is an Application that was taken from the cluster, since its set is not expanded."""
FROM_CLUSTER = "fromCluster"
"""In an entry's `cited`: what the cluster, and not the repository, supplied for it."""
SUBSTITUTED = "substituted"
"""In the notes of an entry that may hold ignore rules, health checks or marks: the paths that variables filled."""
CREATED_ONCE = "createdOnce"
"""In an entry's notes: it is a chart's CRD, and its HelmRelease does not ask for it to be replaced."""

FLUX_MARKS = [(part, f"{KUSTOMIZATION[0]}/{key}") for part in ("labels", "annotations") for key in ("reconcile", "ssa")]
"""The places in an object's metadata that can tell a Kustomization to leave it alone."""

TRACKING_ID = "argocd.argoproj.io/tracking-id"
INSTANCE = "app.kubernetes.io/instance"
TRACKING_LABELS = (INSTANCE, "argocd.argoproj.io/instance")

_NOT_IN_THE_HEALTH = {"argocd.argoproj.io/ignore-healthcheck", "argocd.argoproj.io/hook", "helm.sh/hook"}
_OWNER_MARKS = (
    *(f"{group}/{key}" for group, _ in (KUSTOMIZATION, HELM_RELEASE) for key in ("name", "namespace")),
    *("meta.helm.sh/release-name", "meta.helm.sh/release-namespace", "app.kubernetes.io/managed-by"),
    *(TRACKING_ID, *TRACKING_LABELS),
)


def is_followed(entry: Entry) -> bool:
    """Whether a `flux` or an `argocd` source led to it."""
    return "chain" in entry.cited


def is_called_healthy(desired: Entry, observed: Mapping[ResourceId, Entry]) -> bool:
    """Argo CD calls an Application healthy only if each object is, apart from hooks and those that it passes over."""
    owner = desired.notes.get(DEPLOYED_BY)
    live = observed.get(ResourceId(*owner)) if owner else None
    if live is None or live.id[:2] != APPLICATION:
        return False
    is_counted = not child(desired.value, "metadata", "annotations").keys() & _NOT_IN_THE_HEALTH
    return is_counted and child(live.value, "status", "health").get("status") == "Healthy"


def is_owner_mark(key: str) -> bool:
    return key in _OWNER_MARKS


def flux_owners(value: Mapping[str, Any]) -> Iterator[ResourceId]:
    """The Kustomization and the HelmRelease that an object's labels name."""
    labels = labels_of(value)
    for group, kind in (KUSTOMIZATION, HELM_RELEASE):
        if name := text(labels.get(f"{group}/name")):
            yield ResourceId(group, kind, text(labels.get(f"{group}/namespace")), name)


def tracked_by(id: ResourceId, value: Mapping[str, Any]) -> str:
    """The application in Argo CD's tracking annotation. It is empty if that was copied from another object."""
    application, _, rest = text(child(value, "metadata", "annotations").get(TRACKING_ID)).partition(":")
    kind, _, place = rest.partition(":")
    namespace, _, name = place.partition("/")
    is_own = (kind, name) == (f"{id.group}/{id.kind}", id.name) and id.namespace in ("", namespace)
    return application if is_own else ""


def sources_of(spec: Node) -> list[Node]:
    """The sources of an Argo CD Application. What its hydrator commits is the render of the dry source."""
    dry = child(spec, "sourceHydrator", "drySource")
    return [dry] if dry else list(map(child, sequence(spec.get("sources")) or [spec.get("source")]))


def inventory_of(value: Mapping[str, Any]) -> Iterator[ResourceId]:
    """The objects that a live Kustomization or HelmRelease says it has applied."""
    for entry in map(child, sequence(child(value, "status", "inventory").get("entries"))):
        namespace, _, rest = text(entry.get("id")).partition("_")
        if len(parts := rest.rsplit("_", 2)) == 3:
            name, group, kind = parts
            # A colon in the name of a role is written as two underscores.
            yield ResourceId(group, kind, namespace, name.replace("__", ":"))
