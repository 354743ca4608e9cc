"""The record that the ledger keeps of a verification."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from verifier.formats.report import finding_to_json
from verifier.ledger.chain import Draft
from verifier.ledger.deviations import fingerprint_cited
from verifier.ledger.inputs import deviations_mark, policies_mark, shipped_mark
from verifier.model.digest import digest
from verifier.model.finding import Excuse, Finding
from verifier.model.freshness import untimely
from verifier.model.identity import identity_of
from verifier.model.images import ready_digests
from verifier.model.report import Report, full_name
from verifier.model.sides import ResourceId
from verifier.model.times import format_time, parse_duration, parse_time
from verifier.model.verdict import Verdict
from verifier.secrets.excerpt import excerpt

_DOUBTS = (Verdict.UNKNOWN, Verdict.REFUSED)
GAP_CODES = ("not-observed", "not-comparable", "write-only")


def verification_drafts(
    report: Report, plan_id: str | None = None, *, ad_hoc: bool = False, desired: dict[str, str] | None = None
) -> list[Draft]:
    """`desired` is the `desired_mark` of the request."""
    now, observation = datetime.now(UTC), report.observation
    started, target = observation.get("started"), observation.get("target") or {}
    excuses = list(_excuses(report))
    hidden = [[resource_key(name), excerpt(each.path or "")] for name, each in excuses if each.code in GAP_CODES]
    hidden += [[resource_key(full_name(each.id)), ""] for each in report.resources if _in_doubt(each.findings)]
    names = {full_name(each.id) for each in report.resources} | {name for name, _ in excuses}
    body = {
        "verdict": report.verdict.value,
        "standing": "ad-hoc" if ad_hoc else "conclusive" if _is_conclusive(report, now) else "inconclusive",
        "plan": plan_id,
        "counts": report.counts,
        "coverage": {key: value for key, value in report.coverage.items() if key != "unchecked"},
        "target": target,
        "identity": identity_of(target),
        "domain": report.domain,
        "scope": report.scope,
        "times": {"evaluated": report.evaluated_at, "started": started, "ended": observation.get("ended")},
        "seenAt": format_time(min(parse_time(started or report.evaluated_at), now)),
        "timed": started is not None,
        "maxAge": observation.get("maxAge"),
        "digests": {key: getattr(report, key).get("digest") for key in ("desired", "observation", "policies")},
        "sources": report.desired.get("sources", []),
        "scopeDigest": digest([report.scope, report.coverage.get("orphans")]),
        "inputs": {"desired": desired, "policies": _policies_mark(report), **_other_marks(report)},
        "findings": findings_of(report),
        "deviating": sorted({cited for _, each in excuses if (cited := fingerprint_cited(each, report))}),
        "seen": sorted(map(resource_key, names)),
        "kinds": sorted({each.id[:3] for each in report.resources}),
        "hidden": hidden,
        "unchecked": _unchecked(report),
        **({"advisories": report.advisory_counts} if report.advisories else {}),
        **({"images": images} if (images := ready_digests(observation.get("images", {}))) else {}),
    }
    return [Draft("verification", report.environment or "", plan_id or "", body)]


def findings_of(report: Report) -> list[dict[str, Any]]:
    """The report's findings in the form that a record holds."""
    return [
        *(_finding(None, finding) for finding in report.findings),
        *(_finding(each.id, finding) for each in report.resources for finding in each.findings),
    ]


def substance(findings: Iterable[Mapping[str, Any]]) -> set[str]:
    """What recorded findings say, without their wording and evidence."""
    return {digest([each.get(key) for key in ("fingerprint", "verdict", "desired", "observed")]) for each in findings}


def _policies_mark(report: Report) -> str | None:
    if "inForce" not in report.policies:
        return None
    own = (each["digest"] for each in report.policies["inForce"] if not each["shipped"])
    return policies_mark(own, report.policies["selection"])


def _other_marks(report: Report) -> dict[str, str]:
    if "inForce" not in report.policies or not report.domain:
        return {}
    deviations = (each["digest"] for each in report.policies.get("deviations", ()))
    return {"shipped": shipped_mark(report.domain), "deviations": deviations_mark(deviations)}


def resource_key(name: str) -> str:
    """A short digest of a resource's name. It is short because every record lists all the resources that it saw."""
    return digest(name)[-16:]


def _unchecked(report: Report) -> dict[str, list[str]]:
    """For each policy, the resources on which some of its checks could not run for lack of evidence."""
    keys: dict[str, list[str]] = {}
    for each in report.coverage.get("unchecked", ()):
        keys.setdefault(each["check"].partition("@")[0], []).extend(map(resource_key, each["resources"]))
    return keys


def _finding(id: ResourceId | None, finding: Finding) -> dict[str, Any]:
    place = {"resource": id and id._asdict(), "key": resource_key(full_name(id)) if id else ""}
    kept = {key: excerpt(value) for key, value in finding_to_json(finding).items() if key != "evidence"}
    evidence = [{key: excerpt(value) for key, value in cited.items()} for cited in finding.evidence]
    return kept | {"evidence": evidence} | place


def _excuses(report: Report) -> Iterator[tuple[str, Excuse]]:
    yield from ((str(each.resource), each) for each in report.excused if each.resource)
    for resource in report.resources:
        yield from ((full_name(resource.id), each) for each in resource.excused)


def _in_doubt(findings: list[Finding]) -> bool:
    return any(finding.verdict in _DOUBTS for finding in findings)


def _is_conclusive(report: Report, now: datetime) -> bool:
    if report.verdict in _DOUBTS or _in_doubt(report.findings) or report.coverage.get("assumed"):
        return False
    times = [parse_time(time) for key in ("started", "ended") if (time := report.observation.get(key))]
    max_age = report.observation.get("maxAge")
    # This uses the real clock, because --at can make any evidence look fresh.
    return not untimely(times, now, parse_duration(max_age) if max_age else None)
