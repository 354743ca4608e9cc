"""Findings that a reader takes for one thing: the same fault in many objects, or what one edit did."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

from verifier.model.finding import Finding
from verifier.model.report import Report, ResourceReport
from verifier.model.verdict import Verdict, worst
from verifier.output.view import View

_MANY = 3
_Item = TypeVar("_Item")


class Member(NamedTuple):
    resource: ResourceReport
    finding: Finding


class LastWrite(NamedTuple):
    manager: str
    time: str


@dataclass(frozen=True, slots=True)
class Group:
    shares: Literal["fault", "edit", "resource"]
    members: list[Member]

    @property
    def verdict(self) -> Verdict:
        return worst(each.finding.verdict for each in self.members)

    @property
    def by_resource(self) -> list[list[Member]]:
        return alike(self.members, lambda each: id(each.resource))


def groups_of(report: Report, view: View) -> list[Group]:
    """Each finding that the view shows is in one group. The worst groups come first."""
    left = [Member(each, one) for each in report.resources for one in each.findings if view.shows(each, one)]
    position = {id(each): place for place, each in enumerate(left)}
    faults = [Group("fault", each) for each in alike(left, _fault)]
    groups = [each for each in faults if len(each.by_resource) >= _MANY]
    left = _without(left, groups)
    edits = [Group("edit", each) for each in alike(left, lambda each: edit_of(each.finding) or id(each))]
    groups += [each for each in edits if len(each.by_resource) > 1]
    groups += [Group("resource", each) for each in Group("resource", _without(left, groups)).by_resource]
    return sorted(groups, key=lambda group: (-group.verdict.severity, position[id(group.members[0])]))


def edit_of(finding: Finding) -> LastWrite | None:
    """The last write to the finding's field, if its time is known."""
    writes = [
        LastWrite(str(each.get("name")), str(each["time"])) for each in finding.cited("manager") if each.get("time")
    ]
    return max(writes, key=lambda each: each.time, default=None)


def step_without_fingerprint(finding: Finding) -> str:
    """It is the same for findings that one command can fix together."""
    return finding.next_step.replace(finding.fingerprint, "") if finding.fingerprint else finding.next_step


def alike(items: Iterable[_Item], key: Callable[[_Item], Hashable]) -> list[list[_Item]]:
    groups: dict[Hashable, list[_Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _fault(found: Member) -> Hashable:
    finding = found.finding
    checks = tuple((each.get("policy"), each.get("name")) for each in finding.cited("check"))
    causes = tuple(each.get("message") for each in finding.cited("cause"))
    step = step_without_fingerprint(finding)
    return finding.verdict, finding.code, finding.path, finding.message, step, repr((checks, causes))


def _without(found: Sequence[Member], groups: Sequence[Group]) -> list[Member]:
    taken = {id(each) for group in groups for each in group.members}
    return [each for each in found if id(each) not in taken]
