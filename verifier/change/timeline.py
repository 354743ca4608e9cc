"""What the ledger says about a change, as plain data."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from verifier.change import states
from verifier.change.journal import LATE
from verifier.change.plan import PLAN_ID, Plan, plan_from, read_plan
from verifier.change.summary import summary_of
from verifier.ledger.store import Ledger, Record
from verifier.model.errors import InputError, Problem
from verifier.model.times import format_time

CHANGE_FORMAT = "verifier.change/v1"
CHANGES_FORMAT = "verifier.changes/v1"
_READ_BACKS = (states.VERIFIED, states.VERIFICATION_FAILED, states.ACCEPTED)


def records_of(ledger: Ledger, plan_id: str) -> list[Record]:
    records = list(ledger.records(kind=(*states.STATES, LATE), subject=plan_id))
    if not states.steps(records):
        message = f"{ledger.name} has no plan {plan_id}"
        raise InputError(Problem(message, "`verifier change show` lists the plans.", code="unknown-plan"))
    return records


def plan_named(name: str, ledger: Ledger) -> Plan:
    """The recorded plan that a file or an id stands for. Raises InputError."""
    given = read_plan(name) if os.path.isfile(name) or not PLAN_ID.fullmatch(name) else None
    plan = plan_from(records_of(ledger, given.id if given else name)[0].body["plan"])
    if given and given.digest != plan.digest:
        message = f"the ledger's {plan.id} is another plan than this"
        raise InputError(Problem(message, "Check the file and the project.", name, code="unknown-plan"))
    return plan


def change_of(records: Sequence[Record]) -> dict[str, Any]:
    """`records` are one plan's, oldest first."""
    taken = states.steps(records)
    plan = taken[0].body["plan"]
    read_backs = [each.body["readBack"] for each in taken if each.kind in _READ_BACKS and "readBack" in each.body]
    change = {
        "format": CHANGE_FORMAT,
        "plan": plan["id"],
        "digest": plan["digest"],
        "environment": plan["environment"],
        "tenant": plan["tenant"],
        "intent": plan["intent"],
        "state": taken[-1].kind,
        "updated": format_time(taken[-1].time),
        "timeline": [_step(each, late=each not in taken) for each in records],
        "readBack": read_backs[-1] if read_backs else None,
    }
    return change | {"summary": summary_of(change)}


def recent_changes(ledger: Ledger, environment: str | None = None, limit: int | None = None) -> list[dict[str, Any]]:
    """Newest plan first."""
    planned = ledger.records(states.PLANNED, environment, newest_first=True, limit=limit)
    return [change_of(records_of(ledger, each.subject)) for each in planned]


def _step(record: Record, *, late: bool) -> dict[str, Any]:
    if record.kind == states.PLANNED:
        details = {"intent": record.body["plan"]["intent"]}
    else:
        details = {key: value for key, value in record.body.items() if key not in ("readBack", "envelope", "state")}
    return {
        "seq": record.seq or None,
        "time": format_time(record.time),
        "state": record.body["state"] if record.kind == LATE else record.kind,
        "actor": record.actor,
        "late": late,
        "details": details,
    }
