"""This account's note of each ledger that it has written to. It tells a ledger that is lost from one that never was."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from verifier.model.digest import digest
from verifier.secrets.key import state_folder


def leave_trace(ledger_name: str) -> None:
    """An account with a read-only home keeps none."""
    trace = _trace(ledger_name)
    with suppress(OSError):
        os.makedirs(state_folder(), mode=0o700, exist_ok=True)
        trace.parent.mkdir(exist_ok=True)
        trace.touch()


def has_trace(ledger_name: str) -> bool:
    return os.path.exists(_trace(ledger_name))


def _trace(ledger_name: str) -> Path:
    place = ledger_name if "://" in ledger_name else os.path.realpath(ledger_name)
    return Path(state_folder(), "ledgers", digest(ascii(place))[-32:])
