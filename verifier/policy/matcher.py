"""Find the rules whose `match` fits a resource, without trying every rule on every resource."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar

from verifier.model.sides import ResourceId
from verifier.policy.formats import IgnorePolicy, Match

Rule = TypeVar("Rule")
_GLOB_MARKS = re.compile(r"[*?\[]")


def fits(globs: Sequence[str] | None, value: str) -> bool:
    if globs is None or value in globs:
        return True
    return any(_GLOB_MARKS.search(glob) and fnmatch.fnmatchcase(value, glob) for glob in globs)


def applies_in(policy: IgnorePolicy, environment: str | None) -> bool:
    return policy.environments is None or bool(environment and fits(policy.environments, environment))


def fits_kind(matches: Sequence[Match] | None, group: str, kind: str) -> bool:
    return matches is None or any(fits(match.group, group) and fits(match.kind, kind) for match in matches)


def _fits_object(match: Match, id: ResourceId, labels: Mapping[str, Any]) -> bool:
    return (
        fits(match.namespace, id.namespace)
        and fits(match.name, id.name)
        and all(
            isinstance(labels.get(key), str) and fits(globs, labels[key]) for key, globs in (match.labels or {}).items()
        )
    )


def _fits(matches: Sequence[Match] | None, id: ResourceId, labels: Mapping[str, Any]) -> bool:
    return matches is None or any(
        fits_kind([match], id.group, id.kind) and _fits_object(match, id, labels) for match in matches
    )


_Field = str | tuple[str]
"""`name`, `namespace`, or a label's key in a tuple."""
_Candidate = tuple[int, Match]


def _starts(globs: Sequence[str]) -> set[str]:
    """Whatever fits one of the globs starts with one of these."""
    return {_GLOB_MARKS.split(glob, maxsplit=1)[0] for glob in globs}


class _KindIndex:
    """Indexes each match by the literal prefix of its most selective field."""

    def __init__(self) -> None:
        self.always: set[int] = set()
        self._by_start: dict[tuple[_Field, int], dict[str, list[_Candidate]]] = {}

    def add(self, position: int, match: Match) -> None:
        fields: dict[_Field, Sequence[str] | None] = {"name": match.name, "namespace": match.namespace}
        fields |= {(key,): globs for key, globs in (match.labels or {}).items()}
        starts = {field: _starts(globs) for field, globs in fields.items() if globs}
        if not (match.name or match.namespace or match.labels):
            self.always.add(position)
            return
        field = max(starts, key=lambda each: min(map(len, starts[each])), default="name")
        for start in starts.get(field, {""}):
            self._by_start.setdefault((field, len(start)), {}).setdefault(start, []).append((position, match))

    def candidates(self, id: ResourceId, labels: Mapping[str, Any]) -> Iterator[_Candidate]:
        for (field, length), filed in self._by_start.items():
            value = getattr(id, field) if isinstance(field, str) else labels.get(field[0])
            if isinstance(value, str):
                yield from filed.get(value[:length], ())


class RuleIndex(Generic[Rule]):
    """Finds the rules for a resource. Equal answers are the same tuple object, so its id can key a cache."""

    def __init__(
        self,
        rules: Iterable[tuple[Sequence[Match] | None, Rule]],
        confined_to: Callable[[Rule], Iterable[ResourceId] | None] = lambda rule: None,
    ) -> None:
        """`confined_to` gives the only resources that a rule may apply to, or None if it has no such limit."""
        self._rules = list(rules)
        self._general: list[int] = []
        self._confined: dict[ResourceId, list[int]] = {}
        for position, (_, rule) in enumerate(self._rules):
            if (ids := confined_to(rule)) is None:
                self._general.append(position)
            for id in ids or ():
                self._confined.setdefault(id, []).append(position)
        self._kinds: dict[tuple[str, str], _KindIndex] = {}
        self._answers: dict[tuple[_KindIndex, frozenset[int]], tuple[Rule, ...]] = {}

    def matching(self, id: ResourceId, labels: Mapping[str, Any]) -> tuple[Rule, ...]:
        index = self._kinds.get((id.group, id.kind)) or self._index_kind(id.group, id.kind)
        candidates = index.candidates(id, labels)
        chosen = frozenset(position for position, match in candidates if _fits_object(match, id, labels))
        if confined := self._confined.get(id):
            chosen |= {position for position in confined if _fits(self._rules[position][0], id, labels)}
        answer = self._answers.get((index, chosen))
        if answer is None:
            answer = tuple(self._rules[position][1] for position in sorted(index.always | chosen))
            self._answers[index, chosen] = answer
        return answer

    def _index_kind(self, group: str, kind: str) -> _KindIndex:
        index = self._kinds[group, kind] = _KindIndex()
        for position in self._general:
            matches = self._rules[position][0]
            if matches is None:
                index.always.add(position)
            for match in matches or ():
                if fits(match.group, group) and fits(match.kind, kind):
                    index.add(position, match)
        return index
