"""Is the ledger as it was written? Checks the chain, and recomputes the derived tables from it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from sqlalchemy import Connection, func, select

from verifier.ledger import findings
from verifier.ledger.chain import GENESIS, LedgerError, Record, record_of
from verifier.ledger.schema import DERIVED, RECORDS, STATE
from verifier.ledger.store import Ledger, scratch


@dataclass(frozen=True, slots=True)
class Fault:
    code: str
    message: str
    seq: int | None = None


@dataclass
class Integrity:
    records: int = 0
    head: str = GENESIS
    faults: list[Fault] = field(default_factory=list)


def check_integrity(ledger: Ledger, kept_heads: Iterable[str] | None, visit: Callable[[Record], None]) -> Integrity:
    """`visit` gets each record that matches its hash. Those appended meanwhile are left for the next check."""
    with ledger.reading() as connection:
        stated = tuple(connection.execute(select(STATE.c.seq, STATE.c.hash)).one())
        count = connection.execute(select(func.count()).select_from(RECORDS)).scalar_one()
        derived = _derived_rows(connection)
    result, last, sought = Integrity(), 0, set(kept_heads or ()) - {GENESIS}
    faults = result.faults
    with scratch() as replay:
        for row in ledger.rows(limit=count):
            seq = row["seq"]
            if seq > last + 1:
                faults.append(_gap(last + 1, seq - 1))
            elif row["previous"] != result.head:
                faults.append(Fault("chain-broken", f"record {seq} does not follow from the one before it", seq))
            result.records, result.head, last = result.records + 1, str(row["hash"]), seq
            try:
                record = record_of(row)
            except LedgerError:
                faults.append(Fault("record-edited", f"record {seq} is not as it was written", seq))
                continue
            sought.discard(record.hash)
            visit(record)
            try:
                findings.project(replay, record)
            except (LookupError, TypeError, ValueError, AttributeError):
                faults.append(Fault("record-edited", f"record {seq} lacks what its kind must hold", seq))
        recomputed = _derived_rows(replay)
    if isinstance(stated[0], int) and stated[0] > last:
        faults.append(_gap(last + 1, stated[0]))
    elif stated != (last, result.head):
        faults.append(Fault("chain-broken", "the last record is not the one that the ledger names as its head", last))
    if not faults:  # A broken chain makes the tables differ too, which would add nothing.
        differing = [name for name in derived if derived[name] != recomputed[name]]
        faults += [Fault("table-edited", f"the table {name} does not follow from the records") for name in differing]
    if sought:
        faults.append(Fault("head-not-found", "the given head is not in this chain: it was cut off or rewritten"))
    return result


def _gap(first: int, last: int) -> Fault:
    which = f"record {first} is" if first == last else f"records {first} to {last} are"
    return Fault("record-deleted", f"{which} gone", first)


def _derived_rows(connection: Connection) -> dict[str, Counter[str]]:
    return {table.name: Counter(repr(tuple(row)) for row in connection.execute(select(table))) for table in DERIVED}
