"""Parse the jq paths that JSONPath can express: fields, positions, `[]`, and `select` on equalities."""

from __future__ import annotations

import json
import re
from collections import deque
from dataclasses import dataclass
from typing import Any

from verifier.plugin import Item
from verifier_kubernetes.imports.conditions import holds
from verifier_kubernetes.imports.draft import Untranslatable
from verifier_kubernetes.imports.paths import Items, Steps, field

_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|\.?[A-Za-z_]\w*|[0-9]+|==|!=|\.\.|\S', re.ASCII)
_MAX_TOKENS = 300
_MAX_CHOICES = 64

Equality = tuple[tuple[str, ...], Any]
Condition = list[list[Equality]]
"""It holds if all the equalities of any one list do."""


@dataclass(frozen=True, slots=True)
class JqTarget:
    steps: Steps = ()
    when: tuple[str, ...] = ()
    """The CEL tests that come from a `select` on the whole object."""


def targets(expression: Any) -> list[JqTarget]:
    if not isinstance(expression, str):
        raise Untranslatable("it must be a string")
    found = _JqParser(expression).whole()
    if not all(each.steps for each in found):
        raise Untranslatable("it deletes the whole object")
    return found


class _JqParser:
    def __init__(self, text: str) -> None:
        self._tokens = deque(_TOKEN.findall(text))
        if len(self._tokens) > _MAX_TOKENS:
            raise Untranslatable("it is too long")

    def whole(self) -> list[JqTarget]:
        found = self._pipe([JqTarget()])
        self._expect("")
        return found

    def _pipe(self, given: list[JqTarget]) -> list[JqTarget]:
        while True:
            found = self._term(given)
            while self._accept(","):
                found = _bounded(found + self._term(given))
            if not self._accept("|"):
                return found
            given = found

    def _term(self, given: list[JqTarget]) -> list[JqTarget]:
        if self._accept("select"):
            self._expect("(")
            condition = self._condition()
            self._expect(")")
            given = _bounded([_selected(each, equalities) for each in given for equalities in condition])
        elif self._accept("("):
            given = self._pipe(given)
            self._expect(")")
        elif not self._next.startswith("."):
            raise self._unsupported()
        steps = self._steps()
        return [JqTarget(each.steps + steps, each.when) for each in given]

    def _steps(self) -> Steps:
        steps: list[str | int | Items] = []
        while True:
            if re.match(r"\.\w", self._next):
                steps.append(self._tokens.popleft()[1:])
            elif self._accept("."):
                if self._next.startswith('"'):
                    steps.append(self._literal())
                elif steps and self._next != "[":
                    raise self._unsupported()
            elif self._accept("["):
                step = None if self._next == "]" else self._literal()
                self._expect("]")
                steps.append(Items(optional=self._next == "?") if step is None else step)
            elif not self._accept("?"):
                return tuple(steps)

    def _condition(self) -> Condition:
        choices: Condition = []
        while True:
            together = self._comparison()
            while self._accept("and"):
                more = self._comparison()
                together = _bounded([left + right for left in together for right in more])
            choices += together
            if not self._accept("or"):
                return choices

    def _comparison(self) -> Condition:
        if self._accept("("):
            inner = self._condition()
            self._expect(")")
            return inner
        if not self._next.startswith("."):
            raise self._unsupported()
        steps = self._steps()
        names = tuple(step for step in steps if isinstance(step, str))
        if names != steps:
            raise Untranslatable("a `select` that looks into a list has no equal in a path")
        self._expect("==")
        return [[(names, self._literal())]]

    def _literal(self) -> Any:
        try:
            value = json.loads(self._next)
        except ValueError:
            raise self._unsupported() from None
        if type(value) not in (str, int):
            raise self._unsupported()
        self._tokens.popleft()
        return value

    @property
    def _next(self) -> str:
        return self._tokens[0] if self._tokens else ""

    def _accept(self, token: str) -> bool:
        return self._next == token and (not token or bool(self._tokens.popleft()))

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise self._unsupported()

    def _unsupported(self) -> Untranslatable:
        return Untranslatable(f"`{self._next}` has no equal in a path" if self._next else "it ends too early")


def _bounded(choices: list[Any]) -> list[Any]:
    if len(choices) > _MAX_CHOICES:
        raise Untranslatable("it has too many alternatives")
    return choices


def _selected(target: JqTarget, equalities: list[Equality]) -> JqTarget:
    if not target.steps:
        if any(names[:1] not in (("apiVersion",), ("kind",), ("metadata",)) for names, _ in equalities):
            raise Untranslatable("it selects by a field whose default would count, which it does not in Argo CD")
        # Argo CD deletes from each side separately, so a difference is hidden only if both sides are selected.
        tests = (holds(side, *each) for each in equalities for side in ("desired", "observed"))
        return JqTarget((), (*target.when, *tests))
    if not isinstance(last := target.steps[-1], Items):
        raise Untranslatable("a `select` is translated only on the whole object or after `[]`")
    terms = [last.test] if last.test else []
    for names, value in equalities:
        by_value = str(Item(0, 0, value, value, by_value=True))
        if not by_value.startswith("[?(@=="):
            raise Untranslatable("a path cannot hold the value that it selects by")
        terms.append("@" + "".join(map(field, names)) + by_value.removeprefix("[?(@").removesuffix(")]"))
    return JqTarget(
        (*target.steps[:-1], Items(" && ".join(terms), (*last.equalities, *equalities), last.optional)), target.when
    )
