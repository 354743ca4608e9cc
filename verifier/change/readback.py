"""What a read-back showed, in the form that a step's record keeps."""

from __future__ import annotations

from collections import Counter
from typing import Any

from verifier.change.plan import ObjectChange, Plan
from verifier.domain.base import Domain
from verifier.ledger.deviations import fingerprint_cited
from verifier.model.finding import FIELD_CODES
from verifier.model.probes import PROBE_GROUP, PROBE_KIND
from verifier.model.report import Report, ResourceReport, full_name
from verifier.model.verdict import Verdict
from verifier.secrets.excerpt import excerpt

_DIFFERS = (*FIELD_CODES, "missing-live", "orphan-live")
_UNSEEN = {"missing-live", "not-observed", "unreadable", "not-comparable"}


def facts_of(report: Report, plan: Plan, domain: Domain) -> dict[str, Any]:
    probes = [each for each in report.resources if each.id[:2] == (PROBE_GROUP, PROBE_KIND)]
    declared = [each for each in report.resources if _cites(each, "declaration") and each not in probes]
    workloads = [each for each in declared if each.kind in domain.workload_kinds]
    excuses = [*report.excused, *(excuse for each in report.resources for excuse in each.excused)]
    deviations = [each for each in excuses if fingerprint_cited(each, report)]
    excused = Counter(
        (excerpt(one.path), one.rule, one.reason) for one in excuses if one.code == "changed" and one not in deviations
    )
    found = [(None, one) for one in report.findings]
    findings = [*found, *((full_name(each.id, group=False), one) for each in report.resources for one in each.findings)]
    resources = {full_name(each.id): each for each in report.resources}
    return {
        "verdict": report.verdict.value,
        "counts": report.counts,
        "target": report.observation.get("target") or {},
        "desiredDigest": report.desired.get("digest"),
        "objects": _observed(declared),
        "workloads": _observed(workloads),
        "probes": {"declared": len(probes), "held": sum(each.verdict is Verdict.CONVERGED for each in probes)},
        "excused": [dict(zip(("path", "rule", "reason"), key, strict=True), count=n) for key, n in excused.items()],
        "deviations": [{"rule": one.rule, "reason": one.reason, "expires": one.expires} for one in deviations],
        "findings": [
            {"resource": name, "code": one.code, "path": excerpt(one.path), "message": excerpt(one.message)}
            for name, one in findings
        ],
        "effects": [
            {"resource": one.resource, "effect": _effect(one, resources.get(one.resource), report)}
            for one in plan.changes
            if one.action != "keep"
        ],
    }


def _cites(resource: ResourceReport, evidence_type: str) -> bool:
    return any(each.get("type") == evidence_type for each in resource.evidence)


def _observed(declared: list[ResourceReport]) -> dict[str, int]:
    return {"declared": len(declared), "observed": sum(map(_is_live, declared))}


def _is_live(resource: ResourceReport) -> bool:
    """An object that is missing or unreadable has a finding without a path."""
    whole = {each.code for each in resource.findings if not each.path}
    return not (whole | {each.code for each in resource.excused if not each.path}) & _UNSEEN


def _effect(change: ObjectChange, resource: ResourceReport | None, report: Report) -> str:
    findings = resource.findings if resource is not None else []
    if any(each.verdict in (Verdict.UNKNOWN, Verdict.REFUSED) for each in [*report.findings, *findings]):
        return "unknown"
    if resource is None:
        # A dropped object was read by name, so it is known to be gone. Any other may only be out of scope.
        return "as-planned" if any(each.newly_declared for each in change.differences) else "not-seen"
    excused = any(fingerprint_cited(each, report) for each in resource.excused)
    staying = {each.path for each in change.differences if each.stays}
    differs = any(each.code in _DIFFERS and each.path not in staying and not each.cited("check") for each in findings)
    return "differs" if excused or differs else "as-planned"
