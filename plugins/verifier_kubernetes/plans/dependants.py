"""Which objects use which, by the references of the built-in kinds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from verifier.plugin import Entry, ResourceId
from verifier_kubernetes.declaration import CRD
from verifier_kubernetes.openapi import child, text

_NAMES = {
    "secretName": "Secret",
    "claimName": "PersistentVolumeClaim",
    "serviceAccountName": "ServiceAccount",
    "serviceName": "Service",
    "storageClassName": "StorageClass",
    "priorityClassName": "PriorityClass",
    "ingressClassName": "IngressClass",
}
_REFERENCES = {
    **dict.fromkeys(("configMap", "configMapRef", "configMapKeyRef"), "ConfigMap"),
    **dict.fromkeys(("secret", "secretRef", "secretKeyRef", "imagePullSecrets"), "Secret"),
    **dict.fromkeys(("service", "backendRefs"), "Service"),
}


def dependants(entries: Sequence[Entry]) -> dict[ResourceId, set[ResourceId]]:
    named: dict[tuple[str, str, str], set[ResourceId]] = defaultdict(set)
    of_kind: dict[tuple[str, str], set[ResourceId]] = defaultdict(set)
    labelled: dict[tuple[str, str, str], set[ResourceId]] = defaultdict(set)
    for entry in entries:
        named[entry.id[1:]].add(entry.id)
        of_kind[entry.id[:2]].add(entry.id)
        for key, value in child(entry.value, "spec", "template", "metadata", "labels").items():
            labelled[entry.id.namespace, key, text(value)].add(entry.id)
    users: dict[ResourceId, set[ResourceId]] = defaultdict(set)
    for entry in entries:
        id, spec, used = entry.id, child(entry.value, "spec"), set[ResourceId]()
        content = {key: value for key, value in entry.value.items() if key not in ("metadata", "status", "data")}
        for kind, namespace, name in _references(content, ""):
            used |= named[kind, namespace or id.namespace, name] | named[kind, "", name]
        if id[:2] == ("", "Service") and (selector := child(spec, "selector")):
            used |= set.intersection(*(labelled[id.namespace, key, text(value)] for key, value in selector.items()))
        if id[:2] == CRD:
            users[id] |= of_kind[text(spec.get("group")), text(child(spec, "names").get("kind"))]
        for each in used - {id}:
            users[each].add(id)
    return users


def _references(value: Any, field: str) -> Iterator[tuple[str, str, str]]:
    if isinstance(value, list):
        for item in value:
            yield from _references(item, field)
    elif isinstance(value, dict):
        if kind := text(value.get("kind")) or _REFERENCES.get(field):
            yield kind, text(value.get("namespace")), text(value.get("name"))
        for key, inner in value.items():
            yield from _references(inner, key)
    elif field in _NAMES:
        yield _NAMES[field], "", text(value)
