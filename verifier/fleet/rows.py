"""One environment as a line of the fleet's answer."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

from verifier.model.coverage import saw_something
from verifier.model.finding import Finding
from verifier.model.freshness import FUTURE, STALE
from verifier.model.report import Report, full_name
from verifier.model.times import parse_time
from verifier.model.verdict import Verdict, worst

if TYPE_CHECKING:
    from verifier.project.file import Environment

FORMAT = "verifier.fleet/v1"
_REASONS_KEPT = 5
UNTIMELY = (STALE, FUTURE)

Row = dict[str, Any]


def row_for(name: str, environment: Environment | None, report: Report, now: datetime) -> Row:
    return {
        "name": name,
        "verdict": _verdict(report).value,
        "tenant": environment.tenant if environment else None,
        "owner": environment.owner if environment else None,
        "labels": dict(environment.labels) if environment else {},
        "counts": report.counts,
        "coverage": {key: report.coverage.get(key, 0) for key in ("expected", "observed")},
        "desired": {"digest": report.desired.get("digest"), "revision": revision(report.desired.get("sources", ()))},
        "policies": {"digest": report.policies.get("digest")},
        **evidence_age(
            report.observation.get("started") if saw_something(report.counts, report.coverage) else None, now
        ),
        "reasons": _reasons(report),
        **({"advisories": report.advisory_counts} if report.advisories else {}),
    }


def revision(sources: Iterable[dict[str, Any]]) -> Any:
    return next((source["revision"] for source in sources if source.get("revision")), None)


def evidence_age(observed_at: str | None, now: datetime) -> Row:
    age = max(0, int((now - parse_time(observed_at)).total_seconds())) if observed_at else None
    return {"observedAt": observed_at, "ageSeconds": age}


def summary(rows: Iterable[Row]) -> dict[str, Any]:
    """The fleet's result. With no rows its verdict is unknown."""
    ordered, counts = sorted(rows, key=lambda row: row["name"]), Report("").counts
    for row in ordered:
        counts[row["verdict"]] += 1
    verdict = worst(Verdict(row["verdict"]) for row in ordered) if ordered else Verdict.UNKNOWN
    return {"format": FORMAT, "verdict": verdict.value, "counts": counts, "environments": ordered}


def misplaced_snapshot() -> Finding:
    """Unlike the engine's finding, this does not name the snapshot's environment, which may be another tenant's."""
    message, next_step = "the snapshot was not taken for this environment", "Observe this one again."
    return Finding("wrong-environment", Verdict.REFUSED, message, next_step)


def _verdict(report: Report) -> Verdict:
    """Drift in stale evidence counts as unknown, since it may have been put right since."""
    stale = any(finding.code in UNTIMELY for finding in report.findings)
    return Verdict.UNKNOWN if stale and report.verdict is Verdict.DRIFT else report.verdict


def without_foreign_evidence(report: Report) -> Report:
    """Remove all that came from another environment's snapshot, since that environment may be another tenant's."""
    if report.environment is None or report.observation.get("environment") in (None, report.environment):
        return report
    findings = [misplaced_snapshot()]
    report = replace(report, resources=[], excused=[], advisories=[], checks=[])
    return replace(report, findings=findings, warnings=[], observation={}, coverage={})


def _reasons(report: Report) -> list[dict[str, str]]:
    """The first finding of each code: staleness first, then the worst."""
    found: list[tuple[str, Finding]] = [("", finding) for finding in report.findings]
    found += [(full_name(each.id, group=False), finding) for each in report.resources for finding in each.findings]
    reasons: dict[str, dict[str, str]] = {}
    for resource, finding in sorted(found, key=lambda each: (each[1].code not in UNTIMELY, -each[1].verdict.severity)):
        if finding.code == "wrong-environment":  # It may come from the ledger, as `verify` recorded it.
            finding = misplaced_snapshot()
        place = " ".join(filter(None, (resource, finding.path)))
        place = place or next((_file_and_line(each) for each in finding.cited("input")), "")
        message = f"{place}: {finding.message}" if place else finding.message
        reasons.setdefault(finding.code, {"code": finding.code, "message": message, "nextStep": finding.next_step})
    return list(reasons.values())[:_REASONS_KEPT]


def _file_and_line(cited: dict[str, Any]) -> str:
    return ":".join(str(cited[key]) for key in ("file", "line") if cited.get(key))
