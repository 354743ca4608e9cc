"""What is known of one environment at one moment."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from verifier.fleet.rows import Row, evidence_age, row_for
from verifier.model.coverage import saw_something
from verifier.model.finding import Finding
from verifier.model.freshness import STALE
from verifier.model.report import Report
from verifier.model.times import format_time
from verifier.model.verdict import Verdict


@dataclass(frozen=True, slots=True)
class EnvironmentState:
    """Its reports are shared between threads, so nobody may change them."""

    name: str
    report: Report
    written: dict[str, Any]
    """The `tenant`, `owner` and `labels` of its entry, even if that is faulty."""
    at: datetime
    serial: int = 0
    """It grows with each new report, and is 0 before the first."""
    observed_at: datetime | None = None
    """When the target was last really observed. A failed attempt does not count."""
    last_observed: Report | None = None
    """The last report that rested on an observation. It is `report`, unless that has no evidence."""
    counters: dict[str, float] = field(default_factory=dict)

    @property
    def row(self) -> Row:
        observed = evidence_age(format_time(self.observed_at) if self.observed_at else None, self.at)
        return row_for(self.name, None, self.report, self.at) | self.written | observed


@dataclass(frozen=True, slots=True)
class Recordable:
    """A report as the ledger gets it."""

    first: Report
    """Dated by its judgement, since a new state must not seem to have begun at the last sign of life before it."""
    latest: Report
    """Dated by the last proof that it still holds."""
    desired: dict[str, str] | None


def has_evidence(report: Report) -> bool:
    """A read that failed altogether has a time too, but observed nothing."""
    if not report.observation or not report.resources:
        return False
    if report.coverage.get("unreadable") and not saw_something(report.counts, report.coverage):
        return False  # A probe may answer while the target does not.
    return not report.coverage.get("unreadable") or any(
        each.verdict is not Verdict.UNKNOWN for each in report.resources
    )


def confirmed(report: Report, at: datetime) -> Report:
    """The report, dated by the last proof that nothing which it rests on has changed."""
    time = format_time(at)
    ended = max(time, report.observation["ended"])
    return replace(report, observation=report.observation | {"started": time, "ended": ended})


def not_yet_judged(name: str, now: datetime) -> Report:
    finding = Finding("never-observed", Verdict.UNKNOWN, "it is being read for the first time", "Wait a moment.")
    return Report(format_time(now), [finding], environment=name)


def no_longer_served(name: str, now: datetime) -> Report:
    message = "an edit of the project file took it out of what this server verifies"
    finding = Finding("no-longer-served", Verdict.UNKNOWN, message, "If that was not meant, correct its entry.")
    return Report(format_time(now), [finding], environment=name)


def silenced(report: Report, limit: timedelta, now: datetime) -> Report:
    """It has no resources, since what was drift or converged may have changed unseen."""
    message = f"nothing was heard from the target for {limit.seconds} seconds or more"
    finding = Finding(STALE, Verdict.UNKNOWN, message, "Check the connection to the target.")
    coverage = {"expected": report.coverage.get("expected", 0), "observed": 0}
    bare = replace(report, resources=[], excused=[], advisories=[], checks=[], equivalences={}, coverage=coverage)
    return replace(bare, evaluated_at=format_time(now), findings=[finding])
