"""Which parts of its variables, and of its functions' results, an expression can see, and what it saw there."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import field
from typing import Any, Literal, NamedTuple

from verifier.cel.api import CelError
from verifier.cel.syntax import Node
from verifier.model.errors import EvidenceError
from verifier.model.opaque import Opaque
from verifier.model.records import record
from verifier.model.schema import ABSENT

Use = Literal["presence", "identity", "value"]
_SHALLOW_CALLS = (("call", "size"), ("method", "size"), ("call", "type"))


class PathRead(NamedTuple):
    """A path that an expression names. Its use is `identity` when it is only an operand of `==` or `!=`."""

    variable: str
    path: tuple[str, ...]
    use: Use


@record(slots=True)
class Need:
    """What is needed of one value. `Need()` asks only that it be there."""

    whole: bool = False
    fields: dict[str, Need] = field(default_factory=dict)
    items: Need | None = None
    """What is needed of each item, if a macro, `size` or `type` ranges over the value. A map then needs every key."""


class _Place(NamedTuple):
    """Where a subexpression's value comes from. Only places that a plain path reaches have a variable."""

    need: Need
    variable: str | None = None
    path: tuple[str, ...] = ()


_Scope = Mapping[str, _Place | None]


class Analysis:
    """Follows paths through selections, macros and `cel.bind`. Any other use of a value needs all of it."""

    def __init__(self, tree: Node, variables: Collection[str], functions: Collection[str]) -> None:
        self.variables = Need()
        self.results: dict[str, Need] = {}
        self._declared = variables
        self._functions = functions
        self._reads: dict[PathRead, None] = {}
        self._use(self._trace(tree, {}), "value")
        self.reads = tuple(self._reads)

    def _use(self, place: _Place | None, use: Use) -> None:
        if place is not None:
            place.need.whole |= use != "presence"
            self._record(place, use)

    def _record(self, place: _Place, use: Use) -> None:
        if place.variable is not None:
            self._reads[PathRead(place.variable, place.path, use)] = None

    def _items(self, place: _Place | None) -> _Place | None:
        if place is None:
            return None
        self._record(place, "value")
        place.need.items = place.need.items or Need()
        return _Place(place.need.items)

    def _field(self, node: Node, key: str, scope: _Scope) -> _Place | None:
        place = self._trace(node, scope)
        if place is None:
            return None
        return _Place(place.need.fields.setdefault(key, Need()), place.variable, (*place.path, key))

    def _trace(self, node: Node, scope: _Scope) -> _Place | None:
        """Note what the node's operands need. Returns its place if the caller decides how much of that is needed."""
        children = node.children
        if node.kind == "name":
            if node.value in scope or node.value not in self._declared:
                return scope.get(node.value)
            return _Place(self.variables.fields.setdefault(node.value, Need()), node.value)
        if node.kind == "select":
            return self._field(children[0], node.value, scope)
        if node.kind == "index" and _is_string(children[1]):
            return self._field(children[0], children[1].value, scope)
        if node.is_bind:
            place = self._trace(children[2], scope)
            return self._trace(children[3], {**scope, children[1].value: place})
        if node.is_macro:
            return self._macro(node, scope)
        if node.is_has or (node.kind == "method" and node.value == "hasValue" and len(children) == 1):
            self._use(self._trace(children[0], scope), "presence")
        elif node.kind == "operator" and node.value == "in" and _is_string(children[0]):
            self._use(self._field(children[1], children[0].value, scope), "presence")
        elif (node.kind, node.value) in _SHALLOW_CALLS and len(children) == 1:
            self._items(self._trace(children[0], scope))
        elif node.kind == "operator" and node.value in ("==", "!=") and _is_null(children[1]):
            if place := self._trace(children[0], scope):
                # Asking for a field, whichever, gives a map without its other content, and any other value as it is.
                place.need.fields.setdefault("", Need())
                self._record(place, "identity")
        else:
            use: Use = "identity" if node.kind == "operator" and node.value in ("==", "!=") else "value"
            for child in children:
                self._use(self._trace(child, scope), use)
            if node.kind == "call" and node.value in self._functions:
                return _Place(self.results.setdefault(node.value, Need()))
        return None

    def _macro(self, node: Node, scope: _Scope) -> _Place | None:
        place = self._trace(node.children[0], scope)
        if not node.is_loop:
            self._use(place, "value")
        # `Need.items` keeps only the keys of a map, so a macro that sees values too was given the whole range above.
        item = None if node.is_pair_loop else self._items(place)
        inner = {**scope, **{variable.value: item for variable in node.variables}}
        for body in node.bodies:
            self._use(self._trace(body, inner), "value")
        # A filter's result holds the range's own items, so what is needed of one is needed of the other.
        return _Place(place.need) if place and node.value == "filter" else None


def _is_string(node: Node) -> bool:
    return node.kind == "literal" and isinstance(node.value, str)


def _is_null(node: Node) -> bool:
    return node.kind == "literal" and node.value is None


def cite(reads: Sequence[PathRead], bindings: Mapping[str, Any]) -> dict[str, Any]:
    """The value at each path that was read, in source order, as evidence for a finding.

    A value that cannot be read is left out, since calling it absent could be wrong.
    """
    parents = {(read.variable, read.path[:length]) for read in reads for length in range(len(read.path))}
    cited = {}
    for variable, path, use in reads:
        if use == "presence" and (variable, path) in parents:
            continue  # The longer path shows that this one is present.
        try:
            steps, value = _follow(bindings, (variable, *path))
            cited[variable + "".join(map(_printed, steps[1:]))] = _solid(value)
        except (CelError, EvidenceError, RecursionError):
            continue
    return cited


def _follow(value: Any, steps: tuple[str, ...]) -> tuple[tuple[str, ...], Any]:
    for index, step in enumerate(steps):
        if isinstance(value, list | tuple | Opaque):
            return steps[:index], value
        value = value.get(step, ABSENT) if isinstance(value, Mapping) else ABSENT
    return steps, value


def _solid(value: Any) -> Any:
    """The value without lazy mappings, which could fail later in an output."""
    if isinstance(value, Mapping):
        return {key: _solid(item) for key, item in value.items()}
    return [_solid(item) for item in value] if isinstance(value, list | tuple) else value


def _printed(key: str) -> str:
    return f".{key}" if key.isascii() and key.isidentifier() else f"[{key!r}]"
