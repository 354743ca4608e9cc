"""Kubernetes' methods of lists."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import reduce
from itertools import accumulate, pairwise
from operator import add
from typing import Any

from verifier_kubernetes.cel.values import NoOverload, typed

_NUMBERS = {int, float}
_ORDERED = {int, float, bool, str, bytes, datetime, timedelta}


def _ordered(value: Any) -> list[Any]:
    """The server skips items that it cannot compare. That would be an answer about part of the list, so it is none."""
    items = typed(value, list)
    kinds = set(map(type, items))
    if not (kinds <= _NUMBERS or (len(kinds) == 1 and kinds <= _ORDERED)):
        raise NoOverload
    return items


def _sum(value: Any) -> Any:
    items = typed(value, list)
    kinds = set(map(type, items))
    if len(kinds) > 1 or not kinds <= {int, float, timedelta}:
        raise NoOverload
    if kinds == {int} and not all(-(2**63) <= total < 2**63 for total in accumulate(items)):
        raise OverflowError
    return reduce(add, items) if items else 0


def _equal(left: Any, right: Any) -> bool:
    """Unlike Python, CEL never takes a boolean for a number."""
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(_equal, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(_equal(item, right[key]) for key, item in left.items())
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


def _positions(items: Any, wanted: Any) -> list[int]:
    return [index for index, item in enumerate(typed(items, list)) if _equal(item, wanted)] or [-1]


CALLS: dict[str, Callable[..., Any]] = {
    ".isSorted": lambda items: not any(left > right for left, right in pairwise(_ordered(items))),
    ".sum": _sum,
    ".min": lambda items: min(_ordered(items)),
    ".max": lambda items: max(_ordered(items)),
    ".indexOf": lambda items, wanted: _positions(items, wanted)[0],
    ".lastIndexOf": lambda items, wanted: _positions(items, wanted)[-1],
}
