"""What an auditor asks of a ledger: is it intact, and is the evidence for every change complete?"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from verifier.change import states
from verifier.ledger.chain import LedgerError, Record
from verifier.ledger.integrity import check_integrity
from verifier.ledger.spool import FLUSHED, read_batch
from verifier.ledger.store import Ledger
from verifier.model.errors import InputError, Problem
from verifier.model.times import format_time

EXIT_CODES = {"intact": 0, "damaged": 1, "incomplete": 3}


def audit(ledger: Ledger, *given: str | None) -> dict[str, Any]:
    """The `verifier.audit/v1` document. It looks for the given heads of earlier audits.

    Raises LedgerError and InputError.
    """
    heads = [each for each in given if each is not None]
    if not all(re.fullmatch(r"sha256:[0-9a-f]{64}", each) for each in heads):
        next_step = "Pass the head that an earlier audit printed."
        raise InputError(Problem("a head is `sha256:` and 64 hex digits", next_step, code="bad-usage"))
    spooled = list(_spooled(ledger))
    if not (heads or spooled or ledger.exists()):
        raise LedgerError(f"there is no ledger at {ledger.name}")
    review = _Review()
    integrity = check_integrity(ledger, heads, review.visit)
    missing, unfinished = list(review.missing_evidence()), list(review.unfinished())
    return {
        "format": "verifier.audit/v1",
        "result": "damaged" if integrity.faults else "incomplete" if missing or unfinished or spooled else "intact",
        "ledger": ledger.name,
        "records": integrity.records,
        "head": integrity.head,
        "checkedHead": heads[0] if heads else None,
        "signedHeads": [],
        "signedTo": None,
        "faults": [asdict(fault) for fault in integrity.faults],
        "missingEvidence": missing,
        "unfinishedRuns": unfinished,
        "spooled": spooled,
        "recordedLate": review.late,
        "supersessions": review.supersessions,
    }


class _Review:
    def __init__(self) -> None:
        self.plans: dict[str, list[Record]] = defaultdict(list)
        self.read_back: set[str] = set()
        self.late: list[dict[str, Any]] = []
        self.supersessions: list[dict[str, Any]] = []

    def visit(self, record: Record) -> None:
        if record.kind in states.STATES:
            self.plans[record.subject].append(replace(record, body=None))
        elif record.kind == "verification":
            self.read_back.add(record.subject)
        elif record.kind == FLUSHED:
            message = f"a write failed at {record.body['spooled']}, and was made up for: {record.body['reason']}"
            self.late.append(_entry(record, message) | {"records": record.body["records"]})
        if record.supersedes is not None:
            message = f"record {record.seq} ({record.kind}) supersedes record {record.supersedes}"
            self.supersessions.append(_entry(record, message) | {"supersedes": record.supersedes})

    def missing_evidence(self) -> Iterator[dict[str, Any]]:
        for plan, records in self.plans.items():
            steps = states.steps(records)
            taken = {step.seq for step in steps}
            for record in records:
                if record.seq not in taken:
                    yield _entry(record, f"{plan} is recorded as {record.kind} without the step that leads there")
                elif record.kind == states.VERIFIED and plan not in self.read_back:
                    yield _entry(record, f"{plan} is recorded as verified, but no verification of it is")
            if steps and steps[-1].kind == states.ABANDONED:
                yield _entry(steps[-1], f"{plan} was abandoned, and its effects were never read back")

    def unfinished(self) -> Iterator[dict[str, Any]]:
        for plan, records in self.plans.items():
            steps = states.steps(records)
            if steps and (last := steps[-1]).kind in states.IN_PROGRESS:
                since = f"since {format_time(last.time)} ({last.actor})"
                yield _entry(last, f"{plan} on {last.environment} is {last.kind} {since}, with no outcome")


def _entry(record: Record, message: str) -> dict[str, Any]:
    where = {"seq": record.seq, "kind": record.kind, "environment": record.environment, "subject": record.subject}
    return {"message": message, **where, "time": format_time(record.time), "actor": record.actor}


def _spooled(ledger: Ledger) -> Iterator[dict[str, Any]]:
    for file in ledger.spool.files():
        if batch := read_batch(file):
            kinds = [draft.kind for draft in batch.drafts]
            message = f"{', '.join(kinds)} of {format_time(batch.time)} waits in {file}: {batch.reason}"
            yield {"message": message, "file": str(file), "kinds": kinds}
        else:
            yield {"message": f"{file} is damaged, or from a newer version", "file": str(file), "kinds": []}
