"""The page as a file that works offline."""

from __future__ import annotations

from typing import Any

from verifier.fleet.rows import without_foreign_evidence
from verifier.model.coverage import saw_something
from verifier.model.report import Report
from verifier.model.times import parse_time
from verifier.output.html.entry import EnvironmentEntry, PagePart, report_part
from verifier.output.html.frame import framed


class Page:
    """Collects environments in any order. To save memory, it keeps only the JSON text of each."""

    def __init__(self) -> None:
        self._entries: list[EnvironmentEntry] = []

    def add(self, row: dict[str, Any], report: Report | None = None, history: dict[str, Any] | None = None) -> None:
        if report is not None:
            saw = saw_something(row["counts"], report.coverage)
        else:
            failed = (history or {}).get("lastObservation", {}).get("failedSince")
            saw = not failed and saw_something(row["counts"], row["coverage"])
        if not saw:
            row = row | {"observedAt": None, "ageSeconds": None}  # The time of a failed read is no observation's.
        body = None if report is None else report_part(report)
        self._entries.append(
            EnvironmentEntry.of(row | {"sawSomething": saw}, report, body, PagePart.of(history) if history else None)
        )

    def render(self) -> str:
        return framed(sorted(self._entries, key=lambda each: each.name))


def render_html(report: Report, history: dict[str, Any] | None = None) -> str:
    report = without_foreign_evidence(report)
    observed, terms = report.observation.get("started"), history or {}
    row = {
        "name": report.environment or "report",
        "verdict": report.verdict.value,
        "tenant": terms.get("tenant"),
        "owner": terms.get("owner"),
        "counts": report.counts,
        "coverage": report.coverage,
        "desired": report.desired,
        "policies": {key: report.policies.get(key) for key in ("digest", "unapplied")},
        "advisories": report.advisory_counts,
        "observedAt": observed,
        "ageSeconds": _age(observed, report.evaluated_at),
    }
    page = Page()
    page.add(row, report, history)
    return page.render()


def _age(observed: str | None, evaluated: str) -> float | None:
    try:
        return (parse_time(evaluated) - parse_time(observed)).total_seconds() if observed else None
    except ValueError:
        return None
