"""Where a report differs from what a policy test expects, in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from verifier.authoring.policy_tests import Expectation, ExpectedFinding
from verifier.model.finding import Finding
from verifier.model.report import Report, ResourceReport, full_name
from verifier.model.sides import ResourceId
from verifier.model.verdict import Verdict


def mismatches(expect: Expectation, report: Report, resource: ResourceReport | None) -> list[str]:
    if refusals := [each for each in report.findings if each.verdict is Verdict.REFUSED and not each.cited("check")]:
        if expect.verdict != "refused":
            return [f"the input was refused: {_place(finding)}{finding.message}" for finding in refusals]
        return list(_compare(expect, ResourceReport("", "", "", "", findings=refusals)))
    if resource is None:
        return ["the object was not judged: it is neither declared nor in the `scope`"]
    advised = [each.finding for each in report.advisories if each.resource in (None, resource.id)]
    unpaired = () if expect.advisories is None else _unpaired("advisory", expect.advisories, advised)
    return [*_compare(expect, resource), *unpaired]


def with_environment(resource: ResourceReport, report: Report) -> ResourceReport:
    """What a test speaks of: its own object, and the checks of the whole environment."""
    return replace(
        resource,
        findings=resource.findings + [each for each in report.findings if each.cited("check")],
        excused=resource.excused + [each for each in report.excused if each.resource is None],
        checks=(resource.checks or []) + report.checks,
    )


def resource_in(report: Report, id: ResourceId) -> ResourceReport | None:
    if excused := [excuse for excuse in report.excused if excuse.resource == full_name(id)]:
        return ResourceReport(*id, excused=excused)
    return next((resource for resource in report.resources if resource.id == id), None)


def _compare(expect: Expectation, resource: ResourceReport) -> Iterator[str]:
    if expect.verdict not in (None, resource.verdict.value):
        causes = "; ".join(map(_describe, resource.findings))
        yield f"the verdict is {resource.verdict.value}, not {expect.verdict}" + (f": {causes}" if causes else "")
    if expect.findings is not None:
        yield from _unpaired("finding", expect.findings, resource.findings)
    if expect.differences is not None:
        yield from _unpaired("difference", expect.differences, list(filter(is_difference, resource.findings)))
    if expect.unchecked is not None:
        left = [each.check for each in resource.checks or () if each.outcome == "unchecked"]
        yield from (f"`{name}` was checked" for name in expect.unchecked if not any(name in names_of(c) for c in left))
        yield from (f"{label} was not checked" for label in left if not set(names_of(label)) & set(expect.unchecked))
    used = sorted({excuse.rule for excuse in resource.excused + (resource.equivalences or [])})
    for name in expect.excused or ():
        if not any(name in names_of(rule) for rule in used):
            yield f"`{name}` excused nothing" + (f"; these did: {', '.join(used)}" if used else "")


def is_difference(finding: Finding) -> bool:
    return finding.code != "readiness-unknown" and not finding.cited("check")


def _unpaired(noun: str, expected: Sequence[ExpectedFinding], found: Sequence[Finding]) -> Iterator[str]:
    """Pair expectations with findings one to one, in any order, and describe those that are left over.

    An expectation that fits several findings gives one up if another expectation fits only that one.
    """
    taken_by: dict[int, int] = {}

    def place(wanted: int, tried: set[int]) -> bool:
        for index, finding in enumerate(found):
            if index not in tried and _fits(expected[wanted], finding):
                tried.add(index)
                if index not in taken_by or place(taken_by[index], tried):
                    taken_by[index] = wanted
                    return True
        return False

    for position, each in enumerate(expected):
        if not place(position, set()):
            stated = ", ".join(f"{key} {value}" for key, value in each.model_dump(exclude_none=True).items())
            yield f"no {noun} with {stated}"
    for index, finding in enumerate(found):
        if index not in taken_by:
            yield f"unexpected {noun}: {_describe(finding)}"


def _fits(expected: ExpectedFinding, finding: Finding) -> bool:
    # A check that could not be evaluated has not been shown to fail.
    if finding.code == "expression-failed" and expected.code is None:
        return False
    return (
        expected.code in (None, finding.code)
        and expected.path in (None, finding.path)
        and expected.cost in (None, finding.cost or "none")
        and (expected.check is None or any(expected.check in names_of(check) for check in _checks(finding)))
    )


def _checks(finding: Finding) -> list[str]:
    return [f"{cited['policy']}#{cited['name']}" for cited in finding.cited("check")]


def names_of(label: str) -> tuple[str, ...]:
    """The ways to name `policy@version#rule`."""
    policy, _, member = label.rpartition("#")
    return member, f"{policy.partition('@')[0]}#{member}", label


def _describe(finding: Finding) -> str:
    cost = finding.cost and f"cost {finding.cost}"
    return f"{' '.join(filter(None, [finding.code, finding.path, *_checks(finding), cost]))} ({finding.message})"


def _place(finding: Finding) -> str:
    return "".join(f"{part}:" for part in (finding.file, finding.line) if part) + " " * bool(finding.file)
