"""Values of one type where an expression needs another, such as `replicas == '3'`, which is never true."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.authoring.lint.fields import Spot
from verifier.cel.syntax import Node

_NOUNS: dict[type, str] = {
    str: "text",
    int: "a number",
    float: "a number",
    bool: "a boolean",
    dict: "a map",
    list: "a list",
}
_TEXT, _NUMBER, _BOOLEAN = _NOUNS[str], _NOUNS[int], _NOUNS[bool]
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_OF_TEXT = ("startsWith", "endsWith", "matches", "lowerAscii", "upperAscii", "split", "trim", "substring", "find")
_RESULTS = {"size": _NUMBER, "int": _NUMBER, "double": _NUMBER, "string": _TEXT}


def nouns_of(node: Node, spot: Spot) -> set[str]:
    """What the value may be. It is empty if that is not known."""
    if node.kind == "literal":
        return {_NOUNS[type(node.value)]} if type(node.value) in _NOUNS else set()
    if node.kind in ("call", "method") and node.value in _RESULTS:
        return {_RESULTS[node.value]}
    # A spelling, such as that of a quantity, may give a declared value another type.
    if node.optional or not all(schema.types and not schema.spelling for schema in spot.schemas):
        return set()
    return {_NOUNS[each] for schema in spot.schemas for each in schema.types}


def is_never_boolean(node: Node, spot: Spot) -> bool:
    return bool(nouns := nouns_of(node, spot)) and _BOOLEAN not in nouns


def misfits(node: Node, spots: Sequence[Spot]) -> Iterator[tuple[Node, str]]:
    """Each operand of this node that is a field of the wrong type, and what is wrong. `spots` are its children's."""
    operands = list(zip(node.children, spots, strict=True))
    if node.kind == "operator" and node.value in _COMPARISONS:
        for one, other in (operands, operands[::-1]):
            if faults := list(_unless(*one, nouns_of(*other), "is compared with")):
                yield from faults
                return
    elif node.kind == "operator" and node.value == "in" and node.children[1].kind == "list":
        listed = [nouns_of(each, Spot()) for each in node.children[1].children]
        yield from _unless(*operands[0], set().union(*listed) if all(listed) else set(), "is looked for among")
    elif node.kind == "operator" and node.value in ("&&", "||", "!", "?:"):
        for each in operands[:1] if node.value == "?:" else operands:
            yield from _unless(*each, {_BOOLEAN}, "is used as")
    elif node.kind == "method" and node.value in _OF_TEXT:
        yield from _unless(*operands[0], {_TEXT}, f"{node.value}() takes")
    elif node.kind in ("call", "method") and node.value == "size" and operands:
        yield from _unless(*operands[0], {_TEXT, _NOUNS[list], _NOUNS[dict]}, "size() takes")


def _unless(node: Node, spot: Spot, wanted: set[str], verb: str) -> Iterator[tuple[Node, str]]:
    if spot.schemas and (nouns := nouns_of(node, spot)) and wanted and nouns.isdisjoint(wanted):
        yield node, f"`{spot.name}` is {' or '.join(sorted(nouns))}, but {verb} {' or '.join(sorted(wanted))}"
