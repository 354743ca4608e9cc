"""A verification as a record. Importing this does not import SQLAlchemy."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, Any

from verifier.formats.report import finding_to_json
from verifier.ledger.deviations import deviation_policies, fingerprint_cited
from verifier.ledger.inputs import desired_mark, policies_mark
from verifier.model.digest import digest
from verifier.model.errors import InputError, usage_error
from verifier.model.finding import Excuse, Finding
from verifier.model.freshness import untimely
from verifier.model.identity import identity_of
from verifier.model.report import Report, full_name
from verifier.model.sides import ResourceId
from verifier.model.times import format_time, parse_duration, parse_time
from verifier.model.verdict import Verdict
from verifier.run.entry import refusal, report_for
from verifier.run.options import Options, duration_from, request_for, time_from
from verifier.run.request import Request
from verifier.secrets.excerpt import excerpt

if TYPE_CHECKING:
    from verifier.ledger.store import Draft, Ledger

_DOUBTS = (Verdict.UNKNOWN, Verdict.REFUSED)
_GAPS = ("not-observed", "not-comparable", "write-only")


def verified(
    options: Options,
    *,
    at: datetime | str | None = None,
    wait: timedelta | str | None = None,
    record: bool = True,
    **how: Any,
) -> Report:
    """The report for a user's arguments, recorded if the project has a ledger. `how` is passed to `report_for`."""
    moment = None
    try:
        moment, patience = time_from(at), duration_from(wait, "--wait")
        request = request_for(options)
        if patience is not None and moment is not None:
            raise usage_error("--wait follows the clock, and --at stops it", "Leave one of them out.")
    except InputError as error:
        return refusal(error, moment, options.environment)
    ad_hoc = bool(options.policies or options.enable or options.disable or options.packs)
    return on_record(request, partial(report_for, at=moment, wait=patience, **how), ad_hoc=ad_hoc, record=record)


def on_record(
    request: Request, verify: Callable[[Request], Report], *, ad_hoc: bool = False, record: bool = True
) -> Report:
    """Verify with the ledger's deviations in force, and append the result. A failure goes in `record_failure`."""
    if request.ledger is None:
        return verify(request)
    from verifier.ledger.store import LedgerError, open_ledger

    failure = None
    try:
        with open_ledger(request.ledger, request.question.base) as ledger:
            request = with_deviations(request, ledger)
    except LedgerError as error:
        failure = f"the ledger could not be read, so no deviation was applied: {error}"
    # Taken first, so that an edit during the run counts as one after it.
    desired = desired_mark(request) if record else None
    report = verify(request)
    if record:
        try:
            with open_ledger(str(request.ledger), request.question.base) as ledger:
                if not ledger.append_or_spool(*verification_drafts(report, ad_hoc=ad_hoc, desired=desired)):
                    spooled = "the verification is not in the ledger; it is spooled, and the next write adds it"
                    failure = f"{spooled}; {failure}" if failure else spooled
        except LedgerError as error:
            failure = f"the verification could be neither recorded nor spooled: {error}"
    report.record_failure = failure
    return report


def with_deviations(request: Request, ledger: Ledger) -> Request:
    """Raises LedgerError."""
    return replace(request, deviations=deviation_policies(ledger, str(request.question.environment)))


def verification_drafts(
    report: Report, plan_id: str | None = None, *, ad_hoc: bool = False, desired: dict[str, str] | None = None
) -> list[Draft]:
    """`desired` is the `desired_mark` of the request."""
    from verifier.ledger.store import Draft

    now, observation = datetime.now(UTC), report.observation
    started, target = observation.get("started"), observation.get("target") or {}
    excuses = list(_excuses(report))
    hidden = [[resource_key(name), excerpt(each.path or "")] for name, each in excuses if each.code in _GAPS]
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
        "inputs": {"desired": desired, "policies": _policies_mark(report)},
        "findings": findings_of(report),
        "deviating": sorted({cited for _, each in excuses if (cited := fingerprint_cited(each, report))}),
        "seen": sorted(map(resource_key, names)),
        "kinds": sorted({each.id[:3] for each in report.resources}),
        "hidden": hidden,
        "unchecked": _unchecked(report),
    }
    return [Draft("verification", report.environment or "", plan_id or "", body)]


def findings_of(report: Report) -> list[dict[str, Any]]:
    """As a record holds them."""
    return [
        *(_finding(None, finding) for finding in report.findings),
        *(_finding(each.id, finding) for each in report.resources for finding in each.findings),
    ]


def _policies_mark(report: Report) -> str | None:
    if "inForce" not in report.policies:
        return None
    own = (each["digest"] for each in report.policies["inForce"] if not each["shipped"])
    return policies_mark(own, report.policies["selection"])


def resource_key(name: str) -> str:
    """Short, since every record lists each resource that it saw."""
    return digest(name)[-16:]


def _unchecked(report: Report) -> dict[str, list[str]]:
    """For each policy, the resources on which the evidence did not let it run whole."""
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
    yield from ((str(each.resource), each) for each in report.excused)
    for resource in report.resources:
        yield from ((full_name(resource.id), each) for each in resource.excused)


def _in_doubt(findings: list[Finding]) -> bool:
    return any(finding.verdict in _DOUBTS for finding in findings)


def _is_conclusive(report: Report, now: datetime) -> bool:
    if report.verdict in _DOUBTS or _in_doubt(report.findings) or report.coverage.get("assumed"):
        return False
    times = [parse_time(time) for key in ("started", "ended") if (time := report.observation.get(key))]
    max_age = report.observation.get("maxAge")
    # By the real clock: --at can make any evidence look fresh.
    return not untimely(times, now, parse_duration(max_age) if max_age else None)
