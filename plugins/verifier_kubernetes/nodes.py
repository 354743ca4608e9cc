"""Read parsed JSON whose shape nobody has checked. A value of the wrong type is read as an empty one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

Node = dict[str, Any]


def child(node: Any, *keys: str) -> Node:
    """The mapping below these keys, or an empty one."""
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    return node if isinstance(node, dict) else {}


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def group_of(value: Mapping[str, Any]) -> str:
    """The API group in the `apiVersion` of an object or of a reference to one."""
    return text(value.get("apiVersion")).rpartition("/")[0]


def version_of(value: Mapping[str, Any]) -> str:
    return text(value.get("apiVersion")).rpartition("/")[2]


def labels_of(value: Mapping[str, Any]) -> Node:
    return child(value, "metadata", "labels")
