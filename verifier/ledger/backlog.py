"""The history including the spool, so that a newer run which is still waiting there is never overlooked."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from verifier.ledger import findings
from verifier.ledger.chain import Record
from verifier.ledger.schema import DERIVED
from verifier.ledger.spool import FLUSHED, read_batch
from verifier.ledger.store import Ledger, scratch

SPOOLED = 0
"""The `seq` given to a record that is still in the spool."""


@dataclass(slots=True)
class Backlog:
    connection: Connection
    """A connection to the derived tables, with the spooled records applied."""
    records: list[Record] = field(default_factory=list)
    """The records that are still in the spool, oldest first."""
    damaged: bool = False
    """A spooled file cannot be read, so any environment may have a newer run."""


@contextmanager
def with_backlog(ledger: Ledger) -> Iterator[Backlog]:
    """It writes nothing to the ledger. Raises LedgerError."""
    # The spool is read first, so that a batch which another process flushes meanwhile is found in the ledger.
    batches = {file: read_batch(file) for file in ledger.spool.files()}
    waiting = [batch for file, batch in batches.items() if batch and not any(ledger.rows(FLUSHED, subject=file.stem))]
    damaged = any(batch is None and file.exists() for file, batch in batches.items())
    if not waiting:
        with ledger.reading() as connection:
            yield Backlog(connection, damaged=damaged)
        return
    with scratch() as copy:
        with ledger.reading() as connection:
            for table in DERIVED:
                if rows := connection.execute(select(table)).mappings().all():
                    copy.execute(table.insert(), [dict(row) for row in rows])
        backlog = Backlog(copy, damaged=damaged)
        for batch in waiting:
            for draft in batch.drafts:
                parts = (draft.kind, draft.environment, draft.subject, draft.body)
                record = Record(*parts, seq=SPOOLED, time=batch.time, actor=batch.actor, hash="")
                try:
                    findings.project(copy, record)
                    backlog.records.append(record)
                except (LookupError, TypeError, ValueError, AttributeError):
                    backlog.damaged = True
        yield backlog
