"""The objects that Flux's Kustomizations and Argo CD's Applications list as theirs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from verifier.plugin import ResourceId
from verifier_kubernetes.nodes import Node, child, labels_of, sequence, text
from verifier_kubernetes.objects.applications import (
    APPLICATION,
    INSTANCE,
    KUSTOMIZATION,
    flux_owners,
    inventory_of,
    tracked_by,
)
from verifier_kubernetes.objects.manifests import identity

_TOOLS = {KUSTOMIZATION: "Flux", APPLICATION: "Argo CD"}
_TRACKING_LABELS = ("argocd.argoproj.io/instance", INSTANCE)
_THIS_CLUSTER = ("in-cluster", "https://kubernetes.default.svc", "https://kubernetes.default.svc.cluster.local")


class InventoryItem(NamedTuple):
    owner: ResourceId
    must_exist: bool = True


def title_of(owner: ResourceId) -> str:
    name = "/".join(filter(None, (owner.namespace, owner.name)))
    return f"{_TOOLS[owner.group, owner.kind]} {owner.kind} {name}".strip()


def named_owners(value: Node) -> Iterator[ResourceId]:
    """The Kustomization and the Application that an object's marks name. The latter's namespace may be empty."""
    yield from (each for each in flux_owners(value) if each[:2] == KUSTOMIZATION)
    if tracked := tracked_by(identity(value), value):
        namespace, _, name = tracked.rpartition("_")
        yield ResourceId(*APPLICATION, namespace, name)


def is_named(application: ResourceId, named: ResourceId) -> bool:
    return named in (application, application._replace(namespace=""))


class Inventories:
    def __init__(self, objects: Mapping[ResourceId, Node]) -> None:
        self._owners = {id: value for id, value in objects.items() if id[:2] in _TOOLS}
        self.listed: dict[ResourceId, InventoryItem] = {}
        self._dropped: set[ResourceId] = set()
        # A destination or a kubeConfig may be another name for this cluster, which then has the application's marks.
        others = [id for id, value in self._owners.items() if not deploys_here(value)]
        marks = {owner for value in objects.values() for owner in named_owners(value)} if others else set()
        self._elsewhere = {id for id in others if not any(is_named(id, each) for each in marks)}
        for owner, value in sorted(self._owners.items()):
            if owner not in self._elsewhere:
                self.listed |= dict.fromkeys(inventory_of(value), InventoryItem(owner))
                self.listed |= self._of_argo(owner, value)

    def flux_owner(self, id: ResourceId, value: Node) -> ResourceId:
        if (listing := self.listed.get(id)) and listing.owner[:2] == KUSTOMIZATION:
            return listing.owner
        named = (each for each in flux_owners(value) if each[:2] == KUSTOMIZATION)
        return next(named, ResourceId(*KUSTOMIZATION, "", ""))

    def argo_owner(self, id: ResourceId, value: Node) -> ResourceId:
        if (listing := self.listed.get(id)) and listing.owner[:2] == APPLICATION:
            return listing.owner
        tracked = tracked_by(id, value)
        name = next(filter(None, (tracked, *(text(labels_of(value).get(key)) for key in _TRACKING_LABELS))), "")
        namespace, _, name = name.rpartition("_")
        named = (each for each in self._owners if each[:2] == APPLICATION and each.name == name)
        unseen = ResourceId(*APPLICATION, namespace, name)
        return next((each for each in named if namespace in ("", each.namespace)), unseen)

    def was_dropped(self, id: ResourceId, owner: ResourceId) -> bool:
        """Whether the tool applied the object once, and has since let go of it."""
        if id in self.listed or owner[:2] == APPLICATION:
            return id in self._dropped and id not in self.listed
        if (value := self._owners.get(owner)) is None:
            # With no Kustomization in sight, the one that is named may be unreadable, or in another cluster.
            return any(each[:3] == owner[:3] for each in self._owners)
        # A reconciliation that has not succeeded may have applied more than its inventory says.
        conditions = map(child, sequence(child(value, "status").get("conditions")))
        is_busy = any(each.get("type") == "Ready" and each.get("status") != "True" for each in conditions)
        return "inventory" in child(value, "status") and owner not in self._elsewhere and not is_busy

    def _of_argo(self, owner: ResourceId, value: Node) -> Iterator[tuple[ResourceId, InventoryItem]]:
        for each in map(child, sequence(child(value, "status").get("resources"))):
            id = ResourceId(*(text(each.get(key)) for key in ("group", "kind", "namespace", "name")))
            if each.get("requiresPruning") and not each.get("hook"):
                self._dropped.add(id)
            elif id.kind and id.name:
                yield id, InventoryItem(owner, must_exist=not each.get("hook"))


def deploys_here(value: Node) -> bool:
    spec = child(value, "spec")
    if value["kind"] != APPLICATION[1]:
        return not spec.get("kubeConfig")
    destination = child(spec, "destination")
    return text(destination.get("server") or destination.get("name")).rstrip("/").removesuffix(":443") in _THIS_CLUSTER
