"""The checks that look inside a CEL expression."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from verifier.authoring.lint.diagnostics import LintFault
from verifier.authoring.lint.fields import Spot
from verifier.authoring.lint.scalars import is_never_boolean, misfits
from verifier.cel.syntax import TRANSFORMS, Node
from verifier.policy.policy import Written

_ARITHMETIC = ("+", "-", "*", "/", "%")
_NOT_BOOLEAN = ("size", "filter", "map", "string", "int", "double", "timestamp", "duration", "related", "coverage")
_NOT_BOOLEAN_METHODS = (*TRANSFORMS, "find", "findAll", "sum", "indexOf", "lastIndexOf", "compareTo", "validate")


class FieldWalk:
    """Follows selections, macros and `cel.bind` through the schemas, and collects the fields that cannot exist."""

    def __init__(self, written: Written, variables: Mapping[str, Spot]) -> None:
        self._written = written
        self._variables = variables
        self.faults: list[LintFault] = []

    def visit(self, node: Node, scope: Mapping[str, Spot]) -> Spot:
        children = node.children
        if node.kind == "name":
            return scope.get(node.value, Spot())
        if node.is_bind:
            return self.visit(children[3], {**scope, str(children[1].value): self.visit(children[2], scope)})
        if node.is_macro:
            ranged = self.visit(children[0], scope)
            inner = {**scope, str(children[1].value): Spot(), str(node.variables[-1].value): ranged.item()}
            for body in node.bodies:
                self.visit(body, inner)
            return ranged if node.value == "filter" and ranged.item().schemas else Spot()
        spots = [self.visit(child, scope) for child in children]
        for operand, message in misfits(node, spots):
            next_step = "Correct the value or its quotes, or convert it with int() or string()."
            self.faults.append(LintFault("error", "wrong-type", message, next_step, self._written.steps, operand.start))
        if node.kind == "select":
            if children[0].kind == "name" and children[0].value == "variables":
                return self._variables.get(node.value, Spot())
            return self._field(spots[0], node.value, children[0].end)
        if node.kind == "index":
            key = children[1].value if children[1].kind == "literal" else None
            return self._field(spots[0], key, children[0].end) if isinstance(key, str) else spots[0].item()
        if node.kind == "operator" and node.value == "?:" and children[2].kind == "list" and not children[2].children:
            return spots[1]
        return Spot()

    def _field(self, spot: Spot, name: str, after: int) -> Spot:
        found = spot.field(name)
        if isinstance(found, Spot):
            return found
        offset = max(self._written.text.find(name, after), after)
        self.faults.append(found._replace(steps=self._written.steps, offset=offset))
        return Spot()


def never_boolean(node: Node, spot: Spot) -> bool:
    if node.kind == "literal":
        return not isinstance(node.value, bool)
    if node.kind == "operator" and node.value == "?:":
        return any(never_boolean(branch, Spot()) for branch in node.children[1:])
    if node.kind == "method" and node.value in _NOT_BOOLEAN_METHODS:
        return True
    if node.kind in ("operator", "call", "method"):
        return node.value in _ARITHMETIC or node.value in _NOT_BOOLEAN
    is_container = bool(spot.schemas) and all(each.fields or each.values or each.items for each in spot.schemas)
    return node.kind in ("list", "map") or is_container or is_never_boolean(node, spot)


def required_alls(node: Node) -> Iterator[Node]:
    """The `all` macros that count toward the expression being true, so not those that are negated."""
    if node.is_macro and node.value == "all":
        if node.children[0].kind != "list":
            yield node
    elif node.kind == "operator" and node.value in ("&&", "||", "?:"):
        for child in node.children[node.value == "?:" :]:
            yield from required_alls(child)
    elif node.is_bind:
        yield from required_alls(node.children[3])


def considers_emptiness(tree: Node, ranged: Node) -> bool:
    """Whether the expression asks for the size of that list, or for an item of it."""
    is_filtered = ranged.is_loop and ranged.value == "filter"
    # `!list.exists(...)` is true on an empty list too.
    negated = {node.children[0] for node in tree.walk() if node.kind == "operator" and node.value == "!"}
    for node in tree.walk():
        if node.is_macro and node.value in ("exists", "exists_one", "existsOne") and node not in negated:
            if _same(node.children[0], ranged) or (is_filtered and _same(node.children[0], ranged.children[0])):
                return True
        elif node.children and _same(node.children[0], ranged):
            sized = node.kind in ("call", "method") and node.value == "size"
            if sized or (node.kind == "operator" and node.value in ("==", "!=") and node.children[-1].kind == "list"):
                return True
    return False


def _same(left: Node, right: Node) -> bool:
    alike = (left.kind, left.value, len(left.children)) == (right.kind, right.value, len(right.children))
    return alike and all(map(_same, left.children, right.children))
