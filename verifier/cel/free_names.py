"""Replace the variables of an expression that was written for another tool."""

from __future__ import annotations

from collections.abc import Callable, Collection

from verifier.cel.syntax import Node, parse, splice

Replace = Callable[[str, tuple[str, ...]], str | None]
"""Is given a name, and the fields or the method that follow it. It returns the new text, or None to keep the name."""


def with_names_replaced(source: str, replace: Replace, reserved: Collection[str] = ()) -> str:
    """The expression with each free name replaced. Raises CelSyntaxError.

    A macro's variable that is `reserved` is renamed, so that it cannot hide a name in the new text.
    """
    tree = parse(source)
    taken = {node.value for node in tree.walk() if node.kind == "name"}

    def renamed(name: str) -> str:
        new = name
        while name in reserved and new in taken:
            new += "_"
        return new

    def text(node: Node, bound: frozenset[str], after: tuple[str, ...]) -> str:
        if node.kind == "name":
            new = renamed(node.value) if node.value in bound else replace(node.value, after)
            return source[node.start : node.end].replace(node.value, new or node.value, 1)
        if node.is_macro or node.is_bind:
            inner = bound | {str(local.value) for local in node.variables}
            outside = (node.children[0], node.children[2]) if node.is_bind else node.children[:1]
            return splice(source, node, lambda child: text(child, bound if child in outside else inner, ()))
        steps = _steps(node, after)
        return splice(source, node, lambda child: text(child, bound, steps if child is node.children[0] else ()))

    return text(tree, frozenset(), ())


def _steps(node: Node, after: tuple[str, ...]) -> tuple[str, ...]:
    """What follows the node's first child."""
    if node.kind == "select":
        return node.value, *after
    if node.kind == "index" and node.children[1].kind == "literal" and isinstance(node.children[1].value, str):
        return node.children[1].value, *after
    return (f"{node.value}()",) if node.kind == "method" else ()
