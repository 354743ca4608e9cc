"""What plans and rollbacks need to know: the file to deploy, who uses and wrote what, and what cannot be undone."""

from __future__ import annotations

import base64
import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import takewhile
from typing import Any

from verifier.plugin import DeployTarget, Entry, Pair, Path, Question, ResourceId
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.objects.deployers import deploy_tools
from verifier_kubernetes.objects.managed_fields import managers
from verifier_kubernetes.objects.secrets import is_secret
from verifier_kubernetes.schemas.catalog import CRD, kind_defined_by
from verifier_kubernetes.schemas.spellings import quantity_value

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

_NEEDED_FIRST = ("Namespace", "CustomResourceDefinition")

_CLAIM = ("", "PersistentVolumeClaim")
_HOLD_DATA = (_CLAIM, CRD, ("", "PersistentVolume"), ("", "Namespace"))


def dependants(entries: Sequence[Entry]) -> dict[ResourceId, set[ResourceId]]:
    """For each object, those that refer to it by name, select its Pods, or have the kind that it defines."""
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
            users[id] |= of_kind[kind_defined_by(entry.value)]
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


def was_deployed(pair: Pair, path: Path) -> bool | None:
    """Whether a deploy tool wrote the field. Applying removes such a field once it is no longer declared."""
    owners = managers(pair.observed[0], path) if pair.observed else None
    if owners is None:
        return None
    # Both `kubectl apply --server-side` and `kubectl scale` call themselves kubectl.
    names = {each.name for each in owners if each.name != "kubectl" or each.operation == "Apply"}
    if _is_in_patched_list(pair, path):
        return True
    return not names.isdisjoint(deploy_tools(pair))


def _is_in_patched_list(pair: Pair, path: Path) -> bool:
    """Without server-side apply, a custom resource gets a JSON merge patch, which replaces every declared list."""
    fields = list(takewhile(lambda step: isinstance(step, str), path))
    if pair.facts.get("builtin") or pair.desired is None or len(fields) == len(path):
        return False
    is_declared = fields[-1] in child(pair.desired.value, *map(str, fields[:-1]))
    return is_declared and not any(each.operation == "Apply" for each in managers(pair.observed[0], ()) or ())


def reveal(entry: Entry) -> dict[str, Any] | None:
    """The object as a deploy command takes it, with its secrets in the clear."""
    if entry.written is None:
        return None
    metadata = {
        key: each for key, each in entry.written["metadata"].items() if key not in ("namespace", "managedFields")
    }
    if entry.id.namespace:
        metadata["namespace"] = entry.id.namespace
    value = entry.written | {"metadata": metadata}
    if is_secret(value) and (plain := value.pop("stringData", None)):
        encoded = {
            key: each and base64.b64encode(each.encode(errors="replace")).decode() for key, each in plain.items()
        }
        value["data"] = child(value, "data") | encoded
    return value


def export(objects: Sequence[dict[str, Any]]) -> bytes:
    items = sorted(objects, key=lambda each: each["kind"] not in _NEEDED_FIRST)
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": items}, indent=1).encode() + b"\n"


def deploy_target(question: Question) -> DeployTarget:
    file = question.target.get("kubeconfig")
    file = file and os.path.abspath(question.base / os.path.expanduser(file))
    named = {
        "context": question.target.get("context"),
        "kubeconfig": file,
        "namespace": question.scope.get("namespace"),
    }
    # The same context name may mean another cluster in another file.
    return DeployTarget(named, {"KUBECONFIG": file} if file else {})


def one_way(pair: Pair, *, back: bool) -> list[tuple[str, str]]:
    """A code and a reason for each part of a change that Kubernetes does not allow to be undone."""
    kind = pair.id[:2]
    if pair.desired is None:
        return [("lost-data", "removing it may delete data that no plan restores")] if kind in _HOLD_DATA else []
    if not pair.observed:
        return []
    sides = pair.desired.value, pair.observed[0].value
    old, new = sides if back else sides[::-1]
    if kind == _CLAIM:
        return list(_grown(old, new))
    if kind == CRD:
        return list(_stored(old, new))
    return list(_frozen(old, new)) if kind in (("", "ConfigMap"), ("", "Secret")) else []


def _grown(old: Node, new: Node) -> Iterator[tuple[str, str]]:
    before, after = (child(each, "spec", "resources", "requests").get("storage") for each in (old, new))
    if 0 < _size(before) < _size(after):
        yield "grown-volume", f"a volume cannot shrink from {after} to {before}"


def _size(quantity: Any) -> Fraction | int:
    try:
        return quantity_value(quantity)
    except ValueError:
        return 0


def _stored(old: Node, new: Node) -> Iterator[tuple[str, str]]:
    def versions(crd: Node) -> list[Node]:
        return [each for each in sequence(child(crd, "spec").get("versions")) if isinstance(each, dict)]

    stored = {text(each.get("name")) for each in versions(new) if each.get("storage") is True}
    stored |= set(map(text, sequence(child(new, "status").get("storedVersions"))))
    for version in sorted(stored - {text(each.get("name")) for each in versions(old)}):
        yield "stored-version", f"objects may be stored as {version}, which the earlier definition lacks"


def _frozen(old: Node, new: Node) -> Iterator[tuple[str, str]]:
    if new.get("immutable") is True and any(
        (old.get(key) or None) != (new.get(key) or None) for key in ("immutable", "data", "binaryData")
    ):
        yield "immutable-field", "it is marked immutable, so it must be deleted to go back"
