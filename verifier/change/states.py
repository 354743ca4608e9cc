"""The life of a plan. Each state is a kind of record, whose subject is the plan's id."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from verifier.ledger.store import Draft, Record
from verifier.model.errors import InputError, Problem

PLANNED = "planned"
APPROVED = "approved"
APPLY_STARTED = "apply-started"
APPLIED = "applied"
FAILED = "failed"
VERIFICATION_STARTED = "verification-started"
VERIFIED = "verified"
VERIFICATION_FAILED = "verification-failed"
ABANDONED = "abandoned"
ROLLED_BACK = "rolled-back"
ACCEPTED = "accepted-with-deviation"

TRANSITIONS: Mapping[str | None, tuple[str, ...]] = {
    None: (PLANNED,),
    PLANNED: (APPROVED,),
    APPROVED: (APPROVED, APPLY_STARTED),
    APPLY_STARTED: (APPLIED, FAILED, ABANDONED),
    APPLIED: (VERIFICATION_STARTED, ABANDONED),
    FAILED: (VERIFICATION_STARTED, ABANDONED),
    VERIFICATION_STARTED: (VERIFIED, VERIFICATION_FAILED, ABANDONED),
    ABANDONED: (VERIFICATION_STARTED, ROLLED_BACK),
    VERIFIED: (ROLLED_BACK,),
    VERIFICATION_FAILED: (VERIFICATION_STARTED, ROLLED_BACK, ACCEPTED),
    ACCEPTED: (ROLLED_BACK,),
    ROLLED_BACK: (),
}
STATES = tuple(state for state in TRANSITIONS if state)
IN_PROGRESS = (APPLY_STARTED, APPLIED, FAILED, VERIFICATION_STARTED)
"""While a plan is in one of these states, no other plan can run on its environment."""


class Reader(Protocol):
    """A ledger, or a transaction on one."""

    def records(
        self,
        kind: Any = None,
        environment: str | None = None,
        subject: str | None = None,
        newest_first: bool = False,
        limit: int | None = None,
    ) -> Iterable[Record]: ...


class Writer(Reader, Protocol):
    def append(self, draft: Draft, /) -> Record: ...


def steps(records: Iterable[Record]) -> list[Record]:
    """The records of one plan that changed its state. A spooled record that arrives after a close changes nothing."""
    taken: list[Record] = []
    for record in records:
        if record.kind in TRANSITIONS[taken[-1].kind if taken else None]:
            taken.append(record)
    return taken


def current(reader: Reader, plan_id: str) -> str | None:
    taken = steps(reader.records(kind=STATES, subject=plan_id))
    return taken[-1].kind if taken else None


def latest_run(reader: Reader, environment: str) -> Record | None:
    """The start of the environment's last run. No earlier one can be in progress."""
    return next(iter(list(reader.records(APPLY_STARTED, environment, newest_first=True, limit=1))), None)


def check(reader: Reader, plan_id: str, environment: str, state: str) -> None:
    """Raises InputError unless the plan may enter `state` now."""
    taken = steps(reader.records(kind=STATES, subject=plan_id))
    now = taken[-1].kind if taken else None
    if taken and taken[0].environment != environment:
        raise _refusal(f"{plan_id} is a plan for {taken[0].environment}", "Name that environment.")
    if state not in TRANSITIONS[now]:
        raise _illegal(plan_id, now, state)
    last = latest_run(reader, environment) if state in (APPLY_STARTED, VERIFICATION_STARTED) else None
    if last is None or last.subject == plan_id:
        return
    if state == VERIFICATION_STARTED:
        raise _refusal(f"{last.subject} has run on {environment} since {plan_id}", "Use `verifier verify`.")
    if current(reader, last.subject) in IN_PROGRESS:
        message = f"{last.subject}, started by {last.actor}, is in progress on {environment}"
        next_step = f"Wait for it. If it was interrupted: `verifier change close {last.subject} --reason TEXT`."
        raise _refusal(message, next_step, "run-in-progress")


def advance(tx: Writer, plan_id: str, environment: str, state: str, body: Mapping[str, Any]) -> Record:
    check(tx, plan_id, environment, state)
    return tx.append(Draft(state, environment, plan_id, dict(body)))


def _illegal(plan_id: str, now: str | None, state: str) -> InputError:
    if now is None:
        return _refusal(f"the ledger has no plan {plan_id}", "Make one with `verifier change plan`.", "unknown-plan")
    if state == APPLY_STARTED and now == PLANNED:
        return _refusal(f"{plan_id} is not approved", "Have it approved: `verifier change approve`.", "not-approved")
    if state in (APPROVED, APPLY_STARTED):
        message = f"{plan_id} has been run, and is {now}; a plan runs once"
        return _refusal(message, "Make a new plan with `verifier change plan`.", "already-run")
    return _refusal(f"{plan_id} is {now}, and cannot become {state}", f"See `verifier change show {plan_id}`.")


def _refusal(message: str, next_step: str, code: str = "illegal-transition") -> InputError:
    return InputError(Problem(message, next_step, code=code))
