"""The five answers, and how they combine."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum


class Verdict(StrEnum):
    """Listed from best to worst."""

    CONVERGED = "converged"
    PENDING = "pending"
    UNKNOWN = "unknown"
    DRIFT = "drift"
    REFUSED = "refused"

    def __bool__(self) -> bool:
        """So that `assert report.verdict` cannot pass on drift."""
        return self is Verdict.CONVERGED

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self]

    @property
    def severity(self) -> int:
        return _SEVERITY[self]


_SEVERITY = {verdict: rank for rank, verdict in enumerate(Verdict)}
_EXIT_CODES = {Verdict.CONVERGED: 0, Verdict.DRIFT: 1, Verdict.REFUSED: 2, Verdict.UNKNOWN: 3, Verdict.PENDING: 4}

NOT_PERSISTED = 5
"""The exit code, whatever the verdict, when a result could not be written to a file or to the ledger."""


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    """Converged for no verdicts at all: the caller must know that there was something to judge."""
    return max(verdicts, key=_SEVERITY.__getitem__, default=Verdict.CONVERGED)
