"""What one report says that a channel could be told, and what it leaves in doubt."""

from __future__ import annotations

from dataclasses import dataclass, field

from verifier.ledger.verification import GAP_CODES
from verifier.model.digest import digest
from verifier.model.finding import Finding
from verifier.model.freshness import STALE
from verifier.model.report import Report, full_name
from verifier.model.verdict import Verdict
from verifier.monitor.state import has_evidence
from verifier.output.findings import gist, place
from verifier.output.groups import edit_of
from verifier.output.notice import Standing

_DOUBTS = (Verdict.UNKNOWN, Verdict.REFUSED)
_VOIDS_ALL_EVIDENCE = (STALE, "future-evidence", "unproven-target")
_MOST_REASONS = 3


@dataclass(frozen=True, slots=True)
class Drift:
    """A finding whose verdict is drift."""

    resource: str
    path: str
    code: str
    remark: str
    is_check: bool
    value: str
    """A digest of the observed value as the report shows it, so with its secrets masked."""
    manager: str
    time: str
    by_deployer: bool


@dataclass(frozen=True, slots=True)
class NoticeSighting:
    standing: Standing
    reasons: list[str]
    is_silence: bool = False
    desired: str | None = None
    drift: dict[str, Drift] = field(default_factory=dict)
    """By fingerprint."""
    resources: frozenset[str] = frozenset()
    gaps: dict[str, list[str]] = field(default_factory=dict)
    """For a resource, the paths that were not compared. The empty path is all of it."""
    unsettled: frozenset[str] = frozenset()
    """The resources for which a check gave no final answer."""
    excused: frozenset[tuple[str, str]] = frozenset()
    is_whole: bool = False
    """Whether an object that it does not list can be taken to be gone."""

    @property
    def has_evidence(self) -> bool:
        return self.standing in ("known", "partly unknown")

    def end_of(self, drift: Drift) -> str | None:
        """How a finding ended that is not in this report. None if the evidence does not show that it has."""
        gaps = self.gaps.get(drift.resource, ())
        is_hidden = any(drift.path.startswith(gap) or (drift.path and gap.startswith(drift.path)) for gap in gaps)
        if not self.has_evidence or is_hidden or (drift.is_check and drift.resource in self.unsettled):
            return None
        if (drift.resource, drift.path) in self.excused:
            return "is now excused by a rule"
        if drift.resource in self.resources:
            return "is resolved"
        if not self.is_whole:
            return None
        if drift.code == "orphan-live":
            return "is gone from the scope"
        return "is no longer declared" if drift.resource else "is resolved"


def sighting_of(report: Report) -> NoticeSighting:
    found = [("", each) for each in report.findings]
    found += [(full_name(resource.id), each) for resource in report.resources for each in resource.findings]
    doubts = [(name, each) for name, each in found if each.verdict in _DOUBTS]
    if refusals := [each for each in doubts if each[1].verdict is Verdict.REFUSED]:
        return NoticeSighting("refused", _reasons(refusals))
    if not has_evidence(report) or any(each.code in _VOIDS_ALL_EVIDENCE for each in report.findings):
        return NoticeSighting("unknown", _reasons(doubts), any(each.code == STALE for each in report.findings))

    excuses = [(each.resource or "", each) for each in report.excused]
    excuses += [(full_name(resource.id), each) for resource in report.resources for each in resource.excused]
    hidden = [(name, each.path) for name, each in doubts if not each.check and each.code != "readiness-unknown"]
    hidden += [(name, each.path) for name, each in excuses if each.code in GAP_CODES]
    is_whole = not report.coverage.get("unreadable") and all(path for _, path in hidden)
    gaps: dict[str, list[str]] = {}
    # An object that is missing has no fields to compare, which does not make them right.
    for name, path in hidden + [(name, None) for name, each in found if each.code == "missing-live"]:
        gaps.setdefault(name, []).append(path or "")
    unsettled = {name for name, each in found if each.verdict is Verdict.PENDING}
    unsettled |= {name for name, each in doubts if each.check}
    unsettled |= {name for each in report.coverage.get("unchecked", ()) for name in each["resources"]}
    return NoticeSighting(
        "partly unknown" if doubts else "known",
        _reasons(doubts) or [f"The verdict is {report.verdict.value}."],
        desired=report.desired.get("digest"),
        drift={each.fingerprint: _drift(name, each) for name, each in found if each.verdict is Verdict.DRIFT},
        resources=frozenset(full_name(each.id) for each in report.resources),
        gaps=gaps,
        unsettled=frozenset(unsettled),
        excused=frozenset((name, each.path or "") for name, each in excuses),
        is_whole=is_whole,
    )


def _drift(resource: str, finding: Finding) -> Drift:
    writers = [(each.get("name"), None) for each in finding.cited("manager")]
    writers += [(each.get("manager"), each.get("time")) for each in finding.cited("creation")]
    manager, time = edit_of(finding) or next(iter(writers), (None, None))
    return Drift(
        resource,
        finding.path or "",
        finding.code,
        gist(finding),
        is_check=finding.check is not None,
        value=digest(finding.observed)[-16:] if finding.path else "",
        manager=manager or "",
        time=time or "",
        by_deployer=finding.by_deployer,
    )


def _reasons(doubts: list[tuple[str, Finding]]) -> list[str]:
    """One for each code. A refusal gives only its place, as a fault of the project file may name another tenant."""
    reasons: dict[str, str] = {}
    for name, finding in doubts:
        if finding.verdict is Verdict.REFUSED:
            detail = place({"file": finding.file, "line": finding.line})
        else:
            detail = " ".join(filter(None, (name, finding.path, gist(finding))))
        reasons.setdefault(finding.code, f"{finding.code}: {detail}" if detail else finding.code)
    return list(reasons.values())[:_MOST_REASONS]
