"""A signed statement that one plan may run on one target, until a time."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from verifier.change import states
from verifier.change.plan import PLAN_AGAIN, Plan, Time
from verifier.change.versions import recorded_plan
from verifier.formats.json_file import as_document
from verifier.ledger.store import Ledger, Record
from verifier.model.errors import InputError, Problem, gathered, usage_error
from verifier.model.freshness import is_in_future
from verifier.model.times import format_time, parse_time
from verifier.policy.validation import Strict, validated
from verifier.signing import envelope as envelopes
from verifier.signing.trust import DUTIES, Trust

if TYPE_CHECKING:
    from securesystemslib.signer import Signer as PrivateKey


PREDICATE_TYPE = "urn:drift-verifier:approval:v1"
APPROVE = "Have it approved with `verifier change approve`."


class _Scope(Strict):
    environment: str
    tenant: str | None
    target: dict[str, str]
    executor: str | None


class _Terms(Strict):
    role: str
    scope: _Scope
    approved_at: Time
    expires: Time


@dataclass(frozen=True, slots=True)
class Approval:
    identity: str
    role: str
    approved_at: str
    expires: str


def approval_for(
    plan: Plan, ledger: Ledger, key: PrivateKey, role: str, trust: Trust, lasts: timedelta
) -> tuple[Approval, dict[str, Any]]:
    """Signs a recorded plan that may be approved now. The approval counts only after `record_approval`."""
    if (recorded := recorded_plan(ledger, plan.id)) is None or recorded.digest != plan.digest:
        raise usage_error(f"the ledger has no plan {plan.id} with this digest", PLAN_AGAIN)
    states.check(ledger, plan.id, plan.environment, states.APPROVED)
    return sign_approval(plan, key, role, trust, datetime.now(UTC), lasts)


def record_approval(plan: Plan, ledger: Ledger, approval: Approval, envelope: dict[str, Any]) -> dict[str, Any]:
    """Returns the `verifier.approval/v1` document. Raises LedgerError."""
    body = {
        "digest": plan.digest,
        "identity": approval.identity,
        "role": approval.role,
        "expires": approval.expires,
        "envelope": envelope,
    }
    with ledger.writing() as tx:
        states.advance(tx, plan.id, plan.environment, states.APPROVED, body)
    return {"format": "verifier.approval/v1", "plan": plan.id, **body}


def sign_approval(
    plan: Plan, key: PrivateKey, role: str, trust: Trust, at: datetime, lasts: timedelta
) -> tuple[Approval, dict[str, Any]]:
    """The approval and its envelope. Raises InputError if it would not count."""
    refuse_unmet(plan)
    if plan.window and parse_time(plan.window.end) <= at:
        raise InputError(Problem(f"the window of {plan.id} closed at {plan.window.end}", PLAN_AGAIN))
    trust.holder(key, role, plan.environment)
    terms = {"role": role, "scope": _scope(plan), "approvedAt": format_time(at), "expires": format_time(at + lasts)}
    envelope = envelopes.sign(envelopes.statement_of({plan.id: plan.digest}, PREDICATE_TYPE, terms), key)
    return _opened(envelope, plan, trust, at)[0], envelope


def valid_approvals(
    plan: Plan, records: Iterable[Record], trust: Trust, at: datetime
) -> tuple[list[Approval], list[Problem]]:
    """The approvals whose signatures and terms hold, newest first, and what is wrong with the others."""
    valid: list[Approval] = []
    problems: list[Problem] = []
    approvals = (each for each in records if each.kind == states.APPROVED and each.subject == plan.id)
    for record in sorted(approvals, key=lambda each: -each.seq):
        with gathered(problems):
            valid += _opened(record.body.get("envelope"), plan, trust, at)
    return valid, problems


def refuse_unmet(plan: Plan) -> None:
    if plan.unmet:
        next_step = "Meet it, and make a new plan."
        raise InputError(
            Problem(f"the prerequisite {each.name} is not met: {each.detail}", next_step) for each in plan.unmet
        )


def _scope(plan: Plan) -> dict[str, Any]:
    return {"environment": plan.environment, "tenant": plan.tenant, "target": plan.identity, "executor": plan.executor}


def _opened(envelope: object, plan: Plan, trust: Trust, at: datetime) -> list[Approval]:
    statement, signers = envelopes.verify(envelope if isinstance(envelope, Mapping) else {}, trust)
    expected = envelopes.statement_of({plan.id: plan.digest}, PREDICATE_TYPE, statement["predicate"])
    if statement != expected or statement["predicate"].get("scope") != _scope(plan):
        message = f"the approval is not of {plan.id} with this digest and target"
        raise InputError(Problem(message, APPROVE, code="not-authentic"))
    document = as_document(statement["predicate"], "<approval>")
    terms = validated(_Terms, document, code="not-authentic", reference="docs/run-a-change.md")
    if terms.role in DUTIES:
        message = f"the role {terms.role} {DUTIES[terms.role]}, and cannot approve a change"
        raise InputError(Problem(message, "Use a key that has another role.", trust.file, code="not-authentic"))
    signers = trust.entitled(signers, terms.role, plan.environment)
    if parse_time(terms.expires) <= at:
        raise InputError(Problem(f"the approval of {plan.id} expired at {terms.expires}", APPROVE))
    if is_in_future(parse_time(terms.approved_at), at):
        raise InputError(Problem(f"the approval is dated {terms.approved_at}, in the future", "Check both clocks."))
    return [Approval(each.identity, terms.role, terms.approved_at, terms.expires) for each in signers]
