"""The recorded findings that a user asks for, and the reasons to doubt that list."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from verifier.ledger import history
from verifier.ledger.backlog import with_backlog
from verifier.ledger.findings import UNRESOLVED
from verifier.ledger.store import Ledger
from verifier.model.bare_names import refuse_ambiguous
from verifier.model.errors import usage_error
from verifier.model.finding import FIELD_CODES
from verifier.model.report import is_called
from verifier.model.sides import ResourceId
from verifier.model.times import parse_time
from verifier.model.verdict import Verdict
from verifier.project.file import Project

_TREND = timedelta(days=90)


@dataclass(frozen=True, kw_only=True)
class DriftFilter:
    """The arguments of `verifier drift list`."""

    environment: str | None = None
    states: Collection[str] = UNRESOLVED
    owner: str | None = None
    code: str | None = None
    resource: str | None = None
    older_than: timedelta | None = None


@dataclass(frozen=True, slots=True)
class DriftList:
    findings: list[dict[str, Any]]
    environments: dict[str, dict[str, Any] | None]
    """The latest recorded state of each environment, or None if it was never verified."""
    trend: dict[str, Any]
    doubts: list[str]
    """Why an empty list would not show that all is well."""
    spooled: bool
    """Whether some of the records still wait in the spool."""

    @property
    def verdict(self) -> Verdict:
        if any(each["state"] == "open" for each in self.findings):
            return Verdict.DRIFT
        return Verdict.CONVERGED if any(self.environments.values()) and not self.doubts else Verdict.UNKNOWN

    def to_json(self) -> dict[str, Any]:
        lists = {"findings": self.findings, "environments": self.environments, "trend": self.trend}
        return {"format": "verifier.drift/v1", **lists}


def list_drift(ledger: Ledger, project: Project, wanted: DriftFilter) -> DriftList:
    """Raises InputError and LedgerError."""
    name, now = wanted.environment, datetime.now(UTC)
    latest = history.latest_states(ledger, name)
    if name is not None and name not in latest:
        project.environment(name)  # This refuses a misspelt name.
    # To tell a misspelt filter from one that fits nothing at present, findings in every state are needed.
    is_filtered = any(each is not None for each in (wanted.resource, wanted.owner, wanted.code))
    states = history.STATES_OF_FINDINGS if is_filtered else wanted.states
    known = history.list_findings(ledger, project, name, states, now=now)
    trend = history.drift_over_time(ledger, (now - _TREND).date(), name)
    doubts = list(_unknown_filters(wanted, project, known))
    with with_backlog(ledger) as backlog:
        spooled = bool(backlog.records)
        doubts += ["a record in the spool cannot be read; see `verifier audit`"] * backlog.damaged
    if wanted.resource is not None:
        known = [each for each in known if _is_of(each, wanted.resource)]
        refuse_ambiguous(wanted.resource, (ResourceId(**each["resource"]) for each in known))
        if latest and not known and not history.has_seen(ledger, latest, wanted.resource):
            message = f"neither a finding nor the latest run knows a resource {wanted.resource}"
            raise usage_error(message, "Name one as Kind/name or Kind/namespace/name, with no glob.")
    findings = [
        each
        for each in known
        if each["state"] in wanted.states
        and wanted.owner in (None, each["owner"])
        and wanted.code in (None, each["code"])
        and (wanted.older_than is None or now - parse_time(each["firstSeen"]) >= wanted.older_than)
    ]
    environments = {each: latest.get(each) for each in ([name] if name else [*project.names, *latest])}
    return DriftList(findings, environments, trend, doubts, spooled)


def _is_of(finding: dict[str, Any], name: str) -> bool:
    return bool(finding["resource"]) and is_called(ResourceId(**finding["resource"]), name)


def _unknown_filters(wanted: DriftFilter, project: Project, known: list[dict[str, Any]]) -> Iterator[str]:
    """A misspelt filter lists nothing, which must not read as an all-clear."""
    codes = (*FIELD_CODES, "missing-live", "orphan-live", "failed", "check-failed")
    if wanted.code not in (None, *codes, *(each["code"] for each in known)):
        yield f"no finding was ever recorded with the code `{wanted.code}`"
    if wanted.owner not in (None, *(each["owner"] for each in known)) and not any(
        history.owner_of(project, name) == wanted.owner for name in project.names
    ):
        yield f"`{wanted.owner}` owns no environment and no finding"
