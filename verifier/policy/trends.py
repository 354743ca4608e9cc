"""Whether an expression's answer could change if a lookup had found more objects."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from enum import Flag

from verifier.cel.syntax import Node, parse


class Trend(Flag):
    """How a value may move as objects are added. A list rises by growing, and false rises to true."""

    FIXED = 0
    RISES = 1
    FALLS = 2
    ANY = 3

    @property
    def reversed(self) -> Trend:
        return {Trend.RISES: Trend.FALLS, Trend.FALLS: Trend.RISES}.get(self, self)

    def keeps(self, value: object) -> bool:
        """Whether this result would stand, however many objects were added."""
        return (
            self is Trend.FIXED or (self is Trend.RISES and value is True) or (self is Trend.FALLS and value is False)
        )


class Trends:
    """Finds the trends of one policy's expressions.

    `rising` names the lookup functions that give a list of objects. The trend of the others in `opaque` is unknown.
    """

    def __init__(
        self, variables: Mapping[str, str], opaque: Collection[str], rising: Collection[str] = ("related",)
    ) -> None:
        self._rising = rising
        self._variables = variables
        self._opaque = opaque
        self._known: dict[str, Trend] = {}

    def of(self, source: str) -> Trend:
        if source not in self._known:
            self._known[source] = self._trend(parse(source), {})
        return self._known[source]

    def _trend(self, node: Node, bound: Mapping[str, Trend]) -> Trend:
        children = node.children
        if node.kind == "name":
            return bound.get(node.value, Trend.FIXED)
        if node.kind in ("select", "index") and (children[0].kind, children[0].value) == ("name", "variables"):
            source = self._variables.get(node.value or children[1].value)
            return self.of(source) if source else Trend.ANY
        if node.is_bind:
            return self._trend(children[3], {**bound, children[1].value: self._trend(children[2], bound)})
        if node.is_macro:
            # Finding more objects does not change an item that was already found.
            over = self._trend(children[0], bound)
            inner = {**bound, **{variable.value: Trend.FIXED for variable in node.variables}}
            if node.is_pair_loop and over:
                inner[children[1].value] = Trend.ANY  # It may change the item's index, though.
            return _of_macro(node.value, over, [self._trend(body, inner) for body in node.bodies])
        parts = [self._trend(child, bound) for child in children]
        if node.kind == "call" and node.value in self._rising:
            return Trend.ANY if any(parts) else Trend.RISES
        if node.kind == "call" and node.value in self._opaque:
            return Trend.ANY
        return _of_operation(node, parts) if any(parts) else Trend.FIXED


def _of_macro(name: str, over: Trend, bodies: list[Trend]) -> Trend:
    if name in ("exists", "filter"):
        return over | bodies[0]
    if name == "all":
        return over.reversed | bodies[0]
    if name in ("map", "transformList") and not bodies[-1]:
        return over | bodies[0]
    return Trend.ANY if over or any(bodies) else Trend.FIXED


def _of_operation(node: Node, parts: list[Trend]) -> Trend:
    if node.kind in ("call", "method") and node.value in ("size", "dyn"):
        return parts[0]
    match node.qualified_name, parts:
        case "sets.contains", [_, held, wanted]:
            return held | wanted.reversed
        case "sets.intersects", [_, left, right]:
            return left | right
    match node.kind, node.value, parts:
        case "operator", "!", [operand]:
            return operand.reversed
        case "operator", "&&" | "||", [left, right]:
            return left | right
        case "operator", "+", [left, right] if all(map(_is_a_count_or_list, node.children)):
            return left | right
        case "operator", ">" | ">=" | "<" | "<=", [left, right]:
            return left | right.reversed if node.value[0] == ">" else left.reversed | right
        case "operator", "==" | "!=", [left, right] if any(map(_is_nothing, node.children)):
            return (left | right).reversed if node.value == "==" else left | right
        case "operator", "in", [Trend.FIXED, held]:
            return held
        case "operator", "?:", [Trend.FIXED, then, otherwise]:
            return then | otherwise
    return Trend.ANY


def _is_nothing(node: Node) -> bool:
    return (node.kind == "list" and not node.children) or (node.kind == "literal" and repr(node.value) == "0")


def _is_a_count_or_list(node: Node) -> bool:
    """Only these are safe to add. A sum with a negative number could pass through zero as it rises."""
    return node.kind in ("call", "method") and node.value in ("size", "related", "filter", "map")
