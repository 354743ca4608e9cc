"""Who wrote a field, according to `managedFields`."""

from __future__ import annotations

import json
from functools import lru_cache
from typing import Any

from verifier.plugin import ABSENT, Entry, EvidenceError, Item, Lookup, Manager, Path
from verifier_kubernetes.nodes import Node, child, text

# In managedFields, a leaf normally means that its manager owns the whole value. A struct that was sent empty is a leaf
# too, so for these fields a leaf says nothing about what lies below.
_OFTEN_SENT_EMPTY = frozenset(
    f"f:{name}"
    for name in (
        *("affinity", "annotations", "data", "emptyDir", "labels", "metadata", "resources"),
        *("securityContext", "spec", "status", "strategy", "template", "updateStrategy"),
        *("behavior", "lifecycle", "rollingUpdate", "scaleDown", "scaleUp"),
    )
)
_KEYS_WORTH_AN_INDEX = 32


def managers(entry: Entry, path: Path) -> list[Manager] | None:
    records = [record for record in entry.notes.get("managedFields", ()) if isinstance(record, dict)]
    if not records:
        return None
    owners = _owners(records, path)
    if entry.id[:2] == ("", "Secret") and path[:1] == ("data",):
        owners += [record for record in _owners(records, ("stringData", *path[1:])) if record not in owners]
    return [
        Manager(text(record.get("manager")), text(record.get("operation")) or None, text(record.get("time")) or None)
        for record in owners
    ]


def creation(entry: Entry) -> dict[str, Any]:
    """Who made the object, and when. The server keeps only each manager's last write, so the earliest is a guess."""
    created = text(child(entry.value, "metadata").get("creationTimestamp"))
    records = (child(record) for record in entry.notes.get("managedFields", ()))
    first = min((each for each in records if not each.get("subresource")), key=_written_at, default={})
    is_sure = bool(created) and _written_at(first) == created
    return {"type": "creation", "time": created or None, "manager": text(first.get("manager")) or None, "sure": is_sure}


def _written_at(record: Node) -> str:
    return text(record.get("time"))


def last_written(lookup: Lookup, kind: str, namespace: str, name: str, field: str) -> str:
    """When a top-level field was last written, as far as its managers' times tell."""
    for entry in lookup.entries(kind, namespace, name):
        owners = managers(entry, (field,))
        if owners is None:
            raise EvidenceError(f"a {kind} has no managedFields; capture it with --show-managed-fields")
        created = text(entry.value["metadata"].get("creationTimestamp"))
        return max((owner.time for owner in owners if owner.time), default=created)
    raise EvidenceError(f"the {kind} was not observed")


def _owners(records: list[Node], path: Path) -> list[Node]:
    walking = [(record, child(record, "fieldsV1")) for record in records]
    key = ""
    for step in path:
        leaves = [record for record, node in walking if not node]
        if key and key not in _OFTEN_SENT_EMPTY and len(leaves) == len(walking):
            return leaves
        key = f"f:{step}" if isinstance(step, str) else "item"
        below = ((record, node.get(key) if isinstance(step, str) else _item(node, step)) for record, node in walking)
        walking = [(record, node) for record, node in below if isinstance(node, dict)]
    return [record for record, _ in walking]


def _item(node: Node, step: Item) -> Any:
    """The part of the ownership tree for a list item. It may exist even if the server dropped the item itself."""
    item = step.desired if step.observed is ABSENT else step.observed
    keys = node if len(node) < _KEYS_WORTH_AN_INDEX else _index_of(_Same(node)).candidates(item, step.observed_index)
    return next((node[key] for key in keys if names_item(key, item, step.observed_index)), None)


class _Same:
    """Lets a map be a cache's key by its identity. The cache keeps the map alive, so no other can take its id."""

    def __init__(self, node: Node) -> None:
        self.node = node

    def __hash__(self) -> int:
        return id(self.node)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.node is self.node


class _KeyIndex:
    """The keys of a long list's ownership tree, by each value that they name."""

    def __init__(self, node: Node) -> None:
        self._positions = {key: position for position, key in enumerate(node)}
        self._by_field: dict[str, dict[str, list[str]]] = {}
        for key in node:
            named = named_by(key) if key.startswith(("k:", "v:")) else {}
            for field, value in named.items() if key.startswith("k:") and isinstance(named, dict) else [("", named)]:
                self._by_field.setdefault(field, {}).setdefault(repr(value), []).append(key)

    def candidates(self, item: Any, index: int | None) -> list[str]:
        """The keys that share the item's rarest value, in the order of the tree."""
        values = {"": item} | (item if isinstance(item, dict) else {})
        sharing = (filed.get(repr(values[field])) for field, filed in self._by_field.items() if field in values)
        keys = [*min(filter(None, sharing), key=len, default=[]), f"i:{index}"]
        return sorted(filter(self._positions.__contains__, keys), key=self._positions.__getitem__)


@lru_cache(maxsize=16)
def _index_of(same: _Same) -> _KeyIndex:
    return _KeyIndex(same.node)


def names_item(key: str, item: Any, index: int | None) -> bool:
    """Whether a key of an ownership tree stands for this list item."""
    named = named_by(key)
    if key.startswith("k:") and isinstance(named, dict) and isinstance(item, dict):
        return all(item.get(field, value) == value for field, value in named.items())
    return (key.startswith("v:") and named == item) or key == f"i:{index}"


@lru_cache(maxsize=4096)
def named_by(key: str) -> Any:
    try:
        return json.loads(key[2:])
    except (ValueError, RecursionError):
        return ABSENT
