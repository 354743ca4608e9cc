"""Open a ledger, append to it and read it. Every failure of the store is a LedgerError."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, RowMapping, create_engine, func, select

from verifier.ledger import findings, migrations
from verifier.ledger.chain import GENESIS, Draft, LedgerError, Record, body_text, current_actor, link_hash, record_of
from verifier.ledger.database import database_at
from verifier.ledger.schema import RECORDS, STATE
from verifier.ledger.spool import FLUSHED, Batch, Spool, read_batch
from verifier.ledger.traces import leave_trace
from verifier.model.errors import InputError, Problem
from verifier.model.times import format_time

if TYPE_CHECKING:
    from verifier.project.file import Project

__all__ = ["Draft", "Ledger", "LedgerError", "Record", "Transaction", "open_ledger", "project_ledger"]

_PAGE = 500


def open_ledger(location: str, base: Path) -> Ledger:
    """`location` is a PostgreSQL URL, or a file relative to `base`. Only the first write creates the ledger."""
    return Ledger(location, base)


@contextmanager
def project_ledger(project: Project, *, unusable: Callable[[LedgerError], Problem] | None = None) -> Iterator[Ledger]:
    """The ledger that the project names. Raises InputError if it names none.

    A LedgerError, whether from opening or from the block, is passed on unless `unusable` turns it into an InputError.
    """
    if project.ledger is None:
        next_step = f"Add `ledger: ledger.db` to {project.file}. Each verification is then recorded there."
        raise InputError(Problem("the project has no ledger", next_step, code="bad-usage"))
    try:
        with open_ledger(project.ledger, project.folder) as ledger:
            ledger.trust_file = project.trust
            yield ledger
    except LedgerError as error:
        if unusable is None:
            raise
        raise InputError(unusable(error)) from None


class _Reader:
    reading: Callable[[], AbstractContextManager[Connection]]

    def records(
        self,
        kind: str | Iterable[str] | None = None,
        environment: str | None = None,
        subject: str | None = None,
        newest_first: bool = False,
        limit: int | None = None,
    ) -> Iterator[Record]:
        return map(record_of, self.rows(kind, environment, subject, newest_first, limit))

    def hash_before(self, seq: int) -> str:
        with self.reading() as connection:
            return str(connection.scalar(select(RECORDS.c.hash).where(RECORDS.c.seq == seq - 1)) or GENESIS)

    def is_whole(self, after: int = 0) -> bool:
        """Whether no record after this one is missing. Whatever is gone may have been a reason to refuse."""
        seq = RECORDS.c.seq
        with self.reading() as connection:
            last = connection.scalar(select(STATE.c.seq))
            count, newest = connection.execute(select(func.count(), func.max(seq)).where(seq > after)).one()
        return bool(last == after + count == (newest or after))

    def rows(
        self,
        kind: str | Iterable[str] | None = None,
        environment: str | None = None,
        subject: str | None = None,
        newest_first: bool = False,
        limit: int | None = None,
    ) -> Iterator[RowMapping]:
        """The rows, without checking their hashes. They are read in pages, so that a slow reader blocks no writer."""
        seq = RECORDS.c.seq
        query = select(RECORDS).order_by(seq.desc() if newest_first else seq)
        if kind is not None:
            query = query.where(RECORDS.c.kind.in_([kind] if isinstance(kind, str) else list(kind)))
        if environment is not None:
            query = query.where(RECORDS.c.environment == environment)
        if subject is not None:
            query = query.where(RECORDS.c.subject == subject)
        rest = query
        while limit is None or limit > 0:
            with self.reading() as connection:
                page = connection.execute(rest.limit(min(_PAGE, limit or _PAGE))).mappings().all()
            yield from page
            if len(page) < _PAGE:
                return
            limit = None if limit is None else limit - _PAGE
            rest = query.where(seq < page[-1]["seq"] if newest_first else seq > page[-1]["seq"])


class Transaction(_Reader):
    """Holds the write lock. Its records count only once its `with` block has ended."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.reading = lambda: nullcontext(connection)

    def append(self, draft: Draft) -> Record:
        return self._append(draft, datetime.now(UTC), current_actor())

    def head(self) -> tuple[int, str]:
        """The number and the hash of the last record."""
        last, previous = self.connection.execute(select(STATE.c.seq, STATE.c.hash)).one()
        if not isinstance(last, int) or not isinstance(previous, str):
            raise LedgerError("the ledger's head is damaged; run `verifier audit`")
        return last, previous

    def _append(self, draft: Draft, time: datetime, actor: str) -> Record:
        last, previous = self.head()
        if draft.supersedes is not None and not 0 < draft.supersedes <= last:
            raise LedgerError(f"there is no record {draft.supersedes} to supersede")
        row = {"seq": last + 1, "time": format_time(time), "actor": actor, "previous": previous}
        row |= {"kind": draft.kind, "environment": draft.environment, "subject": draft.subject}
        row |= {"body": body_text(draft.body), "supersedes": draft.supersedes}
        row["hash"] = link_hash(row)
        self.connection.execute(RECORDS.insert(), row)
        self.connection.execute(STATE.update(), {"seq": row["seq"], "hash": row["hash"]})
        record = record_of(row)
        findings.project(self.connection, record)
        return record

    def flush(self, name: str, batch: Batch) -> None:
        """Append a spooled batch. It is appended only once, even if a crash left its file behind."""
        if any(self.rows(FLUSHED, subject=name, limit=1)):
            return
        seq, hashed = batch.attempted or (0, "")
        arrived = self.connection.scalar(select(RECORDS.c.hash).where(RECORDS.c.seq == seq)) == hashed
        late = [] if arrived else [self._append(draft, batch.time, batch.actor).seq for draft in batch.drafts]
        body = {"reason": batch.reason, "spooled": format_time(batch.time), "records": late}
        self.append(Draft(FLUSHED, batch.drafts[0].environment if batch.drafts else "", name, body))


class Ledger(_Reader):
    def __init__(self, location: str, base: Path) -> None:
        self._database = database_at(location, Path(base))
        self.name = self._database.name
        """The location without a password, so it is safe to show."""
        self.trust_file: str | None = None
        """That of the project. With one, only signed deviations count."""
        self.spool = Spool(Path(base), self._database.identity)
        self.reading = self._reading
        """Opens a connection with a consistent view. A ledger that does not exist reads as empty."""

    def __enter__(self) -> Ledger:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.engine.dispose()

    def exists(self) -> bool:
        return self._version() is not None

    def _version(self) -> int | None:
        if self._database.absent():
            return None
        with self._database.transaction(write=False) as connection, self._named():
            return migrations.stored_version(connection)

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            yield
        except LedgerError as error:
            raise self._database.error(str(error)) from None

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        version = self._version()
        if version is not None and version < migrations.latest_version():
            with self._database.transaction(write=True) as connection, self._named():
                migrations.upgrade(connection)
        with scratch() if version is None else self._database.transaction(write=False) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """All that is appended in the block is stored, or none of it. What waits in the spool goes in first."""
        flushed = []
        with self._database.transaction(write=True) as connection:
            with self._named():
                migrations.upgrade(connection)
            transaction = Transaction(connection)
            for file in self.spool.files():
                if batch := read_batch(file):
                    # A batch that cannot be appended must not stop every later write. It stays, and `audit` lists it.
                    with suppress(LedgerError, LookupError, TypeError, ValueError), connection.begin_nested():
                        transaction.flush(file.stem, batch)
                        flushed.append(file)
            yield transaction
        leave_trace(self.name)
        for file in flushed:
            with suppress(OSError):
                file.unlink()

    def append(self, *drafts: Draft) -> list[Record]:
        with self.writing() as transaction:
            return [transaction.append(draft) for draft in drafts]

    def append_or_spool(self, *drafts: Draft) -> bool:
        """False if the records had to be spooled for the next write. Raises LedgerError if spooling failed too."""
        attempted = None
        try:
            with self.writing() as transaction:
                records = [transaction.append(draft) for draft in drafts]
                attempted = (records[-1].seq, records[-1].hash) if records else None
        except LedgerError as error:
            self.spool.keep(drafts, datetime.now(UTC), current_actor(), str(error), attempted)
            return False
        return True


@contextmanager
def scratch() -> Iterator[Connection]:
    """An empty ledger in memory."""
    engine = create_engine("sqlite://")
    try:
        with engine.begin() as connection:
            migrations.upgrade(connection)
            yield connection
    finally:
        engine.dispose()
