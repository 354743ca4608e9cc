"""How large a value is, and how much an expression can build at most.

A size counts one for each byte of text, and ITEM for each value, key and list item.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from verifier.cel.api import MAX_BUILT_SIZE, MAX_ITERATIONS
from verifier.cel.syntax import TRANSFORMS, Node

ITEM = 64
_MAX_STEPS = 20_000
_PRECISION = re.compile(r"%\.(\d{1,30})")
_GIVE_SCALARS = {"size", "has", "type", "contains", "startsWith", "endsWith", "matches", "int", "double"}
_GIVE_SCALARS |= {"&&", "||", "!", "==", "!=", "<", "<=", ">", ">=", "in", "-", "*", "/", "%"}


def size_of(value: Any) -> int:
    size, pending = 0, [value]
    for each in pending:
        kind = type(each)
        if kind is str:
            size += len(each) if each.isascii() else 4 * len(each)
        elif kind is dict:
            pending += each
            pending += each.values()
        elif kind is list:
            pending += each
        elif kind is bytes:
            size += len(each)
    return size + ITEM * len(pending)


class Builder(NamedTuple):
    """The size of a function's result. `cost` takes the operands; `bound` takes only their sizes and literals."""

    cost: Callable[..., float]
    bound: Callable[[list[float], list[Any]], float]


def _times(factor: int) -> Builder:
    return Builder(lambda *operands: factor * sum(map(size_of, operands)), lambda sizes, _: factor * sum(sizes))


def _formatted(template: Any, size: float) -> float:
    """A number takes up to 310 digits, and then its precision."""
    return 6 * size + sum(map(int, _PRECISION.findall(template))) if isinstance(template, str) else math.inf


def _replaced(text: str, old: str, new: str, limit: int = -1) -> float:
    return size_of(text) + (text.count(old) if limit < 0 else min(limit, text.count(old))) * (size_of(new) - ITEM)


def _split(text: str, separator: str, limit: int = -1) -> float:
    return size_of(text) + ITEM * (text.count(separator) if limit < 0 else min(limit, text.count(separator)))


_COPIES = "bytes string lowerAscii upperAscii substring trim decode reverse slice sort flatten"
BUILDERS = dict.fromkeys(_COPIES.split(), _times(1)) | {
    "quote": _times(2),
    "encode": _times(2),
    "replace": Builder(_replaced, lambda sizes, _: sizes[0] * (1 + max(sizes[2:3], default=ITEM) - ITEM)),
    "split": Builder(_split, lambda sizes, _: sizes[0] * (1 + ITEM)),
    "join": Builder(
        lambda items, separator="": size_of(items) + len(items) * size_of(separator),
        lambda sizes, _: sizes[0] * (1 + sum(sizes[1:]) / ITEM),
    ),
    "format": Builder(
        lambda template, items: _formatted(template, size_of([template, items])),
        lambda sizes, literals: _formatted(literals[0], sum(sizes)),
    ),
    "range": Builder(
        lambda count: ITEM * max(count, 0),
        lambda _, literals: ITEM * (literals[0] + 1) if isinstance(literals[0], int) else math.inf,
    ),
    # It compares each item with all before it.
    "distinct": Builder(
        lambda items: size_of(items) + len(items) ** 2, lambda sizes, _: sizes[0] + sizes[0] * sizes[0] / ITEM**2
    ),
}
# These compare each item of one list with each item of the other.
_SET_TESTS = ("contains", "equivalent", "intersects")
BUILDERS |= dict.fromkeys(
    _SET_TESTS, Builder(lambda left, right: len(left) * len(right), lambda sizes, _: math.prod(sizes) / ITEM**2)
)


def operands_of_builder(node: Node) -> tuple[Node, ...]:
    """Empty unless it calls one of BUILDERS."""
    if node.kind not in ("call", "method") or node.value not in BUILDERS:
        return ()
    if node.value in _SET_TESTS:
        return node.children[1:] if node.qualified_name == f"sets.{node.value}" and len(node.children) == 3 else ()
    has_namespace = node.kind == "method" and node.value in ("quote", "encode", "decode", "range")
    return node.children[has_namespace:]


def is_sum(node: Node) -> bool:
    return node.kind == "operator" and node.value == "+"


def collects(node: Node) -> bool:
    """Whether it is a macro that keeps the result of its last body for each item."""
    return node.is_macro and node.value in ("map", "sortBy", *TRANSFORMS)


def builds(node: Node) -> bool:
    """Whether anything in it makes a value from others."""
    return any(
        is_sum(each)
        or operands_of_builder(each)
        or collects(each)
        or (each.kind in ("list", "map") and any(child.kind != "literal" for child in each.children))
        for each in node.walk()
    )


class _Bound(NamedTuple):
    size: float
    built: float


class Ceiling:
    """Tells whether an expression stays within the limit on any values of a size, so that it need not be metered."""

    def __init__(self, tree: Node, functions: Collection[str]) -> None:
        self._tree = tree
        self._functions = functions
        self._known: dict[int, bool] = {}

    def fits(self, size: int) -> bool:
        """`size` covers the variables, and any one result of a function."""
        bits = size.bit_length()
        if bits not in self._known:
            self._known[bits] = _Estimate(2**bits, self._functions).of(self._tree, {}).built <= MAX_BUILT_SIZE
        return self._known[bits]


class _Estimate:
    def __init__(self, given: int, functions: Collection[str]) -> None:
        self._given = float(given)
        self._functions = functions
        self._steps = 0

    def of(self, node: Node, scope: Mapping[str, float]) -> _Bound:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            return _Bound(math.inf, math.inf)
        if node.kind == "literal":
            return _Bound(size_of(node.value), 0)
        if node.kind == "name":
            return _Bound(scope.get(node.value, self._given), 0)
        if node.is_bind:
            value = self.of(node.children[2], scope)
            body = self.of(node.children[3], {**scope, node.children[1].value: value.size})
            return _Bound(body.size, value.built + body.built)
        if node.is_macro:
            return self._macro(node, scope)
        operands = operands_of_builder(node)
        parts = [self.of(child, scope) for child in operands or node.children]
        sizes, built = [part.size for part in parts], sum(part.built for part in parts)
        if operands:
            literals = [each.value if each.kind == "literal" else None for each in operands]
            size = BUILDERS[node.value].bound(sizes, literals)
            return _Bound(size, built + size)
        if is_sum(node) or node.kind in ("list", "map"):
            return _Bound(ITEM + sum(sizes), built + sum(sizes))
        if node.kind in ("select", "index"):
            return _Bound(sizes[0], built)
        if node.kind == "call" and node.value in self._functions:
            return _Bound(self._given, built)
        return _Bound(ITEM if node.value in _GIVE_SCALARS else max([ITEM, *sizes]), built)

    def _macro(self, node: Node, scope: Mapping[str, float]) -> _Bound:
        """Only the size of the whole list is known, so assume one item of that size and many of the smallest size."""
        whole = self.of(node.children[0], scope)
        names = [variable.value for variable in node.variables]
        count = min(whole.size / ITEM, MAX_ITERATIONS)
        large, small = (
            [self.of(each, {**scope, **dict.fromkeys(names, size)}) for each in node.bodies]
            for size in (whole.size, ITEM)
        )
        built = whole.built + sum(each.built for each in large) + count * sum(each.built for each in small)
        if node.value in ("optMap", "optFlatMap"):
            return _Bound(large[-1].size, built)
        if collects(node):
            keys = whole.size if node.value == "transformMap" else 0
            results = keys + large[-1].size + count * small[-1].size
            return _Bound(whole.size if node.value == "sortBy" else results, built + results)
        return _Bound(whole.size if node.value == "filter" else ITEM, built)
