"""What goes to a worker, and what comes back. Neither holds a manifest, a credential or a secret value."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from verifier.model.finding import Finding
from verifier.model.report import Report
from verifier.model.times import format_time, parse_time


@dataclass(frozen=True)
class Job:
    """The settings of one round over the fleet. A worker reads the project and the policies once in a round."""

    id: str
    folder: str
    """The working directory. `project` is relative to it."""
    project: str
    project_digest: str
    timeout: float
    at: str | None
    with_reports: bool
    repeated: bool = False
    """It is one of many rounds, so the ledger gets only a heartbeat for what has not changed."""

    def now(self) -> datetime:
        return parse_time(self.at) if self.at else datetime.now(UTC).replace(microsecond=0)

    def unanswered(self, name: str, finding: Finding) -> Report:
        return Report(format_time(self.now()), [finding], environment=name)


@dataclass
class JobOutcome:
    row: dict[str, Any]
    report: dict[str, Any] | None = None
    warnings: list[str] = field(default_factory=list)
    record_failure: str | None = None


Reply = JobOutcome | Finding
"""What a worker gives for one environment: an outcome, or a finding that says why there is none."""
