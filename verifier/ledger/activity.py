"""When an environment was observed and what was recorded of it, heartbeats included. All raise LedgerError."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from sqlalchemy import func, select

from verifier.ledger.findings import VERIFICATION, Json, is_tracked
from verifier.ledger.heartbeats import HEARTBEAT, as_last_seen
from verifier.ledger.schema import RECORDS
from verifier.model.coverage import saw_something

if TYPE_CHECKING:
    from verifier.ledger.store import Ledger

_RUNS_SEARCHED = 200


def last_observation(ledger: Ledger, environment: str) -> Json:
    """Its `time`, which a dump lacks, and whether a run has `failedSince`.

    If none was `found`, `searched` is the number of runs that were looked at, or None for all.
    """
    searched, failed = 0, False
    for record in ledger.records(VERIFICATION, environment, newest_first=True, limit=_RUNS_SEARCHED):
        searched += 1
        if is_tracked(record) and saw_something(record.body["counts"], record.body["coverage"]):
            time = as_last_seen(ledger, record.seq, record.body)["times"]["started"]
            return {"found": True, "time": time, "failedSince": failed}
        failed = failed or is_tracked(record)
    return {"found": False, "failedSince": failed, "searched": searched if searched == _RUNS_SEARCHED else None}


def newest_records(ledger: Ledger, environments: Collection[str]) -> dict[str, int]:
    """The `seq` of each one's last record."""
    newest = func.max(RECORDS.c.seq).label("seq")
    query = select(RECORDS.c.environment, newest).where(RECORDS.c.environment.in_(environments))
    with ledger.reading() as connection:
        return {row.environment: row.seq for row in connection.execute(query.group_by(RECORDS.c.environment))}


def latest_events(ledger: Ledger, environment: str, limit: int) -> list[Json]:
    """Newest first. Of the heartbeats, only the last is listed."""
    columns = (RECORDS.c[key] for key in ("seq", "time", "kind", "actor", "subject"))
    query = select(*columns).filter_by(environment=environment).order_by(RECORDS.c.seq.desc())
    with ledger.reading() as connection:
        rows = [*connection.execute(query.where(RECORDS.c.kind != HEARTBEAT).limit(limit))]
        rows += connection.execute(query.where(RECORDS.c.kind == HEARTBEAT).limit(1))
    return [
        {
            "time": row.time,
            "kind": row.kind,
            "actor": row.actor,
            "subject": "" if row.kind == HEARTBEAT else row.subject,
        }
        for row in sorted(rows, key=lambda row: -row.seq)
    ]
