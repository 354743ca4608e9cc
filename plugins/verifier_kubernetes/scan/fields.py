"""The part of an object that some of its managers own, according to managedFields."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from verifier_kubernetes.nodes import Node, child, text
from verifier_kubernetes.objects.managed_fields import named_by, names_item
from verifier_kubernetes.objects.secrets import is_secret
from verifier_kubernetes.scan.writers import records_of


def applied_part(value: Node, records: Sequence[Node]) -> Node:
    """The object with only the fields that these records own.

    A manager loses a field when another changes it, so what is left has the values that were applied.
    """
    ours = [child(record, "fieldsV1") for record in records]
    others = [child(record, "fieldsV1") for record in records_of(value) if record not in records]
    if is_secret(value):
        ours = [*ours, *(_as_data(tree, others) for tree in ours)]
    part = _map_part(value, ours, others)
    names = {key: value["metadata"][key] for key in ("name", "namespace") if key in value["metadata"]}
    part.pop("status", None)
    return part | {
        "apiVersion": value["apiVersion"],
        "kind": value["kind"],
        "metadata": child(part, "metadata") | names,
    }


def _as_data(tree: Node, others: list[Node]) -> Node:
    """The server stores `stringData` as `data`, and its manager does not lose it when another changes that."""
    taken = {key for other in others for field in ("f:data", "f:stringData") for key in child(other, field)}
    kept = {key: below for key, below in child(tree, "f:stringData").items() if key not in taken}
    return {"f:data": kept} if kept else {}


def _part(value: Any, ours: list[Node], others: list[Node]) -> Any:
    # A leaf stands for a whole value, unless it is a map that was sent empty and that others then filled.
    if not any(ours) and not any(others):
        return value
    if isinstance(value, dict):
        return _map_part(value, ours, others)
    return _list_part(value, ours, others) if isinstance(value, list) else value


def _map_part(value: Node, ours: list[Node], others: list[Node]) -> Node:
    part = {}
    owned = ours[0] if len(ours) == 1 else {key for tree in ours for key in tree}
    for name, inner in value.items():
        if (key := "f:" + name) not in owned:
            continue
        if type(inner) is dict or type(inner) is list:
            inner = _part(inner, _below(ours, key), _below(others, key) if others else others)
        part[name] = inner
    return part


def _below(trees: list[Node], key: str) -> list[Node]:
    return [tree[key] for tree in trees if key in tree]


def _list_part(items: list[Any], ours: list[Node], others: list[Node]) -> list[Any]:
    keys = _keys_of(items, {key for tree in ours for key in tree})
    part = []
    for index, key in sorted(keys.items()):
        item, named = items[index], named_by(key)
        kept = _part(item, _below(ours, key), _below(others, key))
        if isinstance(item, dict) and isinstance(named, dict):
            kept = {field: item[field] for field in named if field in item} | kept
        part.append(kept)
    return part


def _keys_of(items: list[Any], keys: set[str]) -> dict[int, str]:
    """The key that stands for the item at each position. Most items have a name, which spares a search."""
    by_name: dict[str, list[int]] = {}
    for index, item in enumerate(items):
        by_name.setdefault(text(child(item).get("name")), []).append(index)
    found = {}
    for key in sorted(keys):
        name = text(child(named_by(key)).get("name"))
        for index in by_name.get(name, ()) if name else range(len(items)):
            if names_item(key, items[index], index):
                found[index] = key
    return found
