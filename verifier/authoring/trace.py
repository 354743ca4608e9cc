"""The value of each part of an expression.

Each part is evaluated as an expression of its own, with the same guards, so a trace shows nothing that could not be
asked for directly.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from verifier.authoring.inquiry import Viewpoint
from verifier.cel import CelError, CelSyntaxError
from verifier.cel.syntax import Node, parse
from verifier.model.errors import EvidenceError
from verifier.secrets.masks import MASK, hides_something, shown_value

MAX_STEPS = 500
MAX_ITEMS_SHOWN = 3
MAX_ITEMS_TRIED = 50
"""How many items of a loop are evaluated one by one, if they cannot all be evaluated at once."""

_Scope = tuple[tuple[str, str], ...]
"""The variables that macros have bound, outermost first, each with an expression for its value."""


@dataclass(slots=True)
class TracedPart:
    """A part of an expression, with its value or its error. All of it is safe to show."""

    expression: str
    value: Any = None
    error: str | None = None
    parts: list[TracedPart] = field(default_factory=list)
    left_out: int = 0
    """The number of items or parts that are not shown."""


def answer(viewpoint: Viewpoint, source: str, *, traced: bool) -> TracedPart:
    progress = _Progress(MAX_STEPS if traced else 0)
    step = _Tracer(viewpoint, source, progress).step(parse(source), ())
    _mask(step, progress.guesses)
    return step


@dataclass(slots=True)
class _Progress:
    """What the tracers of an expression and of its policy's variables share."""

    steps_left: int
    guesses: set[str] = field(default_factory=set)
    """The literals that were held against a secret. Such a literal is likely to be the secret itself."""


@dataclass(slots=True)
class _Tracer:
    viewpoint: Viewpoint
    source: str
    progress: _Progress

    def step(self, node: Node, scope: _Scope) -> TracedPart:
        """Raises CelSyntaxError for a part that is no expression by itself, such as the `sets` of `sets.contains`."""
        step = TracedPart(self._text(node))
        try:
            step.value = _shown(self._value(step.expression, scope), _field_name(node))
        except (CelError, EvidenceError) as error:
            if isinstance(error, CelSyntaxError):
                raise
            step.error = str(error)
        if self.progress.steps_left > 0:
            self.progress.steps_left -= 1
            step.parts = list(self._parts(node, scope, step))
        else:
            step.left_out = len(node.children)
        return step

    def _text(self, node: Node) -> str:
        return self.source[node.start : node.end]

    def _value(self, text: str, scope: _Scope) -> Any:
        for name, bound in reversed(scope):
            text = f"cel.bind({name}, {bound}, {text})"
        return self.viewpoint.value_of(text)

    def _steps(self, nodes: tuple[Node, ...], scope: _Scope) -> Iterator[TracedPart]:
        for node in nodes:
            if not _is_constant(node):
                with suppress(CelSyntaxError):
                    yield self._unwrapped(node, scope) or self.step(node, scope)

    def _unwrapped(self, node: Node, scope: _Scope) -> TracedPart | None:
        """An optional, such as `a.?b`, cannot be a result, so the step shows what it holds."""
        if not any(each.optional or each.value == "optional" for each in node.walk()):
            return None
        text = self._text(node)
        try:
            if self._value(f"({text}).hasValue()", scope):
                return TracedPart(text, _shown(self._value(f"({text}).value()", scope), _field_name(node)))
        except CelError:
            return None
        return TracedPart(text, "(absent)")

    def _parts(self, node: Node, scope: _Scope, step: TracedPart) -> Iterator[TracedPart]:
        children = node.children
        if _is_path(node):
            yield from self._variable(node, scope)
            # The objects on the way are large, and of interest only where the path breaks off.
            yield from self._steps(children[:1] if step.error else (), scope)
        elif node.is_has:
            yield from self._steps(children if step.value else children[0].children[: bool(step.error)], scope)
        elif node.is_bind:
            yield from self._steps(children[2:3], scope)
            yield from self._steps(children[3:], (*scope, (children[1].value, self._text(children[2]))))
        elif node.is_macro:
            yield from self._steps(children[:1], scope)
            yield from self._loop(node, scope, step)
        elif node.kind == "operator" and node.value == "?:":
            yield from self._steps(children[:1], scope)
            with suppress(CelError):
                taken = children[1] if self._value(self._text(children[0]), scope) is True else children[2]
                yield from self._steps((taken,), scope)
        else:
            parts = list(self._steps(children, scope))
            if step.error and any(hides_something(each.value) for each in parts):
                literals = (each for child in children if _is_constant(child) for each in child.walk())
                self.progress.guesses.update(
                    self._text(each)
                    for each in literals
                    if isinstance(each.value, str | bytes) and each.kind == "literal"
                )
            yield from parts

    def _variable(self, node: Node, scope: _Scope) -> Iterator[TracedPart]:
        """The expression behind `variables.NAME`."""
        while node.children and node.children[0].children:
            node = node.children[0]
        if node.children and node.children[0].value == "variables" and "variables" not in dict(scope):
            source = self.viewpoint.policy.body.variables.get(_field_name(node))
            if source:
                yield from _Tracer(self.viewpoint, source, self.progress)._steps((parse(source),), ())

    def _loop(self, node: Node, scope: _Scope, step: TracedPart) -> Iterator[TracedPart]:
        """A step for each of a few items. Those that decide the result come first."""
        over = f"({self._text(node.children[0])})"
        try:
            items = self._value(over, scope)
        except CelError:
            return
        if not isinstance(items, list | dict):
            return
        names, bodies = [each.value for each in node.variables], node.bodies
        keys = sorted(items, key=str) if isinstance(items, dict) else list(range(len(items)))

        def scope_of(key: Any) -> _Scope:
            written = json.dumps(key, ensure_ascii=False)
            item = f"{over}[{written}]"
            if len(names) == 2:  # The item is bound first, since the key's name may hide one that `over` reads.
                return (*scope, (names[1], item), (names[0], written))
            return (*scope, (names[0], written if isinstance(items, dict) else item))

        body = self._text(bodies[0])
        outcomes: list[Any] = []
        if isinstance(items, list):
            with suppress(CelError):
                macro = "map" if len(names) == 1 else "transformList"
                outcomes = self._value(f"{over}.{macro}({', '.join(names)}, {body})", scope)
        outcomes = outcomes or [self._outcome(body, scope_of(key)) for key in keys[:MAX_ITEMS_TRIED]]
        deciding = node.value != "all"
        telling = [key for key, each in zip(keys, outcomes, strict=False) if each is deciding or each is CelError]
        shown = list(dict.fromkeys([*telling, *keys]))[:MAX_ITEMS_SHOWN]
        step.left_out = len(keys) - len(shown)
        for key in shown:
            inner = scope_of(key)
            item = TracedPart(
                f"{names[-1]} (item {json.dumps(key, ensure_ascii=False)})", parts=[*self._steps(bodies, inner)]
            )
            is_key = isinstance(items, dict) and len(names) == 1
            item.value = _shown(key) if is_key else _shown(items[key], str(key))
            yield item

    def _outcome(self, body: str, scope: _Scope) -> Any:
        try:
            return self._value(body, scope)
        except CelError:
            return CelError


def _mask(step: TracedPart, guesses: set[str]) -> None:
    for guess in guesses:
        step.expression = step.expression.replace(guess, MASK)
    for part in step.parts:
        _mask(part, guesses)


def _is_constant(node: Node) -> bool:
    return all(each.kind in ("literal", "list", "map") or each.value == "-" for each in node.walk())


def _is_path(node: Node) -> bool:
    if node.kind == "select" or (node.kind == "index" and node.children[1].kind == "literal"):
        return _is_path(node.children[0])
    return node.kind == "name"


def _field_name(node: Node) -> str:
    name = node.children[1].value if node.kind == "index" else node.value if node.kind == "select" else ""
    return name if isinstance(name, str) else ""


def _shown(value: Any, name: str = "") -> Any:
    if isinstance(value, timedelta):  # It is written as CEL's `duration()` takes it.
        return f"{value.total_seconds():.6f}".rstrip("0").rstrip(".") + "s"
    return shown_value(value, name)
