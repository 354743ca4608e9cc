"""Adapt an expression that was written for other variables."""

from __future__ import annotations

from verifier.cel.api import CelSyntaxError
from verifier.cel.syntax import Node, parse, splice

_TYPES = {"bool", "bytes", "double", "int", "list", "map", "null_type", "string", "type", "uint"}
_NAMESPACES = {"base64", "cel", "lists", "math", "optional", "sets", "strings"}


def rooted_at(source: str, variable: str) -> str:
    """The expression with each of its free names made a field of `variable`. Raises CelSyntaxError."""

    def text(node: Node, bound: frozenset[str]) -> str:
        if node.kind == "name" and node.value not in bound:
            return source[node.start : node.end].replace(node.value, f"{variable}.{node.value}", 1)
        if node.kind == "call" and node.value == "has" and not node.is_has:
            raise CelSyntaxError.at(source, node.start, "has() takes a field selection")
        if not (node.is_macro or node.is_bind):
            return splice(source, node, lambda child: text(child, bound))
        for local in node.variables:
            if local.value == variable:
                raise CelSyntaxError.at(source, local.start, f"the name `{variable}` is taken")
        inner = bound | {str(local.value) for local in node.variables}
        outside = node.children[2 if node.is_bind else 0]
        return splice(source, node, lambda child: text(child, bound if child is outside else inner))

    return text(parse(source), frozenset(_TYPES | _NAMESPACES))
