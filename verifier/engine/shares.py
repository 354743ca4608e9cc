"""Assess many pairs in shares, which may be done by copies of this process. The report is the same either way."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from verifier.engine.opt_in import OptIns
from verifier.engine.resources import Assessor
from verifier.engine.subject import Setting
from verifier.model.records import record
from verifier.model.report import Advisory, ResourceReport
from verifier.model.sides import Pair, ResourceId

Result = TypeVar("Result")

SMALLEST_SHARE = 400
# A copy needs memory of its own for all that it reads. With several rounds, only a part is held twice at any time.
_LARGE_SHARE, _MOST_ROUNDS = 2500, 4
_MOST_HELD_TWICE = 10_000


@record(frozen=True, slots=True)
class Crew:
    """Who can do jobs at the same time."""

    size: int
    spread: Callable[[Sequence[Callable[[], Any]]], Iterator[Any]]
    """Gives the jobs' results in order."""
    start: Callable[[Callable[[], Any]], Callable[[], Any]]
    """Starts one job, and gives a function that waits for its result."""


def meanwhile(crew: Crew | None, job: Callable[[], Result], objects: int) -> Callable[[], Result]:
    """Has another process do a job that reads so many objects, if that pays. Otherwise it is done at once."""
    if crew and 2 * SMALLEST_SHARE <= objects <= _MOST_HELD_TWICE:
        return crew.start(job)
    result = job()
    return lambda: result


@record(slots=True)
class _Share:
    """All that assessing some pairs adds to a report. Policies and checks are given by their numbers."""

    resources: list[ResourceReport]
    advisories: list[Advisory]
    equivalences: Counter[str]
    unchecked: dict[int, dict[ResourceId | None, None]]
    applied: list[int]
    used_rules: set[str]
    assumed: set[str]
    suggested: set[str]


class Shares:
    def __init__(self, assessor: Assessor, setting: Setting, opt_ins: OptIns, assumed: set[str]) -> None:
        self._assessor, self._setting, self._opt_ins, self._assumed = assessor, setting, opt_ins, assumed
        self._policies, self._checks = setting.rulebook.policies, setting.rulebook.checks

    def assess(
        self, pairs: Sequence[Pair], assess: Callable[[Pair], ResourceReport], crew: Crew
    ) -> list[ResourceReport]:
        """What `assess` gives for each pair. It must keep its tallies in the objects that this was made with."""
        rounds = min(1 + len(pairs) // (crew.size * _LARGE_SHARE), _MOST_ROUNDS)
        count = max(1, min(crew.size * rounds, len(pairs) // SMALLEST_SHARE))
        # The first pairs compile the rules that most others need, and the copies inherit those.
        resources, pairs = list(map(assess, pairs[: SMALLEST_SHARE // 4])), pairs[SMALLEST_SHARE // 4 :]
        parts = (pairs[len(pairs) * number // count : len(pairs) * (number + 1) // count] for number in range(count))
        for share in crew.spread([partial(self._share, part, assess) for part in parts]):
            self._add(share)
            resources += share.resources
        return resources

    def _share(self, pairs: Sequence[Pair], assess: Callable[[Pair], ResourceReport]) -> _Share:
        """Lists and counts start empty, and are put back as they were. Adding to a set twice does no harm."""
        setting, assessor = self._setting, self._assessor
        before = setting.advisories, setting.unchecked, assessor.equivalences
        setting.advisories, setting.unchecked, assessor.equivalences = [], {}, Counter()
        share = _Share(
            resources=[assess(pair) for pair in pairs],
            advisories=setting.advisories,
            equivalences=assessor.equivalences,
            unchecked={self._checks.index(check): ids for check, ids in setting.unchecked.items()},
            applied=[number for number, policy in enumerate(self._policies) if policy in setting.applied],
            used_rules=setting.used_rules,
            assumed=self._assumed,
            suggested=self._opt_ins.named,
        )
        setting.advisories, setting.unchecked, assessor.equivalences = before
        return share

    def _add(self, share: _Share) -> None:
        setting = self._setting
        setting.advisories += share.advisories
        self._assessor.equivalences.update(share.equivalences)
        for number, ids in share.unchecked.items():
            setting.unchecked.setdefault(self._checks[number], {}).update(ids)
        setting.applied.update(self._policies[number] for number in share.applied)
        setting.used_rules |= share.used_rules
        self._assumed |= share.assumed
        self._opt_ins.named |= share.suggested
