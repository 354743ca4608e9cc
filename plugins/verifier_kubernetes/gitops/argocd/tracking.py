"""The name by which Argo CD tracks an Application's objects, and the mark that it puts on them."""

from __future__ import annotations

from dataclasses import replace

from verifier.plugin import Entry, Opaque, ResourceId
from verifier_kubernetes.nodes import Node, child, text
from verifier_kubernetes.objects.applications import TRACKING_ID
from verifier_kubernetes.schemas.catalog import CRD


def controller_namespace(id: ResourceId, status: Node) -> str:
    return text(status.get("controllerNamespace")) or id.namespace


def instance_name(id: ResourceId, status: Node) -> str:
    """An Application outside the controller's namespace is known by its namespace too."""
    return id.name if controller_namespace(id, status) == id.namespace else f"{id.namespace}_{id.name}"


def tracked(entry: Entry, instance: str) -> Entry:
    """The object with its annotation. The policy `kubernetes/argo-cd-applications` accepts the label in its place."""
    if entry.id[:2] == CRD:
        return entry
    group, kind, namespace, name = entry.id
    mark = {TRACKING_ID: f"{instance}:{group}/{kind}:{namespace}/{name}"}

    def marked(value: Node) -> Node:
        metadata = child(value, "metadata")
        if isinstance(metadata.get("annotations"), Opaque):
            return value
        return value | {"metadata": metadata | {"annotations": child(metadata, "annotations") | mark}}

    return replace(entry, value=marked(entry.value), written=entry.written and marked(entry.written))
