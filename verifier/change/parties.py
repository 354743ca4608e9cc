"""Who made a plan and who runs it, as their signatures show."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from verifier.change import states
from verifier.change.frozen_rule import FrozenRule
from verifier.change.plan import PLAN_AGAIN, Plan
from verifier.ledger.store import Record
from verifier.model.errors import InputError, Problem, usage_error
from verifier.project.file import Project
from verifier.signing import envelope as envelopes
from verifier.signing.trust import EXECUTOR, PLANNER, Signer, Trust, project_trust

if TYPE_CHECKING:
    from securesystemslib.signer import Signer as PrivateKey

_PREDICATE_TYPES = {PLANNER: "urn:drift-verifier:planner:v1", EXECUTOR: "urn:drift-verifier:executor:v1"}


def approval_terms(project: Project, environment: str, key: PrivateKey | None) -> dict[str, Any]:
    """The keys `approvals` and `planner` of a new plan. Raises InputError."""
    rule = project.environment(environment).approvals
    terms: dict[str, Any] = {}
    if rule is not None:
        terms["approvals"] = FrozenRule.of(rule, project_trust(project), environment)
    if key is not None:
        # The digest covers the planner's key, so that no other signature can be put in the place of theirs.
        planner = project_trust(project).holder(key, PLANNER, environment)
        terms["planner"] = {"identity": planner.identity, "keyId": planner.key.keyid}
    elif rule is not None and PLANNER in rule.exclude:
        message = f"the planner may not approve in {environment}, so the plan must be signed"
        raise usage_error(message, f"Pass --key, with a key that has the role `{PLANNER}`.")
    return terms


def signed_as(role: str, plan: Plan, key: PrivateKey | None) -> dict[str, Any]:
    """The part of a record in which the planner or the executor puts their name to the plan."""
    return {} if key is None else {"envelope": envelopes.sign(_statement(role, plan), key)}


def signers_as(role: str, plan: Plan, signed: dict[str, Any], trust: Trust) -> list[Signer]:
    """At least one. Raises InputError."""
    signers = envelopes.signers_of(signed.get("envelope"), _statement(role, plan), trust)
    return trust.entitled(signers, role, plan.environment)


def planner_of(plan: Plan, records: Iterable[Record], trust: Trust) -> Signer:
    """Raises InputError unless the key that the plan names has signed it."""
    bodies = (each.body for each in records if each.kind == states.PLANNED and each.subject == plan.id)
    planned: dict[str, Any] = next(bodies, {})
    why = "it was made without --key"
    if plan.planner is not None:
        why = "another key signed it"
        try:
            for signer in signers_as(PLANNER, plan, planned, trust):
                if signer.key.keyid == plan.planner.key_id:
                    return signer
        except InputError as error:
            why = error.problems[0].message
    raise InputError(Problem(f"nothing proves who made {plan.id}: {why}", PLAN_AGAIN, code="not-authentic"))


def _statement(role: str, plan: Plan) -> dict[str, Any]:
    predicate = {"environment": plan.environment}
    return envelopes.statement_of({plan.id: plan.digest}, _PREDICATE_TYPES[role], predicate)
