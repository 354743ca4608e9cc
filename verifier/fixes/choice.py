"""Run a verification, and choose findings of it by resource, path or fingerprint."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from verifier.domain.fixes import Left, Mismatch
from verifier.engine.evaluation import Case
from verifier.engine.shown_sides import shown_pair
from verifier.engine.unexcused import Unexcused
from verifier.ledger.recorder import deviations_applied
from verifier.model.bare_names import refuse_ambiguous
from verifier.model.errors import usage_error
from verifier.model.finding import Finding
from verifier.model.report import Report, full_name, is_called
from verifier.model.sides import ResourceId
from verifier.model.verdict import Verdict
from verifier.policy.pattern import Reach, parse_pattern
from verifier.run.context import Progress
from verifier.run.entry import Waiting, judged, settled
from verifier.run.request import Request
from verifier.run.run import Run
from verifier.secrets.masks import MASK, hides_something

Picks = Mapping[str, Sequence[str]]
"""Values for any of `resource`, `path` and `fingerprint`. A finding must fit one value of each."""

_LISTED = 20


@dataclass(frozen=True, slots=True)
class Candidate:
    """A finding of a report. `unexcused` is set if it is a difference, and so could be excused by a rule."""

    id: ResourceId | None
    finding: Finding
    unexcused: Unexcused | None

    def __str__(self) -> str:
        name = self.id and full_name(self.id, group=False)
        return " ".join(filter(None, [name, self.finding.code, self.finding.path or self.finding.check]))


@dataclass(frozen=True, slots=True)
class Candidates:
    """A run, with each of its findings."""

    request: Request
    case: Case
    report: Report
    found: list[Candidate]


@dataclass(frozen=True, slots=True)
class Choice:
    """The chosen findings of a run: the differences that a fix can work on, and the rest."""

    run: Candidates
    mismatches: list[Mismatch]
    left: list[Left]


def run_for(request: Request, progress: Progress | None = None) -> Run:
    """A difference that the project's ledger allows for a time is no finding of this run. Raises InputError."""
    return Run(deviations_applied(request), progress)


def find_candidates(
    run: Run, at: datetime | None = None, wait: timedelta | None = None, waiting: Waiting | None = None
) -> Candidates:
    """With `wait`, these are the findings that are left once the target has settled. Raises InputError."""
    if wait is None:
        return candidates_in(run.request, run.case(), at)
    if at is not None or run.request.observed is not None:
        raise usage_error("--wait follows a live target, so it fits neither --observed nor --at", "Leave --wait out.")
    last = deque[Candidates](maxlen=1)

    def judge(case: Case) -> Report:
        last.append(candidates_in(run.request, case))
        return last[0].report

    settled(run, wait, judge, waiting, Run.refresh)
    return last[0]


def candidates_in(request: Request, case: Case, at: datetime | None = None) -> Candidates:
    seen: list[Unexcused] = []
    report = judged(replace(case, watch=lambda *told: seen.append(Unexcused(*told))), at)
    differences = {id(each.finding): each for each in seen}
    found = [
        Candidate(resource.id, finding, differences.get(id(finding)))
        for resource in report.resources
        for finding in resource.findings
    ]
    return Candidates(request, case, report, found + [Candidate(None, each, None) for each in report.findings])


def choose(run: Candidates, picks: Picks) -> Choice:
    """With no picks, every finding is chosen. Raises InputError."""
    choice = Choice(run, [], [])
    for each in picked(run.found, picks):
        finding = each.finding
        if each.unexcused and MASK in (finding.path or ""):
            choice.left.append(Left(each.id, finding, "its path holds a credential, and those are never printed"))
        elif each.unexcused and finding.verdict is Verdict.DRIFT:
            choice.mismatches.append(_mismatch(each.unexcused))
        else:
            choice.left.append(Left(each.id, finding, f"{finding.verdict.value}, not a difference: {finding.message}"))
    return choice


def _mismatch(unexcused: Unexcused) -> Mismatch:
    found = unexcused.ruling.difference
    shown = shown_pair(found.desired, found.observed, found.path, whole=True)
    return Mismatch(
        unexcused.finding,
        unexcused.subject.pair,
        found.path,
        found.desired,
        found.observed,
        found.default,
        found.reordered,
        found.partners,
        hides_something(list(shown)),
    )


def picked(found: Sequence[Candidate], picks: Picks) -> list[Candidate]:
    """Raises InputError for a value that picks nothing, since that is a typo or a finding that has gone."""
    for name in picks.get("resource", ()):
        refuse_ambiguous(name, (each.id for each in found if each.id))
    try:
        kept = [each for each in found if all(any(_fits(flag, one, each) for one in picks[flag]) for flag in picks)]
        idle = [(flag, one) for flag in picks for one in picks[flag] if not any(_fits(flag, one, x) for x in kept)]
    except ValueError as error:
        raise usage_error(f"--path is not valid: {error}", "Copy the path from the report.") from None
    if idle:
        flags = " and ".join(f"--{flag} {one}" for flag, one in idle)
        raise usage_error(f"no finding fits {flags}", how_to_pick(found))
    return kept


def how_to_pick(found: Sequence[Candidate]) -> str:
    if not found:
        return "Leave the flag out: this run has no findings."
    choices = "; ".join(f"{each.finding.fingerprint} {each}" for each in found[:_LISTED])
    return f"Pick with --resource, --path or --fingerprint: {choices}{'; ...' * (len(found) > _LISTED)}"


def _fits(flag: str, value: str, each: Candidate) -> bool:
    if flag == "path":
        pattern = parse_pattern(value)
        return each.unexcused is not None and pattern.reach(each.unexcused.ruling.difference.path) is Reach.COVERS
    if flag == "resource":
        return each.id is not None and is_called(each.id, value)
    return each.finding.fingerprint == value
