"""The part of an object that some of its managers own, according to managedFields."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from verifier_kubernetes.nodes import Node, child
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
    for name, inner in value.items():
        key = f"f:{name}"
        if below := [tree[key] for tree in ours if key in tree]:
            is_whole = not isinstance(inner, dict | list)
            part[name] = inner if is_whole else _part(inner, below, [tree[key] for tree in others if key in tree])
    return part


def _list_part(items: list[Any], ours: list[Node], others: list[Node]) -> list[Any]:
    part = []
    for index, item in enumerate(items):
        if found := _trees_of(item, index, ours):
            kept = _part(item, [tree for _, tree in found], [tree for _, tree in _trees_of(item, index, others)])
            if isinstance(item, dict) and isinstance(keys := found[0][0], dict):
                kept = {key: item[key] for key in keys if key in item} | kept
            part.append(kept)
    return part


def _trees_of(item: Any, index: int, trees: list[Node]) -> list[tuple[Any, Node]]:
    """What each tree holds for this list item, with the keys that name it there."""
    return [(named_by(key), below) for tree in trees for key, below in tree.items() if names_item(key, item, index)]
