"""One resource in full: every difference, what became of it, and every check."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sized
from dataclasses import replace

from verifier.model.finding import CheckResult, Excuse, Finding
from verifier.model.report import Advisory, Report, ResourceReport
from verifier.model.sides import Place
from verifier.output.advisories import subject_of, weight
from verifier.output.findings import (
    Row,
    declared_at,
    described,
    finding_lines,
    indented,
    labelled,
    read_rows,
    row_lines,
    side_rows,
)
from verifier.output.terminal import namer, paragraphs, title, worst_first
from verifier.output.text import paint, plain
from verifier.output.values import ValueFormatter, fit

_OUTCOME_STYLES = {"passed": "green", "skipped": "dim", "failed": "red", "error": "unknown"}


def render_explanation(report: Report, resource: ResourceReport, *, colour: bool = False) -> str:
    name = namer(report)(resource.id) + (f" in {report.environment}" if report.environment else "")
    equivalences, checks = resource.equivalences or [], resource.checks or []
    advised = [each for each in report.advisories if each.resource in (None, resource.id)]
    waived = [each for each in report.excused if each.resource is None]
    sections: list[tuple[str, Sized, list[str]]] = [
        ("Findings about the whole run", report.findings, _findings(report.findings, colour)),
        ("Findings", resource.findings, _findings(resource.findings, colour)),
        ("Advisories", advised, [line for each in advised for line in _advisory(each, colour)]),
        ("Waived for the whole run", waived, _excused(waived, colour)),
        ("Excused differences", resource.excused, _excused(resource.excused, colour)),
        ("Equal after normalization", equivalences, _equivalences(equivalences, colour)),
        ("Checks", checks, [line for check in checks for line in _check(check, colour)]),
    ]
    heading = [title(resource.verdict, name, colour), *indented(row_lines(_whereabouts(resource), colour))]
    blocks = [
        [paint(f"{caption} ({len(items):,})", "bold", colour), *indented(lines)]
        for caption, items, lines in sections
        if items
    ]
    return paragraphs([heading, *blocks])


def with_excused_objects(report: Report) -> Report:
    """The report with a resource for each object that a rule excused as a whole."""
    excused = []
    for excuse in report.excused:
        called, *namespace, name = (excuse.resource or "/").split("/", 2)
        kind, _, group = called.partition(".")
        excused.append(ResourceReport(group, kind, "".join(namespace), name, excused=[excuse]))
    return replace(report, resources=[*report.resources, *excused])


def _whereabouts(resource: ResourceReport) -> list[Row]:
    rows = []
    for cited in resource.evidence:
        if cited.get("type") == "declaration" and declared_at(cited):
            rows.append(Row("declared", declared_at(cited)))
        elif cited.get("type") == "observation":
            source = "a dump" if cited.get("source") == "dump" else "a live read"
            rows.append(Row("evidence", ", ".join(filter(None, (source, described(cited, "type", "source"))))))
    return rows


def _findings(findings: list[Finding], colour: bool) -> list[str]:
    return [line for finding in worst_first(findings) for line in finding_lines(finding, colour=colour, full=True)]


def _advisory(advisory: Advisory, colour: bool) -> list[str]:
    heading = plain(f"{subject_of(advisory)}: {advisory.check} ({weight(advisory)})")
    return [heading, *indented(finding_lines(advisory.finding, colour=colour, full=True))]


def _by_rule(excuses: Iterable[Excuse]) -> dict[str, list[Excuse]]:
    groups = defaultdict(list)
    for excuse in excuses:
        groups[excuse.rule].append(excuse)
    return groups


def _excused(excuses: list[Excuse], colour: bool) -> list[str]:
    lines = []
    for rule, group in _by_rule(excuses).items():
        first = group[0]
        place = first.file and str(Place(first.file, first.line))
        terms = described({"owner": first.owner, "expires": first.expires, "declared in": place})
        lines.append(plain(f"{rule}: {' '.join(first.reason.split())}" + (f" ({terms})" if terms else "")))
        for excuse in group:
            rows = side_rows(excuse.code, excuse.desired, excuse.observed, ValueFormatter(full=True))
            lines += indented([plain(f"{excuse.code}: {excuse.path or excuse.check or 'the whole object'}")])
            lines += indented(indented(row_lines(rows, colour)))
    return lines


def _equivalences(equivalences: list[Excuse], colour: bool) -> list[str]:
    lines = []
    for rule, group in _by_rule(equivalences).items():
        lines += [plain(rule), *indented([line for each in group for line in _equivalence(each, colour)])]
    return lines


def _equivalence(each: Excuse, colour: bool) -> list[str]:
    rows = side_rows(each.code, each.desired, each.observed, ValueFormatter(full=True))
    if len(rows) <= 2 and fit(each.desired, each.observed) and all(row.label for row in rows):
        sides = ", ".join(f"{row.label} {row.text}" for row in rows)
        return [plain(f"{each.path}: {sides}" if sides else f"{each.path}")]
    return [plain(f"{each.path}"), *indented(row_lines(rows, colour))]


def _check(check: CheckResult, colour: bool) -> list[str]:
    label = "only when" if check.outcome == "skipped" else "expects"
    rows = labelled(label, check.expression.split("\n")) + read_rows(check.values, ValueFormatter(full=True))
    head = f"{paint(check.outcome + ':', _OUTCOME_STYLES.get(check.outcome), colour)} {plain(check.check)}"
    return [head, *indented(row_lines(rows, colour))]
