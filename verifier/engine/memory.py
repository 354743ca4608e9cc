"""Lets a repeated evaluation skip the pairs that no change can have affected.

Only a pair with nothing to report is remembered, together with all that its expressions asked for.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from verifier.cel import CelLibrary, Expression, Function
from verifier.engine.resources import Assessor
from verifier.engine.subject import Setting
from verifier.model.coverage import ANY, Read
from verifier.model.report import ResourceReport
from verifier.model.sides import Entry, Pair, ResourceId
from verifier.policy.policy import Policy

_NOW = re.compile(r"\bnow\b")
_FAILED = object()

_Call = tuple[int, tuple[Any, ...], Any]
"""A function, by its place among those that were noted, with its arguments and its result."""


@dataclass(slots=True)
class _Remembered:
    pair: Pair
    result: ResourceReport
    kinds: set[str]
    """The kinds that it looked up. With ANY, every change counts."""
    calls: list[_Call]
    """Each call of another function of the domain."""
    asked_coverage: bool
    used_rules: set[str]
    applied: set[Policy]
    equivalences: Counter[str]


@dataclass(slots=True)
class _Round:
    """What one evaluation leaves for the next."""

    basis: object = None
    entries: dict[str, list[Entry]] = field(default_factory=dict)
    reads: set[Read] = field(default_factory=set)
    pairs: dict[ResourceId, _Remembered] = field(default_factory=dict)
    assumed: Collection[str] = ()


class Memory:
    """Serves the evaluations of one render under one library of policies, one after the other."""

    def __init__(self) -> None:
        self.recalled = 0
        """How many pairs the last evaluation skipped."""
        self._last, self._this = _Round(), _Round()
        self._functions: list[Callable[..., Any]] = []
        self._calls: list[_Call] = []
        self._lookups: Collection[str] = ()
        self._changed: set[str] = set()

    def noting(self, functions: Iterable[Function], lookups: Collection[str]) -> list[Function]:
        """The domain's functions. Those that may read the evidence, and do not say which kind, note their calls."""
        self._lookups, noted = {*lookups, "declaration"}, []
        for each in functions:
            if not (isinstance(each, CelLibrary) or each.exact or each.name in lookups):
                noted.append(replace(each, call=partial(self._call, len(self._functions), each.call)))
                self._functions.append(each.call)
            else:
                noted.append(each)
        return noted

    def begin(self, setting: Setting, declared: Sequence[Entry], assumed: Collection[str]) -> None:
        observation = setting.observation
        policies = [(each.digest, each.declared and each.declared.resources) for each in setting.rulebook.policies]
        # Rules expire by the day.
        basis = policies, setting.at.date(), observation.target, observation.details, observation.coverage.otherwise
        last, this = self._this, _Round(basis, {}, set(observation.coverage.reads), {}, assumed)
        for entry in (*observation.entries, *declared):
            this.entries.setdefault(entry.id.kind, []).append(entry)
        kinds = last.entries.keys() | this.entries.keys()
        self._changed = {kind for kind in kinds if last.entries.get(kind) != this.entries.get(kind)}
        self._changed |= {read.kind for read in last.reads ^ this.reads}
        is_comparable = last.basis == basis and ANY not in self._changed and not setting.strict
        self._last, self._this = _Round(pairs=last.pairs if is_comparable else {}, assumed=last.assumed), this
        self.recalled = 0

    def end(self) -> None:
        """Lets go of the functions, which hold the run's indexes."""
        self._last, self._functions, self._calls = _Round(), [], []

    def assess(self, pair: Pair, assessor: Assessor, setting: Setting) -> ResourceReport:
        known = self._last.pairs.get(pair.id)
        if known and self._still_holds(known, pair):
            self.recalled += 1
            known.pair, known.result = pair, assessor.cited_again(known.result, pair)
        else:
            known, may_be_kept = self._assessed(pair, assessor, setting)
            if not may_be_kept:
                return self._counted(known, assessor, setting)
        self._this.pairs[pair.id] = known
        return self._counted(known, assessor, setting)

    def _still_holds(self, known: _Remembered, pair: Pair) -> bool:
        changed = self._changed
        if known.pair != pair or (changed and ANY in known.kinds) or not changed.isdisjoint(known.kinds):
            return False
        if known.asked_coverage and self._last.assumed:  # Only asking again notes the assumption.
            return False
        try:
            return all(self._functions[place](*given) == result for place, given, result in known.calls)
        except Exception:  # Judging the pair reports it.
            return False

    def _assessed(self, pair: Pair, assessor: Assessor, setting: Setting) -> tuple[_Remembered, bool]:
        """Judges the pair with empty tallies, which then hold its own share."""
        tallies = setting.used_rules, setting.applied, assessor.equivalences
        setting.used_rules, setting.applied, assessor.equivalences = set(), set(), Counter()
        remarks = _remarks(setting)
        expressions: set[tuple[Policy, Expression]] = set()
        setting.rulebook.asked_for, self._calls = expressions, []
        result = assessor.assess(pair)
        calls = [(policy, *call) for policy, each in expressions for call in each.calls if call[0] in self._lookups]
        kinds = {_kind_looked_up(policy, given[0]) for policy, _, given in calls}
        asked_coverage = any(name == "coverage" for _, name, _ in calls)
        own = setting.used_rules, setting.applied, assessor.equivalences
        known = _Remembered(pair, result, kinds, self._calls, asked_coverage, *own)
        setting.used_rules, setting.applied, assessor.equivalences = tallies
        setting.rulebook.asked_for, self._calls = None, []
        is_quiet = not result.findings and remarks == _remarks(setting) and len(pair.observed) == 1
        return known, is_quiet and not any(_NOW.search(each.source) for _, each in expressions)

    @staticmethod
    def _counted(known: _Remembered, assessor: Assessor, setting: Setting) -> ResourceReport:
        setting.used_rules |= known.used_rules
        setting.applied |= known.applied
        assessor.equivalences.update(known.equivalences)
        return known.result

    def _call(self, place: int, call: Callable[..., Any], *given: Any) -> Any:
        result = _FAILED
        try:
            result = call(*given)
            return result
        finally:
            self._calls.append((place, given, result))


def _kind_looked_up(policy: Policy, kind: object) -> str:
    """A user's lookup that finds nothing is tested for mistakes, and that goes by all of the evidence."""
    return kind.partition(".")[0] if isinstance(kind, str) and policy.shipped else ANY


def _remarks(setting: Setting) -> int:
    return len(setting.advisories) + sum(map(len, setting.unchecked.values()))
