"""A report for a person: the decision first, then what needs attention, worst first."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace

from verifier.model.finding import Finding
from verifier.model.report import Report, ResourceReport, full_name
from verifier.model.sides import ResourceId
from verifier.model.verdict import Verdict
from verifier.output.findings import Row, finding_lines, indented, labelled, row_lines
from verifier.output.summary import closing_lines, first_few, heading_lines
from verifier.output.text import counted, paint

_COLLAPSE_FROM = 3


def render_report(report: Report, *, colour: bool = False) -> str:
    writer = _Writer(report, colour)
    blocks = [
        heading_lines(report, colour),
        writer.findings(report.findings),
        *(writer.resource(group[0]) if len(group) == 1 else writer.alike(group) for group in _groups(report)),
        closing_lines(report),
    ]
    return paragraphs(blocks)


def paragraphs(blocks: Iterable[list[str]]) -> str:
    return "\n\n".join("\n".join(lines) for lines in blocks if lines) + "\n"


def title(verdict: Verdict, name: str, colour: bool) -> str:
    return f"{paint(verdict.upper(), verdict.value, colour)} {paint(name, 'bold', colour)}"


def worst_first(findings: list[Finding]) -> list[Finding]:
    """Another revision comes before all else, since it may explain the rest."""
    return sorted(findings, key=lambda finding: (finding.code != "other-revision", -finding.verdict.severity))


def namer(report: Report) -> Callable[[ResourceId], str]:
    """Names resources as `explain` accepts them, adding the group only where two names would be the same."""
    uses = Counter((each.kind, each.namespace, each.name) for each in report.resources)
    return lambda id: full_name(id, group=uses[id[1:]] > 1)


class _Writer:
    """Gives each next step once, where it first applies."""

    def __init__(self, report: Report, colour: bool) -> None:
        self._colour = colour
        self._name = namer(report)
        self._steps_given: set[str] = set()

    def findings(self, findings: list[Finding], resource: str | None = None) -> list[str]:
        lines = []
        for finding in worst_first(findings):
            is_new = finding.next_step not in self._steps_given
            self._steps_given.add(finding.next_step)
            lines += finding_lines(finding, colour=self._colour, next_step=is_new, resource=resource)
        return lines

    def resource(self, resource: ResourceReport) -> list[str]:
        name = self._name(resource.id)
        return [title(resource.verdict, name, self._colour), *indented(self.findings(resource.findings, name))]

    def alike(self, resources: list[ResourceReport]) -> list[str]:
        shared = [replace(finding, evidence=[]) for finding in resources[0].findings]
        names: list[Row] = labelled("affects", first_few([self._name(each.id) for each in resources]))
        return [
            title(Verdict.UNKNOWN, counted(len(resources), "resource"), self._colour),
            *indented(self.findings(shared) + indented(row_lines(names, self._colour))),
        ]


def _groups(report: Report) -> list[list[ResourceReport]]:
    """Each resource is its own group, except that many which are unknown for the same cause share one."""
    by_cause: dict[Hashable, list[ResourceReport]] = defaultdict(list)
    for index, resource in enumerate(report.resources):
        if resource.verdict is not Verdict.CONVERGED:
            by_cause[_cause(resource) or index].append(resource)
    groups = []
    for alike in by_cause.values():
        groups += [alike] if len(alike) >= _COLLAPSE_FROM else [[each] for each in alike]
    return sorted(groups, key=lambda group: -group[0].verdict.severity)


def _cause(resource: ResourceReport) -> Hashable:
    findings = resource.findings
    if any(each.verdict is not Verdict.UNKNOWN or (each.desired, each.observed) != (None, None) for each in findings):
        return None
    return tuple((each.code, each.path, each.message, each.next_step) for each in findings)
