"""The monitor's dealings with the ledger. They have a thread of their own, so a database that hangs stops nothing."""

from __future__ import annotations

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from verifier.ledger.chain import LedgerError
from verifier.ledger.deviations import deviation_policies, void_deviations
from verifier.ledger.findings import DECISION
from verifier.ledger.heartbeats import append_heartbeat, news_in
from verifier.ledger.history import last_observed
from verifier.ledger.recorder import record_report
from verifier.ledger.store import Ledger, open_ledger
from verifier.model.report import Report
from verifier.model.times import parse_duration
from verifier.monitor.files import FileMarks
from verifier.monitor.pace import Pace
from verifier.monitor.state import Recordable
from verifier.monitor.tracker import Tracker
from verifier.project.file import Project

_MOST_WAITING = 500
"""If the ledger is slower than the changes, the oldest are dropped."""


@dataclass(frozen=True, slots=True)
class Deviations:
    policies: Sequence[dict[str, Any]] = ()
    warnings: Sequence[str] = ()
    """Why others do not count."""


@dataclass(slots=True)
class _Written:
    """The last that the ledger was told of an environment."""

    location: str | None
    news: str
    pause: float
    at: float = 0.0
    seen_at: str = ""
    judged: Report | None = None
    """The newest report that is known to say the same."""


class Scribe:
    def __init__(self, pace: Pace, trackers: Callable[[], Sequence[Tracker]], project: Callable[[], Project]) -> None:
        self._deviations: dict[str, Deviations] = {}
        self.has_looked = threading.Event()
        self._pace, self._trackers, self._project = pace, trackers, project
        self._waiting: deque[tuple[Tracker, Recordable]] = deque(maxlen=_MOST_WAITING)
        self._unwritten: WeakKeyDictionary[Tracker, deque[Recordable]] = WeakKeyDictionary()
        """What could be neither recorded nor spooled. Without it, the ledger would show an unbroken stretch."""
        self._written: WeakKeyDictionary[Tracker, _Written] = WeakKeyDictionary()
        self._recalled: WeakSet[Tracker] = WeakSet()
        self._wake, self._stopped = threading.Event(), False
        self._open: tuple[str, Ledger] | None = None
        self._read_up_to: object = None
        self._read_at = self._round_at = time.monotonic()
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

    def deviations_of(self, name: str) -> Deviations:
        """As last read. They outlast a short time in which the ledger fails or hangs."""
        is_recent = time.monotonic() - self._read_at <= self._pace.unread_deviations
        return self._deviations.get(name, Deviations()) if is_recent else Deviations()

    def hurry(self) -> Callable[[], bool]:
        """Starts a round of reading and writing. The function says whether that has ended."""
        asked = time.monotonic()
        self._wake.set()
        return lambda: self._round_at >= asked

    def take(self, tracker: Tracker) -> None:
        self._waiting.append((tracker, tracker.sighting()))
        self._wake.set()

    def _work(self) -> None:
        while True:
            is_last = self._stopped
            self._wake.clear()
            started = time.monotonic()
            with suppress(Exception):  # The thread must go on. The deviations lapse if this lasts.
                self._read_deviations()
                self._read_at = time.monotonic()
                self._recall_observations()
            self.has_looked.set()
            while self._waiting:
                tracker, sighting = self._waiting.popleft()
                self._record(tracker, partial(self._note_news, tracker, sighting))
            for tracker in self._trackers() if self._project().ledger else ():
                self._record(tracker, partial(self._beat, tracker))
            self._round_at = started
            if is_last:
                break
            self._wake.wait(self._pace.decisions)
        if self._open:
            self._open[1].close()

    def _record(self, tracker: Tracker, job: Callable[[], None]) -> None:
        try:
            job()
        except Exception as error:  # Its text may quote a secret.
            tracker.record_failure = f"an internal error ({type(error).__name__}) kept the verification unrecorded"
            tracker.counts["recordFailures"] += 1

    def _ledger(self) -> Ledger | None:
        project = self._project()
        if self._open and self._open[0] != project.ledger:
            self._open[1].close()
            self._open = None
        if project.ledger and not self._open:
            self._open = (project.ledger, open_ledger(project.ledger, project.folder))
        if self._open is None:
            return None
        self._open[1].trust_file = project.trust
        return self._open[1]

    def _read_deviations(self) -> None:
        if (ledger := self._ledger()) is None:
            self._deviations, self._read_up_to = {}, None
            return
        names = [tracker.name for tracker in self._trackers()]
        newest = [row["hash"] for row in ledger.rows(DECISION, newest_first=True, limit=1)]
        # A key can expire, and a record be lost, with no new decision. So all is checked again every minute.
        trust = ledger.trust_file and FileMarks().of([ledger.trust_file]), time.monotonic() // 60
        if (names, newest, trust) != self._read_up_to:
            self._deviations = {name: _deviations(ledger, name) for name in names} if newest else {}
            self._read_up_to = (names, newest, trust)

    def _recall_observations(self) -> None:
        """A target that is down when the process starts may have been observed before."""
        if (ledger := self._ledger()) is None:
            return
        for tracker in self._trackers():
            if tracker in self._recalled or not (state := tracker.state()).serial:
                continue
            if state.last_observed is None and (at := last_observed(ledger, tracker.name)):
                tracker.observed_before(at)
            self._recalled.add(tracker)

    def _note_news(self, tracker: Tracker, sighting: Recordable) -> None:
        if not self._project().ledger:
            return
        news, last = news_in(sighting.first, sighting.desired), self._written.get(tracker)
        if last is None or last.news != news or last.location != self._project().ledger:
            self._written[tracker] = last = _Written(self._project().ledger, news, self._pace.first_heartbeat)
            self._unwritten.setdefault(tracker, deque(maxlen=_MOST_WAITING)).append(sighting)
        last.judged = sighting.first
        self._write_news(tracker, last)

    def _write_news(self, tracker: Tracker, last: _Written) -> bool:
        """False if some is left."""
        unwritten = self._unwritten.get(tracker)
        while unwritten:
            how = partial(record_report, desired=unwritten[0].desired, repeated=True)
            if not self._write(tracker, last, unwritten[0].first, how):
                return False
            unwritten.popleft()
        return True

    def _beat(self, tracker: Tracker) -> None:
        last = self._written.get(tracker)
        if last is None or time.monotonic() - last.at < last.pause or not self._write_news(tracker, last):
            return
        sighting = tracker.sighting()
        if sighting.first is not last.judged or _seen_at(sighting.latest) <= last.seen_at:
            return
        max_age = sighting.latest.observation.get("maxAge")
        # With a longer gap than maxAge between two records, a gate would not take the time between as covered.
        longest = parse_duration(max_age).total_seconds() / 4 if max_age else math.inf
        last.pause = min(2 * last.pause, self._pace.heartbeat, longest)
        self._write(tracker, last, sighting.latest, partial(_heartbeat, desired=sighting.desired))

    def _write(
        self, tracker: Tracker, last: _Written, report: Report, how: Callable[[Ledger, Report], str | None]
    ) -> bool:
        """False if it was not even spooled."""
        last.at, last.seen_at = time.monotonic(), _seen_at(report)
        try:
            ledger = self._ledger()
            tracker.record_failure = how(ledger, report) if ledger else None
        except LedgerError as error:
            tracker.record_failure = f"the verification could not be recorded: {error}"
            last.pause, last.seen_at = self._pace.first_heartbeat, ""
            tracker.counts["recordFailures"] += 1
            return False
        tracker.counts["recordFailures" if tracker.record_failure else "records"] += 1
        return True


def _deviations(ledger: Ledger, name: str) -> Deviations:
    return Deviations(tuple(deviation_policies(ledger, name)), tuple(void_deviations(ledger, name).values()))


def _heartbeat(ledger: Ledger, report: Report, desired: dict[str, str] | None) -> str | None:
    """A heartbeat is never spooled, or a database that is down would fill the disk with them."""
    return None if append_heartbeat(ledger, report, desired) else record_report(ledger, report, desired)


def _seen_at(report: Report) -> str:
    return str(report.observation.get("started") or report.evaluated_at)
