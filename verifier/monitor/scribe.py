"""The monitor's dealings with the ledger. They have a thread of their own, so a database that hangs stops nothing."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from verifier.ledger.chain import LedgerError
from verifier.ledger.deviations import deviation_policies
from verifier.ledger.findings import DECISION
from verifier.ledger.recorder import record_report
from verifier.ledger.store import Ledger, open_ledger
from verifier.model.report import Report
from verifier.monitor.pace import Pace
from verifier.monitor.tracker import Tracker
from verifier.project.file import Project

_MOST_WAITING = 200


class Scribe:
    def __init__(self, pace: Pace, trackers: Callable[[], Sequence[Tracker]], project: Callable[[], Project]) -> None:
        self.deviations: dict[str, list[dict[str, Any]]] = {}
        """For each environment, as last read. They stay in force while the ledger cannot be read."""
        self.has_looked = threading.Event()
        self._pace, self._trackers, self._project = pace, trackers, project
        self._waiting: deque[tuple[Tracker, Report, dict[str, str] | None]] = deque(maxlen=_MOST_WAITING)
        self._wake, self._stopped = threading.Event(), False
        self._open: tuple[str, Ledger] | None = None
        self._read_up_to: object = None
        self._thread = threading.Thread(target=self._work, name="ledger", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self, seconds: float) -> None:
        self._stopped = True
        self._wake.set()
        if self._thread.ident is not None:
            self._thread.join(seconds)

    @property
    def is_alive(self) -> bool:
        return self._thread.is_alive()

    def take(self, tracker: Tracker, report: Report) -> None:
        self._waiting.append((tracker, report, tracker.desired_mark))
        self._wake.set()

    def _work(self) -> None:
        while True:
            is_last = self._stopped
            self._wake.clear()
            with suppress(LedgerError):
                self._read_deviations()
            self.has_looked.set()
            while self._waiting:
                self._record(*self._waiting.popleft())
            if is_last:
                break
            self._wake.wait(self._pace.decisions)
        if self._open:
            self._open[1].close()

    def _ledger(self) -> Ledger | None:
        project = self._project()
        if self._open and self._open[0] != project.ledger:
            self._open[1].close()
            self._open = None
        if project.ledger and not self._open:
            self._open = (project.ledger, open_ledger(project.ledger, project.folder))
        return self._open[1] if self._open else None

    def _read_deviations(self) -> None:
        if (ledger := self._ledger()) is None:
            self.deviations, self._read_up_to = {}, None
            return
        names = [tracker.name for tracker in self._trackers()]
        newest = [row["hash"] for row in ledger.rows(DECISION, newest_first=True, limit=1)]
        if (names, newest) != self._read_up_to:
            self.deviations = {name: deviation_policies(ledger, name) for name in names} if newest else {}
            self._read_up_to = (names, newest)

    def _record(self, tracker: Tracker, report: Report, desired: dict[str, str] | None) -> None:
        if not self._project().ledger:
            return
        try:
            ledger = self._ledger()
            tracker.record_failure = record_report(ledger, report, desired) if ledger else None
        except LedgerError as error:
            tracker.record_failure = f"the verification could not be recorded: {error}"
        tracker.counts["recordFailures" if tracker.record_failure else "records"] += 1
