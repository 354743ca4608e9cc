"""What differs between SQLite and PostgreSQL: connecting, locking and durability."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, make_url
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from verifier.ledger.chain import LedgerError

LOCK_WAIT_SECONDS = 60
_ADVISORY_LOCK = int.from_bytes(b"verifier")
_SQLITE_HEADER_BYTES = 100


class Database:
    name: str
    """The location without a password, so it is safe to show."""
    identity: str
    """Names the ledger's spool. It stays the same when a password changes or the project's folder moves."""
    engine: Engine

    def absent(self) -> bool:
        """Whether it is known, without connecting, that there is nothing to read."""
        return False

    def begin(self, connection: Connection, write: bool) -> None:
        raise NotImplementedError

    def safe(self, text: str) -> str:
        return text

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Connection]:
        """One consistent view. With `write` it holds the only write lock, and its commit is durable."""
        with self.translated(), self.engine.begin() as connection:
            self.begin(connection, write)
            yield connection

    @contextmanager
    def translated(self) -> Iterator[None]:
        """Turns a failure of the database into a LedgerError that is safe to show."""
        try:
            yield
        except SQLAlchemyError as error:
            # Only the driver's first line is kept, because the rest quotes the statement and its values.
            reason = str(getattr(error, "orig", None) or type(error).__name__).partition("\n")[0]
            raise self.error(reason) from None

    def error(self, reason: str) -> LedgerError:
        return LedgerError(f"the ledger {self.name} cannot be used: {self.safe(reason)}")


class SQLite(Database):
    def __init__(self, location: str, base: Path) -> None:
        self.name = str(base / os.path.expanduser(location))
        self.identity = os.path.normpath(location)
        self._path = Path(self.name).absolute()
        self.engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool)

    def absent(self) -> bool:
        try:
            self._path.stat()
        except FileNotFoundError:
            return True
        except OSError as error:
            raise self.error(str(error.strerror).lower()) from None
        return False

    def _connect(self) -> sqlite3.Connection:
        # SQLite would take a file of one byte for an empty database, and overwrite it.
        if not self.absent() and (not self._path.is_file() or 0 < self._path.stat().st_size < _SQLITE_HEADER_BYTES):
            raise self.error("file is not a database")
        # Create the file for its owner alone; SQLite's journal gets the same mode. `connect` reports any failure.
        with suppress(OSError):
            os.close(os.open(os.path.realpath(self._path), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
        connection = sqlite3.connect(self._path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
        connection.text_factory = lambda data: data.decode(errors="surrogateescape")
        return connection

    def begin(self, connection: Connection, write: bool) -> None:
        if write:
            connection.exec_driver_sql("PRAGMA synchronous = EXTRA")
            connection.exec_driver_sql("PRAGMA fullfsync = ON")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")


class PostgreSQL(Database):
    def __init__(self, location: str) -> None:
        try:
            url = make_url(location)
            # With a bare `@` in it, the rest of the password would be shown as the host.
            if url.get_backend_name() not in ("postgres", "postgresql") or location.count("@") > 1:
                raise ValueError
            self._password = str(url.password or "")
            bare = URL.create("postgresql", url.username, None, url.host, url.port, url.database)
            self.name = self.identity = bare.render_as_string()
            url = url.set(drivername="postgresql+psycopg", query={"connect_timeout": "10", **url.query})
            self.engine = create_engine(url, pool_pre_ping=True)
        except (ArgumentError, ValueError):
            expected = "a file or postgresql://USER@HOST/DATABASE, with special characters percent-encoded"
            raise LedgerError(f"the ledger's location is not valid: expected {expected}") from None
        except ImportError:
            raise LedgerError("a PostgreSQL ledger needs `pip install 'drift-verifier[postgres]'`") from None

    def begin(self, connection: Connection, write: bool) -> None:
        if not write:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            return
        # Whatever the server's default, a writer must see what was committed while it waited for the lock.
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
        connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{LOCK_WAIT_SECONDS}s'")
        connection.exec_driver_sql("SET LOCAL synchronous_commit = on")
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK})")

    def safe(self, text: str) -> str:
        return text.replace(self._password, "***") if self._password else text


def database_at(location: str, base: Path) -> Database:
    if "://" in location or re.match(r"postgres(ql)?[:+]", location):
        return PostgreSQL(location)
    if "\0" in location:
        raise LedgerError("the ledger's location is not valid: it holds a NUL")
    return SQLite(location, base)
