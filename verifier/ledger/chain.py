"""Records, and the hashes that bind each to the one before it."""

from __future__ import annotations

import getpass
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from verifier.model.digest import digest
from verifier.model.opaque import Opaque
from verifier.model.times import parse_time

GENESIS = "sha256:" + "0" * 64
_HASHED = ("seq", "time", "actor", "kind", "environment", "subject", "body", "supersedes", "previous")


class LedgerError(Exception):
    """The ledger could not be read or written. The text is safe to show."""


@dataclass(frozen=True, slots=True)
class Draft:
    kind: str
    environment: str
    subject: str
    """What the record is looked up by: a plan's id, a finding's fingerprint, or nothing."""
    body: Any
    supersedes: int | None = None
    """The `seq` of the record that this one replaces."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Record(Draft):
    seq: int
    time: datetime
    """When it happened. A record that waited in the spool may be older than the one before it."""
    actor: str
    hash: str


def link_hash(row: Mapping[Any, Any]) -> str:
    """Covers the columns as they are stored, so a record can be checked without being understood."""
    return digest(["verifier.record/v1", *(row[column] for column in _HASHED)])


def body_text(body: Any) -> str:
    return json.dumps(body, separators=(",", ":"), default=_redacted)


def _redacted(value: object) -> str:
    if isinstance(value, Opaque):
        return str(value)
    raise TypeError(f"cannot record a {type(value).__name__}")


def record_of(row: Mapping[Any, Any]) -> Record:
    """Raises LedgerError for a row that does not match its hash, so that nothing acts on it."""
    try:
        if link_hash(row) == row["hash"]:
            draft = (row["kind"], row["environment"], row["subject"], json.loads(row["body"]), row["supersedes"])
            return Record(*draft, seq=row["seq"], time=parse_time(row["time"]), actor=row["actor"], hash=row["hash"])
    except (TypeError, ValueError):
        pass
    raise LedgerError(f"record {row['seq']} is not as it was written; run `verifier audit`")


def current_actor() -> str:
    """The user's name as the environment gives it. Nothing authenticates it."""
    try:
        name = os.environ.get("VERIFIER_ACTOR") or getpass.getuser()
    except (KeyError, OSError):
        name = f"uid {os.getuid()}"
    return name.encode(errors="replace").decode()
