"""Check that each planned change reached the target. Ignore rules can hide a missing one from the verdict."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import takewhile
from typing import Any

from verifier.change.differences import Sighting
from verifier.change.plan import FieldChange, Plan
from verifier.change.predecessors import Earlier, redeclared
from verifier.domain.base import Domain
from verifier.model.digest import digest
from verifier.model.finding import Finding
from verifier.model.report import Report, ResourceReport, full_name
from verifier.model.sides import Pair, ResourceId
from verifier.model.times import format_time
from verifier.model.verdict import Verdict
from verifier.policy.formats import Selection
from verifier.policy.pattern import parse_pattern
from verifier.run.run import Run

_OR_ACCEPT = "If that is intended, record it with `verifier change accept`."


def with_shortfalls(
    report: Report, plan: Plan, domain: Domain, sightings: Sequence[Sighting], leftovers: Sequence[Pair]
) -> Report:
    """A copy of the report, with a finding for each planned change that is missing but would not be reported."""
    resources = {each.id: replace(each, findings=list(each.findings)) for each in report.resources}
    for id, finding in (*_not_arrived(plan, domain, sightings), *map(_left_over, leftovers)):
        findings = resources.setdefault(id, ResourceReport(*id)).findings
        if not any((each.code, each.path) == (finding.code, finding.path) for each in findings):
            findings.append(finding)
    return replace(report, resources=list(resources.values()))


def _not_arrived(plan: Plan, domain: Domain, sightings: Sequence[Sighting]) -> Iterator[tuple[ResourceId, Finding]]:
    """Only differences that were already excused in the plan are checked. Any other rule rejects the old value."""
    planned = {(one.resource, each.path): each for one in plan.changes for each in one.differences if each.excused_by}
    for now in sightings:
        change = planned.get((now.resource, now.finding.path))
        if (
            change
            and now.excused_by
            and not now.excused_by.policy.is_deviation
            and not _has_arrived(change, now, domain)
        ):
            message = (
                f"is not as planned; {now.excused_by.label} excuses what others do, but not a change that is missing"
            )
            yield now.pair.id, replace(now.finding, message=message, next_step=f"Deploy it. {_OR_ACCEPT}")


def _has_arrived(change: FieldChange, now: Sighting, domain: Domain) -> bool:
    """Whether the planned value seems to have been applied, and then changed by a writer that the rule allows."""
    if change.newly_declared is False:
        return True
    if change.code == "added":
        return domain.was_deployed(now.pair, now.path) is False
    if change.code == "missing-live":
        return now.is_platforms or not change.newly_declared
    was_written = (digest(change.before), change.written_by) != (digest(now.finding.observed), now.written_by)
    is_qualified = _is_qualified(now.finding.desired, now.finding.observed)
    if change.newly_declared:
        return was_written and (now.is_platforms or is_qualified)
    return was_written or now.is_platforms or is_qualified


def _is_qualified(declared: Any, observed: Any) -> bool:
    """Whether the observed value is the declared reference, with a mirror before it or a digest after it."""
    is_text = isinstance(declared, str) and isinstance(observed, str)
    return is_text and (observed.startswith(f"{declared}@") or observed.partition("@")[0].endswith(f"/{declared}"))


def _left_over(pair: Pair) -> tuple[ResourceId, Finding]:
    if pair.gap:
        return pair.id, Finding(pair.gap.code, Verdict.UNKNOWN, pair.gap.message, pair.gap.next_step)
    message = "was dropped from the declaration, but is still there"
    return pair.id, Finding("orphan-live", Verdict.DRIFT, message, f"Delete it. {_OR_ACCEPT}")


def change_selection(plan: Plan, run: Run, earlier: Earlier, started: datetime) -> Selection | None:
    """Enables the domain's read-back policies for what the plan changes, unless the user has chosen otherwise."""
    chosen = run.library.selection
    settled = {*chosen.enable, *chosen.disable, *(each.name for each in run.library.own)}
    names = [name for name in run.domain.change_policies if name not in settled]
    used = {id for id, users in run.domain.dependants(run.declaration.entries).items() if users}
    ids = {full_name(id): id for id in used}
    places = [
        (ids[one.resource], _fields(each.path), each.code == "added")
        for one in plan.changes
        if one.resource in ids
        for each in one.differences
        if not each.stays
    ]
    # A value declared since the last verified plan may be live already, although no workload has loaded it yet.
    places += [(id, fields, False) for id, fields in redeclared(earlier, plan.version) if id in used]
    changes = [
        id._asdict() | {"fields": fields} | ({"removedAt": format_time(started)} if removed else {})
        for id, fields, removed in places
    ]
    return Selection(enable=names, params={name: {"changes": changes} for name in names}) if changes and names else None


def _fields(path: str | None) -> list[str]:
    """The field names of the path, up to its first list. An unreadable path gives none: the whole object."""
    try:
        steps = parse_pattern(path or "$").steps
    except ValueError:
        return []
    return [name for step in takewhile(lambda step: step.names, steps) for name in step.names or ()]
