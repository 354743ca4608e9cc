"""Create the schema, or bring an older one up to date."""

from __future__ import annotations

from collections.abc import Callable

from sqlalchemy import Connection, inspect, select

from verifier.ledger.chain import GENESIS, LedgerError
from verifier.ledger.schema import RECORDS, STATE, metadata

STEPS: list[Callable[[Connection], None]] = []
"""The first step leads from version 1 to 2, and so on. None may change a record."""


def latest_version() -> int:
    return len(STEPS) + 1


def stored_version(connection: Connection) -> int | None:
    """None if there is no ledger yet. Raises LedgerError for one that we must not touch."""
    tables = inspect(connection).get_table_names()
    if STATE.name not in tables:
        # A PostgreSQL database may hold other programs' tables, but an SQLite file must be ours alone.
        if RECORDS.name in tables or (tables and connection.dialect.name == "sqlite"):
            raise LedgerError("it holds tables, but is no ledger")
        return None
    versions = connection.scalars(select(STATE.c.version)).all()
    if len(versions) != 1 or not isinstance(versions[0], int) or versions[0] < 1:
        raise LedgerError("its schema version is damaged")
    if versions[0] > latest_version():
        raise LedgerError(f"its schema version {versions[0]} is newer than {latest_version()}; upgrade verifier")
    return versions[0]


def upgrade(connection: Connection) -> None:
    """Call it under the write lock. The steps share the caller's transaction, so all happen or none."""
    version = stored_version(connection)
    if version is None:
        metadata.create_all(connection, checkfirst=False)
        connection.execute(STATE.insert().values(version=latest_version(), seq=0, hash=GENESIS))
    elif version < latest_version():
        for step in STEPS[version - 1 :]:
            step(connection)
        connection.execute(STATE.update().values(version=latest_version()))
