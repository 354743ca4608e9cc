"""A report's differences, read as what applying the declaration would do."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal

from verifier.change.differences import Sighting, declared_at
from verifier.change.plan import FieldChange, ObjectChange, Obstacle, Risk, Version
from verifier.change.predecessors import Earlier
from verifier.domain.base import Domain
from verifier.model.digest import digest
from verifier.model.finding import FIELD_CODES, Finding
from verifier.model.report import Report, full_name
from verifier.model.schema import ABSENT
from verifier.model.sides import Pair, ResourceId
from verifier.model.verdict import Verdict
from verifier.secrets.masks import hides_something

_COSTS = ("replace", "restart", "in-place")
_UNDECLARED = ("added", "orphan-live")

Differences = dict[ResourceId, list[FieldChange]]


class Forecast:
    """What applying `version` does about each difference, given what was declared before."""

    def __init__(self, domain: Domain, version: Version, earlier: Earlier) -> None:
        self._domain, self._is_complete, versions = domain, earlier.is_complete, (version, *earlier.versions)
        self._now, *self._earlier = ({tuple(one.id): one.value for one in each.objects} for each in versions)
        self._same_secrets = version.binding is not None and all(each.binding == version.binding for each in versions)

    def differences(self, report: Report, sightings: Sequence[Sighting]) -> Differences:
        found: Differences = {}
        for each in sightings:
            if (change := self._excused(each) if each.excused_by else self._reported(each)) is not None:
                found.setdefault(each.pair.id, []).append(change)
        sighted = {id(each.finding) for each in sightings}
        for resource in report.resources:
            if others := [each for each in resource.findings if id(each) not in sighted and _is_difference(each)]:
                found.setdefault(resource.id, []).extend(map(_field_change, others))
        return found

    def _reported(self, seen: Sighting) -> FieldChange:
        is_new = self._is_newly_declared(seen)
        stays = seen.finding.code in _UNDECLARED and not (
            is_new or seen.is_in_replaced_value() or self._domain.was_deployed(seen.pair, seen.path)
        )
        after = {"after": seen.finding.observed, "cost": None} if stays else {}
        code = "missing-live" if seen.pair.gap and seen.pair.gap.is_absent else seen.finding.code
        details = {"code": code, "stays": stays, "newly_declared": is_new, "written_by": seen.written_by}
        return _field_change(seen.finding).model_copy(update=after | details)

    def _excused(self, seen: Sighting) -> FieldChange | None:
        """An ignore rule excuses what others do to a field, but a deployment may still overwrite that field."""
        code, is_new = seen.finding.code, self._is_newly_declared(seen)
        if code == "added":
            is_written = is_new or (seen.is_in_replaced_value() and not seen.is_platforms)
        else:
            is_written = code in (*FIELD_CODES, "missing-live") and not (seen.is_platforms and is_new is False)
        rule = seen.excused_by and seen.excused_by.label
        details = {"excused_by": rule, "newly_declared": is_new, "written_by": seen.written_by}
        return _field_change(seen.finding).model_copy(update=details) if is_written else None

    def _is_newly_declared(self, seen: Sighting) -> bool | None:
        id = (seen.pair.desired or seen.pair).id
        now, *earlier = (declared_at(each.get(id, ABSENT), seen.path) for each in (self._now, *self._earlier))
        if any(each != now for each in earlier):
            return True
        return False if self._is_complete and (self._same_secrets or not hides_something(now)) else None


def changes_in(
    domain: Domain, differences: Differences, pairs: Sequence[Pair], leftovers: Sequence[Pair]
) -> list[ObjectChange]:
    pairs, differences = [*pairs, *leftovers], differences | {pair.id: [_removal(pair)] for pair in leftovers}
    declared = [pair.desired for pair in pairs if pair.desired]
    observed = [copy for pair in pairs for copy in pair.observed]
    users = domain.dependants([*declared, *observed])
    return [
        ObjectChange(
            resource=full_name(id),
            action=_action({each.code for each in found if not each.stays}),
            cost=next((cost for cost in _COSTS if any(each.cost == cost for each in found)), None),
            # Each observed copy of an object gives the same difference.
            differences=list({each.model_dump_json(): each for each in found}.values()),
            dependants=sorted(map(full_name, users.get(id, ()))),
        )
        for id, found in differences.items()
    ]


def unapproved(differences: Differences, sightings: Sequence[Sighting], approved: Sequence[ObjectChange]) -> list[str]:
    """The places where applying would now overwrite something else than the plan shows."""

    shown = {(one.resource, each.path): each for one in approved for each in one.differences if not each.stays}
    platforms = {(each.pair.id, each.finding.path) for each in sightings if each.is_platforms}
    return [
        " ".join(filter(None, (full_name(id), each.path)))
        for id, found in differences.items()
        for each in found
        if not (each.stays or each.code == "orphan-live" or (id, each.path) in platforms)
        and not _is_unchanged(shown.get((full_name(id), each.path)), each)
    ]


def _is_unchanged(then: FieldChange | None, now: FieldChange) -> bool:
    if then is None or (then.code, digest(then.before)) != (now.code, digest(now.before)):
        return False
    # A masked value looks the same after an edit, so its writers are compared instead.
    return not hides_something(now.before) or then.written_by in (None, now.written_by)


def obstacles(
    domain: Domain, pairs: Sequence[Pair], changes: Sequence[ObjectChange], *, back: bool
) -> Iterator[Obstacle]:
    """The changes that cannot be undone. With `back`, those that stand in the way of this rollback."""
    changed = {change.resource: change for change in changes}
    for pair in pairs:
        if (change := changed.pop(full_name(pair.id), None)) and change.action != "keep":
            fixed = [each.path for each in change.differences if each.cost == "replace" and not domain.replaces_freely]
            reasons = [("immutable-field", f"{path} is immutable, so the object must be replaced") for path in fixed]
            for code, message in (*reasons, *domain.one_way(pair, back=back)):
                yield Obstacle(resource=change.resource, code=code, message=message)


def risk_of(changes: Sequence[ObjectChange], one_way: bool) -> Risk:
    if one_way or any(each.action in ("remove", "unknown") for each in changes):
        return "high"
    if any(each.cost in ("restart", "replace") or (each.action == "update" and each.dependants) for each in changes):
        return "medium"
    return "low" if any(each.action != "keep" for each in changes) else "none"


def _is_difference(finding: Finding) -> bool:
    """Findings about health are left out. A field that could not be compared counts, since it may change."""
    if finding.cited("check") or "readiness" in finding.code:
        return False
    return finding.verdict in (Verdict.DRIFT, Verdict.UNKNOWN)


def _field_change(finding: Finding) -> FieldChange:
    return FieldChange(
        code=finding.code, path=finding.path, before=finding.observed, after=finding.desired, cost=finding.cost
    )


def _removal(pair: Pair) -> FieldChange:
    change = FieldChange(
        code=pair.gap.code if pair.gap else "orphan-live", path=None, before=None, after=None, cost=None
    )
    return change.model_copy(update={"newly_declared": True})


def _action(codes: set[str]) -> Literal["create", "update", "remove", "keep", "unknown"]:
    if not codes:
        return "keep"
    if "missing-live" in codes:
        return "create"
    if "orphan-live" in codes:
        return "remove"
    return "update" if codes <= set(FIELD_CODES) else "unknown"
