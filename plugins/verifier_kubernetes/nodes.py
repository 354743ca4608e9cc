"""Read parsed JSON whose shape nobody has checked. A value of the wrong type is read as an empty one."""

from __future__ import annotations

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
