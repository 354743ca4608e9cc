"""Valid CEL that cel-expr-python refuses or gets wrong, written in a way that it takes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from verifier.cel.api import MAX_NESTING, CelError, Function
from verifier.cel.handover import Handover
from verifier.cel.reads import Need
from verifier.cel.syntax import Node, parse, splice


def _merged(entries: list[Any]) -> dict[Any, Any]:
    if not all(isinstance(entry, dict) for entry in entries):
        raise CelError("transformMapEntry() needs a map for each item")
    merged = {key: value for entry in entries for key, value in entry.items()}
    if len(merged) < sum(map(len, entries)):
        raise CelError("two items give the same key")
    handover = Handover()
    handover.prune(merged, Need(whole=True))
    if handover.withheld:
        raise CelError("a map that a macro builds cannot hold a time, a NUL or an integer beyond 64 bits")
    return merged


MERGED = Function("_merged", (1,), _merged)


def rewritten(source: str, rewrite: Callable[[Node, list[str]], str | None]) -> str:
    """`rewrite` gets each node with the texts of its children, and returns None to keep the node."""

    def text(node: Node) -> str:
        parts = {child: text(child) for child in node.children}
        return rewrite(node, list(parts.values())) or splice(source, node, parts.__getitem__)

    return text(parse(source, 4 * MAX_NESTING))


def with_known_macros(node: Node, parts: list[str]) -> str | None:
    """The library cannot run the macros that build maps. It has `exists_one` for one variable, `existsOne` for two."""
    if node.is_pair_loop and node.value in ("transformMap", "transformMapEntry"):
        entry = f"{{{parts[1]}: {parts[-1]}}}" if node.value == "transformMap" else parts[-1]
        return f"{MERGED.name}({parts[0]}.transformList({', '.join([*parts[1:-1], entry])}))"
    if (node.is_loop and node.value == "existsOne") or (node.is_pair_loop and node.value == "exists_one"):
        return f"{parts[0]}.{'exists_one' if node.is_loop else 'existsOne'}({', '.join(parts[1:])})"
    return None


def with_untyped_order(node: Node, parts: list[str]) -> str | None:
    """The library can order an integer and a double, but its type checker refuses to."""
    is_order = node.kind == "operator" and node.value in ("<", "<=", ">", ">=")
    return f"(dyn({parts[0]}) {node.value} dyn({parts[1]}))" if is_order else None


def with_cleared_loops(node: Node, parts: list[str]) -> str | None:
    """A loop that ends early leaves its item behind, and the library gives that to the next `cel.bind` as its value.

    An empty loop in the same place runs to its end, and so clears what was left.
    """
    if not (node.is_macro and node.value in ("all", "exists")):
        return None
    names = ", ".join(parts[1:-1])
    return f"({parts[0]}.{node.value}({names}, {parts[-1]}) ? [].all({names}, true) : [].exists({names}, true))"


def with_plain_defaults(node: Node, parts: list[str]) -> str | None:
    """Kubernetes lets `a.b.orValue(c)` give `a.b` although that is no optional, and published policies rely on it."""
    if (node.kind, node.value, len(parts)) != ("method", "orValue", 2) or node.children[0].kind != "select":
        return None
    step = node.children[0]
    while step.kind in ("select", "index") and not step.optional:
        step = step.children[0]
    if step.optional:
        return None
    return f"cel.bind(_o, dyn({parts[0]}), type(_o) == optional_type ? dyn(_o.orValue({parts[1]})) : _o)"
