"""What a long run shows on standard error."""

from __future__ import annotations

import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import TYPE_CHECKING

from verifier.cli import console
from verifier.model.report import full_name
from verifier.model.times import format_duration
from verifier.output.text import is_terminal, plain
from verifier.run.context import WATCHER

if TYPE_CHECKING:
    from verifier.model.report import Report

_BAR_WIDTH = 20
_CAUSES_SHOWN = 5


class Display:
    def __init__(self) -> None:
        self._on_terminal = is_terminal(sys.stderr)
        self._lock = threading.Lock()
        self._drawn = ""
        self._causes: list[str] = []

    def progress(self, activity: str, done: int, total: int) -> None:
        """Draws a bar, on a terminal only. Any thread may call it."""
        if self._on_terminal and total:
            filled = _BAR_WIDTH * min(done, total) // total
            line = plain(f"[{'#' * filled:-<{_BAR_WIDTH}}] {done}/{total} {activity}")
            self._draw(line[: shutil.get_terminal_size().columns - 1])

    def waiting(self, report: Report, left: timedelta) -> None:
        """Says what is not converged, whenever that changes."""
        self.clear()
        found = [("", finding) for finding in report.findings]
        found += [(f"{full_name(each.id, group=False)} ", one) for each in report.resources for one in each.findings]
        causes = [f"  {name}{one.code}: {one.path + ' ' if one.path else ''}{one.message}" for name, one in found]
        if causes != self._causes:
            more = [f"  and {len(causes) - _CAUSES_SHOWN:,} more"] if causes[_CAUSES_SHOWN:] else []
            console.note(f"Waiting up to {format_duration(left)} for:", *causes[:_CAUSES_SHOWN], *more)
        self._causes = causes

    def clear(self) -> None:
        self._draw("")

    def _draw(self, line: str) -> None:
        with self._lock, suppress(OSError):
            if line != self._drawn:
                print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)
            self._drawn = line


@contextmanager
def display() -> Iterator[Display]:
    """Shows the progress of every run that starts inside it."""
    shown = Display()
    before = WATCHER.set(shown.progress)
    try:
        yield shown
    finally:
        WATCHER.reset(before)
        shown.clear()
