"""What a domain offers to `verifier serve`, if its target can tell of changes."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Protocol


class Feed(Protocol):
    """Remembers what runs have read from a target, and calls back when one of those reads would answer differently.

    It outlives the runs. Its members are used from several threads.
    """

    def reading(self, purpose: str) -> AbstractContextManager[None]:
        """The reads in this block replace those that were last made for this purpose."""

    def is_outdated(self, purpose: str) -> bool:
        """Whether something changed that was read for this purpose."""

    def is_obsolete(self) -> bool:
        """Whether the way to the target has changed, so that a new feed is needed."""

    def silence(self) -> float:
        """The seconds since the last proof that no change was missed."""

    def counters(self) -> Mapping[str, int]:
        """`watches` and `polled` count reads now. `lists`, `events` and `lost` are totals."""

    def close(self) -> None: ...
