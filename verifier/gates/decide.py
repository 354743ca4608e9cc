"""Decide on a report. This reads no file and no clock, so the decision depends on the arguments alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from verifier.gates.admission import Expected, objections
from verifier.gates.decision import STRICTEST_FIRST, Answer, Decision, Reason, Unchecked
from verifier.gates.rules import GateRules
from verifier.model.coverage import is_unreachable
from verifier.model.finding import Finding
from verifier.model.report import Report, full_name
from verifier.model.times import format_duration, format_time
from verifier.model.verdict import Verdict

_ANSWERS: dict[Verdict, Answer] = {Verdict.DRIFT: "deny", Verdict.PENDING: "wait"}


@dataclass(frozen=True, slots=True)
class Proof:
    """What checking the signatures, the replay and the gate's own policies has shown."""

    signers: Sequence[str] = ()
    replayed: bool = False
    replay_notes: Sequence[str] = ()
    not_repeated: Sequence[str] = ()
    reasons: Sequence[Reason] = ()
    not_checked: Sequence[Unchecked] = ()
    against_project: bool = False
    """The report was compared with the policies and the desired state of an environment of the project."""
    first_hand: bool = False
    """The report was made by the server that decides, whose callers can pass no flags."""


NO_PROOF = Proof()


def decide(
    report: Report, expected: Expected, at: datetime, rules: GateRules | None = None, proof: Proof = NO_PROOF
) -> Decision:
    observation = report.observation
    decision = Decision(
        format_time(at),
        [*proof.reasons, *(_reason(finding) for finding in report.findings)],
        not_checked=list(_not_checked(report, expected, proof)),
        environment=report.environment if expected.environment is None else expected.environment,
        evidence={
            "observedAt": observation.get("started"),
            "target": observation.get("target"),
            "observation": observation.get("digest"),
            "desired": report.desired.get("digest"),
            "policies": report.policies.get("digest"),
        },
        asked={
            "revision": expected.revision,
            "images": list(map(str, expected.images)),
            "stableFor": None if expected.stable_for is None else format_duration(expected.stable_for),
        },
        signers=list(proof.signers),
        replayed=proof.replayed,
        replay_notes=list(proof.replay_notes),
    )
    # If `verify` refused before it observed anything, objections to the missing evidence would only be noise.
    if observation or report.verdict is not Verdict.REFUSED:
        decision.reasons += objections(report, expected, at)
    # If the target could not be read at all, each resource would give the same reason.
    is_unread = is_unreachable(report.coverage)
    for resource in report.resources:
        for finding in resource.findings:
            tolerated = None
            if rules and finding.verdict is Verdict.DRIFT:
                tolerated, reasons = rules.tolerate(resource, finding)
                decision.reasons += reasons
            if tolerated:
                decision.tolerated.append(tolerated)
            else:
                is_shared = is_unread and finding.code == "unreadable"
                decision.reasons.append(_reason(finding, None if is_shared else full_name(resource.id)))
    if rules:
        decision.reasons += rules.unmet()
        decision.gates = [{"policy": policy.label, "digest": policy.digest} for policy in rules.policies]
    decision.reasons = sorted(dict.fromkeys(decision.reasons), key=lambda each: STRICTEST_FIRST.index(each.decision))
    return decision


def _reason(finding: Finding, resource: str | None = None) -> Reason:
    message = finding.message
    if finding.verdict is Verdict.REFUSED and finding.file:
        message = f"{finding.file}{f':{finding.line}' if finding.line else ''}: {message}"
    answer = _ANSWERS.get(finding.verdict, "refuse")
    return Reason(finding.code, message, finding.next_step, answer, resource, finding.path)


def _not_checked(report: Report, expected: Expected, proof: Proof) -> Iterator[Unchecked]:
    if not proof.signers and not proof.first_hand:
        yield Unchecked("not-authenticated", "the report was not authenticated; pass --trust")
    if expected.lock is None:
        accepted = (
            "the project's policies are taken as they are" if proof.against_project else "any policy set is accepted"
        )
        advice = "run `verifier policy lock`" if proof.first_hand else "pass --lock"
        yield Unchecked("no-lock", f"the gate has no lock, so {accepted}; {advice}")
    if expected.environment is None:
        yield Unchecked("any-environment", "no environment was asked about; pass --environment")
    if expected.revision is None and expected.desired_digest is None and not proof.against_project:
        yield Unchecked("any-revision", "no desired state was asked about; pass --revision or --desired-digest")
    if not report.coverage.get("orphans"):
        yield Unchecked("no-orphan-scope", "undeclared objects were not looked for; verify with a scope")
    if failed := len(report.coverage.get("unreadable", ())):
        yield Unchecked("failed-reads", f"{failed} of the reads failed; the report's coverage.unreadable lists them")
    for each in report.coverage.get("unchecked", ()):
        described = f"{each.get('check')}: {each.get('message')}" if isinstance(each, dict) else str(each)
        yield Unchecked("check-not-run", described)
    yield from proof.not_checked
    if not proof.replayed and not proof.first_hand:
        yield Unchecked("not-replayed", "the verdicts were not recomputed; pass a bundle and --replay")
    yield from (Unchecked("not-repeated", each) for each in proof.not_repeated)
