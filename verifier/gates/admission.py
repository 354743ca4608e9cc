"""Whether a report is fresh and about the right environment, target and revision. If not, the gate refuses."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from verifier.gates.decision import Reason
from verifier.gates.images import Image, image_objections
from verifier.model.finding import Finding
from verifier.model.freshness import untimely
from verifier.model.identity import unpinned
from verifier.model.report import SCAN_SOURCE, Report, full_name
from verifier.model.sides import ResourceId
from verifier.model.times import parse_time
from verifier.policy.lock import departures

if TYPE_CHECKING:
    from verifier.policy.lock import Lock

DEFAULT_MAX_AGE = timedelta(minutes=15)
UNCHANGED = "Use the output of `verifier verify --format json`, unchanged."
_AGAIN = "Verify again, and pass the new report."


@dataclass(frozen=True, slots=True, kw_only=True)
class Expected:
    """What the report must be about. What is left out is not checked."""

    environment: str | None = None
    domain: str | None = None
    scope: Mapping[str, Any] = field(default_factory=dict)
    whole_scope: bool = False
    """The report's scope may have no other keys."""
    target: Mapping[str, Any] = field(default_factory=dict)
    """The target as the project file declares it."""
    check_target: Callable[[Mapping[str, str]], Sequence[Finding]] | None = None
    revision: str | None = None
    desired_digest: str | None = None
    max_age: timedelta = DEFAULT_MAX_AGE
    lock: Lock | None = None
    images: Sequence[Image] = ()
    stable_for: timedelta | None = None
    probes: Mapping[ResourceId, str] = field(default_factory=dict)
    """The digest of each probe that the environment declares."""


def objections(report: Report, expected: Expected, at: datetime) -> Iterator[Reason]:
    if any(isinstance(each, dict) and each.get("type") == SCAN_SOURCE for each in report.desired.get("sources") or ()):
        message = "the report is of a scan, in which the target vouched for itself"
        yield Reason("self-vouched", message, "Run `verifier init`, and pass a report from `verifier verify`.")
    yield from _population(report)
    for kind in report.coverage.get("assumed", ()):
        message = f"a policy needed {kind}, which could not be read"
        yield Reason("assumed-evidence", message, "Grant the right to list it. " + _AGAIN)
    yield from _age(report, expected.max_age, at)
    yield from _subject(report, expected)
    yield from target_objections(report.observation.get("target"), expected)
    yield from _desired(report, expected)
    yield from probe_objections(report, expected)
    yield from _policy_set(report, expected)
    yield from _expired_waivers(report, at)
    yield from image_objections(report, expected.images)


def _population(report: Report) -> Iterator[Reason]:
    declared = [each for each in report.resources if any(cited["type"] == "declaration" for cited in each.evidence)]
    expected, observed = (report.coverage.get(key, 0) for key in ("expected", "observed"))
    if not declared:
        yield Reason("empty-population", "the report covers no declared object", "Check the desired state. " + _AGAIN)
    if expected != len(declared) or not sum(not each.findings for each in declared) <= observed <= expected:
        message = f"the report counts {observed} of {expected} expected objects, which its resources do not bear out"
        yield Reason("invalid-report", message, UNCHANGED)


def _age(report: Report, max_age: timedelta, at: datetime) -> Iterator[Reason]:
    try:
        times = [parse_time(report.observation.get(key) or "") for key in ("started", "ended")]
    except ValueError:
        times = []
    if not times or report.observation.get("source") != "live":
        message = "the evidence is no timed read of a target; a dump carries no time"
        yield Reason("untimed-evidence", message, "Verify the live target, or a snapshot from `verifier observe`.")
        return
    yield from map(_refusal, untimely([*times, parse_time(report.evaluated_at)], at, max_age))


def _refusal(finding: Finding) -> Reason:
    return Reason(finding.code, finding.message, finding.next_step, path=finding.path)


def _subject(report: Report, expected: Expected) -> Iterator[Reason]:
    if (asked := expected.environment) is not None:
        for other in dict.fromkeys((report.environment, report.observation.get("environment", asked))):
            if other != asked:
                whose = "no environment" if other is None else f"the environment {other}"
                message = f"the evidence is of {whose}, not of {asked}"
                yield Reason("wrong-environment", message, f"Pass a report from `verifier verify {asked}`.")
    if expected.domain not in (None, report.domain):
        yield Reason("wrong-environment", f"the report's domain is {report.domain}, not {expected.domain}", _AGAIN)
    for key in sorted({*expected.scope, *(report.scope if expected.whole_scope else ())}):
        if (used := report.scope.get(key)) != (wanted := expected.scope.get(key)):
            message = f"scope.{key} is {_shown(used)} in the report, not {_shown(wanted)}"
            yield Reason("wrong-scope", message, "Verify again with the scope that is asked about.")


def _shown(value: object) -> str:
    return "unset" if value is None else json.dumps(value, ensure_ascii=False)


def target_objections(observed: Mapping[str, Any] | None, expected: Expected) -> Iterator[Reason]:
    target = {key: value for key, value in (observed or {}).items() if isinstance(value, str)}
    against_pins = expected.check_target(target) if expected.check_target else ()
    yield from map(_refusal, against_pins or unpinned(expected.target, target))


def _desired(report: Report, expected: Expected) -> Iterator[Reason]:
    if expected.desired_digest not in (None, found := report.desired.get("digest")):
        message = f"the desired state has the digest {found}, not {expected.desired_digest}"
        yield Reason("wrong-desired-state", message, "Verify the desired state that is asked about.")
    if (asked := expected.revision) is None:
        return
    for source in report.desired.get("sources") or [{}]:
        source = source if isinstance(source, dict) else {}
        name, revision = source.get("path") or "the desired state", str(source.get("revision") or "")
        if not revision:
            next_step = "Verify it from a git checkout, or ask with --desired-digest."
            yield Reason("unknown-revision", f"the report records no revision for {name}", next_step)
        elif not revision.startswith(asked):
            yield Reason("wrong-revision", f"{name} is at {revision}, not {asked}", f"Check out {asked}. {_AGAIN}")
        elif revision.endswith("-dirty"):
            message = f"{name} or one of its inputs had uncommitted changes, so it is not {asked}"
            yield Reason("dirty-revision", message, "Verify from a clean checkout.")


def probe_objections(report: Report, expected: Expected) -> Iterator[Reason]:
    evidence = {each.id: each.evidence for each in report.resources if each.id in expected.probes}
    for id, digest in expected.probes.items():
        if id not in evidence:
            yield Reason("missing-probe", "is declared, but is not in the report", _AGAIN, resource=full_name(id))
        elif not any(cited["type"] == "declaration" and cited.get("digest") == digest for cited in evidence[id]):
            yield Reason("changed-probe", "was declared otherwise for the report", _AGAIN, resource=full_name(id))


def _policy_set(report: Report, expected: Expected) -> Iterator[Reason]:
    try:
        if expected.lock:
            found = departures(expected.lock, report.environment, report.domain, report.policies)
        else:
            found = list(report.policies.get("lock", {"departures": []})["departures"])
    except (KeyError, TypeError, AttributeError):
        yield Reason("invalid-report", "the report's `policies` are malformed", UNCHANGED)
        return
    next_step = "Verify with the locked policies, or review the change and run `verifier policy lock`."
    yield from (Reason("unlocked-policies", str(each), next_step) for each in found)


def _expired_waivers(report: Report, at: datetime) -> Iterator[Reason]:
    excuses = [(each.resource, each) for each in report.excused]
    excuses += [(full_name(resource.id), each) for resource in report.resources for each in resource.excused]
    for name, excuse in excuses:
        try:
            if excuse.expires is not None and at.date() > parse_time(excuse.expires).date():
                message = f"was excused by {excuse.rule}, which expired on {excuse.expires}"
                next_step = "Remove the difference or renew the rule. " + _AGAIN
                yield Reason("expired-waiver", message, next_step, resource=name, path=excuse.path, rule=excuse.rule)
        except ValueError:
            yield Reason("invalid-report", f"the expiry of {excuse.rule} is no date", UNCHANGED)
