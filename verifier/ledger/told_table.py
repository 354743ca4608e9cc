"""The table in which `serve` keeps what each channel was told.

It is no part of the chain or of the schema's version. It is made on first use, so a ledger stays readable by older
releases and by those who may not write to it.
"""

from __future__ import annotations

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, MetaData, Table, Text, func, select
from sqlalchemy.exc import SQLAlchemyError

from verifier.ledger import migrations
from verifier.ledger.database import PostgreSQL, database_at

TOLD = Table(
    "verifier_told",
    MetaData(),
    *(Column(name, Text, primary_key=True) for name in ("channel", "environment")),
    Column("data", Text, nullable=False),
)
# With these, the server frees the locks of a machine that has vanished within a minute.
_KEEPALIVES = {"tcp_keepalives_idle": 20, "tcp_keepalives_interval": 10, "tcp_keepalives_count": 3}


class ToldTable:
    """The rows of one channel, for one thread. Every failure is a LedgerError."""

    def __init__(self, location: str, base: Path, channel: str) -> None:
        self._database, self._channel = database_at(location, base), channel
        self._session: Connection | None = None
        self._is_made = False
        self.has_locks = isinstance(self._database, PostgreSQL)

    def read(self, environment: str) -> str | None:
        self._make()
        with self._database.transaction(write=False) as connection:
            data = connection.scalar(select(TOLD.c.data).filter_by(channel=self._channel, environment=environment))
        return None if data is None else str(data)

    def write(self, environment: str, data: str) -> None:
        self._make()
        key = {"channel": self._channel, "environment": environment}
        with self._database.transaction(write=True) as connection:
            if not connection.execute(TOLD.update().filter_by(**key).values(data=data)).rowcount:
                connection.execute(TOLD.insert().values(key | {"data": data}))

    def lock(self, environment: str) -> bool:
        """False if another process has it. A lock ends with the connection, so also when its process is killed."""
        return self._ask(func.pg_try_advisory_lock(self._number(environment)))

    def unlock(self, environment: str) -> None:
        self._ask(func.pg_advisory_unlock(self._number(environment)))

    def confirm_locks(self) -> None:
        self._ask(func.pg_backend_pid())

    def close(self) -> None:
        """It gives up all locks, and connects again when it is next used."""
        if self._session is not None:
            with suppress(SQLAlchemyError):
                self._session.invalidate()
                self._session.close()
        self._session, self._is_made = None, False
        self._database.engine.dispose()

    def _make(self) -> None:
        if not self._is_made:
            with self._database.transaction(write=True) as connection:
                migrations.upgrade(connection)
                TOLD.create(connection, checkfirst=True)
            self._is_made = True

    def _number(self, environment: str) -> int:
        return int.from_bytes(hashlib.sha256(ascii([self._channel, environment]).encode()).digest()[:8], signed=True)

    def _ask(self, question: ColumnElement[Any]) -> bool:
        with self._database.translated():
            if self._session is None:
                self._session = self._database.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
                for name, value in _KEEPALIVES.items():
                    self._session.exec_driver_sql(f"SET {name} = {value}")
            return bool(self._session.scalar(select(question)))
