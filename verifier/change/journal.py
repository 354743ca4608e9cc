"""Record the steps of a run. They have already happened, so a failed write is spooled and never raises."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from verifier.change import states
from verifier.ledger.chain import current_actor
from verifier.ledger.store import Draft, Ledger, LedgerError, Record
from verifier.model.errors import InputError

LATE = "late-outcome"
"""The kind of record that a run writes after someone has closed it. It does not change the plan's state."""


@dataclass
class Journal:
    ledger: Ledger
    plan_id: str
    environment: str
    records: list[Record] = field(default_factory=list)
    """The plan's steps, so that it can be shown without the ledger. One that was not stored has `seq` 0."""
    lost: bool = False
    """Whether the spool failed too."""
    reason: str | None = None
    """Why the ledger first failed."""
    overtaken: bool = False

    def enter(self, state: str, body: Mapping[str, Any], *evidence: Draft) -> None:
        """`evidence` is stored with the step, or spooled with it."""
        try:
            with self.ledger.writing() as tx:
                for draft in evidence:
                    tx.append(draft)
                try:
                    states.check(tx, self.plan_id, self.environment, state)
                except InputError:
                    self.overtaken = True
                tx.append(self._draft(state, body))
                records = list(tx.records((*states.STATES, LATE), subject=self.plan_id))
            self.records = records
        except LedgerError as error:
            self._spool(str(error), *evidence, self._draft(state, body))

    def mark_rolled_back(self, undone: str) -> None:
        draft = Draft(states.ROLLED_BACK, self.environment, undone, {"by": self.plan_id})
        try:
            with self.ledger.writing() as tx:
                if draft.kind in states.TRANSITIONS[states.current(tx, undone)]:
                    tx.append(draft)
        except LedgerError as error:
            self._spool(str(error), draft)

    def _draft(self, state: str, body: Mapping[str, Any]) -> Draft:
        if self.overtaken:
            return Draft(LATE, self.environment, self.plan_id, {**body, "state": state})
        return Draft(state, self.environment, self.plan_id, dict(body))

    def _spool(self, reason: str, *drafts: Draft) -> None:
        now, actor = datetime.now(UTC), current_actor()
        self.reason = self.reason or reason
        if (step := drafts[-1]).subject == self.plan_id:
            self.records.append(Record(**_fields(step), seq=0, time=now, actor=actor, hash=""))
        try:
            self.ledger.spool.keep(drafts, now, actor, reason, None)
        except LedgerError as error:
            self.lost, self.reason = True, str(error)


def _fields(draft: Draft) -> dict[str, Any]:
    return {name: getattr(draft, name) for name in Draft.__dataclass_fields__}
