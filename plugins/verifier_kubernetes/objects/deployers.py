"""Which field manager deployed an object, and what it would own if nobody had edited the object.

A patch makes its writer the owner of what it changes, and a later server-side apply of another value then conflicts.
So a patch is written under the name of a deployer that updates, or its fields are handed to a deployer that applies.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Any, NamedTuple

from verifier.plugin import ABSENT, Entry, Pair, Path, Schema
from verifier_kubernetes.nodes import Node, child, text
from verifier_kubernetes.objects.managed_fields import managers

if TYPE_CHECKING:
    from verifier.plugin import Mismatch

GITOPS_CONTROLLERS = ("kustomize-controller", "helm-controller", "argocd-controller", "argocd-application-controller")
CLIENT_SIDE_APPLY = "kubectl-client-side-apply"
_UPDATERS = (*GITOPS_CONTROLLERS, "helm", "Helm", CLIENT_SIDE_APPLY, "kubectl-create")
_APPLIERS = (*GITOPS_CONTROLLERS, "helm", "kubectl")
_PLAIN_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9 ._:/@-]*")
_NOBODY_S = {"f:apiVersion", "f:kind", "f:status"}
_OPEN = Schema()


class Deployer(NamedTuple):
    name: str
    applies: bool
    """It uses server-side apply."""


def deployer_of(pair: Pair) -> Deployer | None:
    """Of the managers that may be deploy tools, the one that owns most of the declared fields."""
    declared = declared_fields(pair)
    ranked = [
        (_is_known(deployer), shared, deployer.applies, deployer)
        for deployer, record in _candidates(pair.observed[0])
        if (shared := _shared(declared, child(record, "fieldsV1"))) or _is_known(deployer)
    ]
    return max(ranked)[-1] if ranked else None


def deploy_tools(pair: Pair) -> set[str]:
    """The managers that remove a field of theirs once it is no longer declared.

    Besides kubectl and Helm, that is the manager that owns most of the declared fields, whatever its name. Managers
    such as `kubectl-edit` and `kubectl-patch` stand for edits by hand, so they never count.
    """
    declared, shares = declared_fields(pair), Counter[str]()
    for record in map(child, pair.observed[0].notes.get("managedFields", ())):
        shares[text(record.get("manager"))] += _shared(declared, child(record, "fieldsV1"))
    main = {name for name, share in shares.most_common(1) if share and not name.startswith("kubectl-")}
    return {"kubectl", CLIENT_SIDE_APPLY, "kubectl-last-applied", "helm", "Helm", *main}


def usual_deployer(entries: Iterable[Entry]) -> Deployer | None:
    counts = Counter(deployer for entry in entries for deployer, _ in _candidates(entry))
    return max(counts, key=lambda each: (_is_known(each), counts[each], each), default=None)


def record_of(deployer: Deployer, entry: Entry) -> Node:
    return next((record for each, record in _candidates(entry) if each == deployer), {})


def declared_fields(pair: Pair) -> Node:
    """All that an apply of the declared object would own."""
    fields = _fields(pair.desired.value, pair.schema) if pair.desired else {}
    marks = {key: each for key, each in child(fields, "f:metadata").items() if key not in ("f:name", "f:namespace")}
    body = {key: each for key, each in fields.items() if key not in _NOBODY_S and key != "f:metadata"}
    return body | ({"f:metadata": marks} if marks else {})


def fields_after(deployer: Deployer, pair: Pair, mismatches: Sequence[Mismatch]) -> Node:
    """What the deployer owns, together with the declared fields that undoing these mismatches writes."""
    owned = deepcopy(child(record_of(deployer, pair.observed[0]), "fieldsV1"))
    declared = declared_fields(pair)
    everyone = [child(record, "fieldsV1") for record in pair.observed[0].notes.get("managedFields", ())]
    for mismatch in mismatches:
        keys: list[str] = []
        node, schema = declared, pair.schema
        for step in mismatch.path:
            if isinstance(step, str):
                key, schema = f"f:{step}", schema.fields.get(step) or schema.values or _OPEN
            else:
                key, schema = _item_key(step.sides[0], schema), schema.items or _OPEN
            if key not in node:
                # An undeclared part is removed. That writes the declared value around it only if that has one owner.
                if not any(_is_leaf(each, keys) for each in everyone):
                    keys = []
                break
            keys.append(key)
            node = node[key]
        if keys:
            _merge(_within(owned, keys), node)
    return owned


def _candidates(entry: Entry) -> list[tuple[Deployer, Node]]:
    records = (each for each in entry.notes.get("managedFields", ()) if isinstance(each, dict))
    named = [(Deployer(text(each.get("manager")), each.get("operation") == "Apply"), each) for each in records]
    return [
        (deployer, record)
        for deployer, record in named
        if not record.get("subresource")
        and _PLAIN_NAME.fullmatch(deployer.name)
        and (deployer.applies or _is_known(deployer))
    ]


def _is_known(deployer: Deployer) -> bool:
    return deployer.name in (_APPLIERS if deployer.applies else _UPDATERS)


def _fields(value: Any, schema: Schema) -> Node:
    """The value's fields as `managedFields` writes them. The server itself cuts this off at a map that is atomic."""
    if isinstance(value, dict):
        return {
            f"f:{key}": _fields(inner, schema.fields.get(key) or schema.values or _OPEN)
            for key, inner in value.items()
            if inner is not None
        }
    if not isinstance(value, list):
        return {}
    keyed = ((_item_key(item, schema), item) for item in value)
    return {key: {".": {}} | _fields(item, schema.items or _OPEN) if schema.keys else {} for key, item in keyed if key}


def _item_key(item: Any, schema: Schema) -> str:
    """It is empty for an item of an atomic list, and for one that only a secret would name."""
    if schema.keys and isinstance(item, dict):
        fields = (schema.items or _OPEN).fields
        found = {key: item.get(key, fields.get(key, _OPEN).default) for key in sorted(schema.keys)}
        named = {key: value for key, value in found.items() if value is not ABSENT}
        if all(isinstance(value, str | int) for value in named.values()):
            return f"k:{json.dumps(named, separators=(',', ':'), ensure_ascii=False)}"
    elif schema.unordered and isinstance(item, str | int):
        return f"v:{json.dumps(item, ensure_ascii=False)}"
    return ""


def _shared(one: Node, other: Node) -> int:
    return sum(1 + _shared(child(one, key), child(other, key)) for key in one.keys() & other.keys())


def _is_leaf(fields: Node, keys: Sequence[str]) -> bool:
    return bool(keys) and child(fields, *keys[:-1]).get(keys[-1]) == {}


def _within(fields: Node, keys: Sequence[str]) -> Node:
    for key in keys:
        fields = fields.setdefault(key, {".": {}} if key.startswith("k:") else {})
    return fields


def _merge(into: Node, more: Node) -> None:
    for key, inner in more.items():
        _merge(into.setdefault(key, {}), inner)


class DeployerWrites:
    """Tells which writes look like a deployment. That only delays a notification, and never changes a verdict."""

    def __init__(self) -> None:
        self._last: tuple[Pair, Deployer | None] | None = None

    def includes(self, pair: Pair, path: Path) -> bool:
        """The empty path stands for the whole object. `kubectl create` cannot deploy twice, so it counts as by hand."""
        entry = pair.observed[0]
        owners = managers(entry, path) if path else None
        writers = {Deployer(each.name, each.operation == "Apply") for each in owners or ()}
        if path and (len(writers) != 1 or writers.isdisjoint(each for each, _ in _candidates(entry))):
            return False
        if self._last is None or self._last[0] is not pair:  # An object's findings come one after the other.
            self._last = pair, deployer_of(pair)
        deployer = self._last[1]
        return deployer is not None and deployer.name != "kubectl-create" and (not path or deployer in writers)
