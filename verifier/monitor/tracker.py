"""The thread that keeps one environment's report current, and says how far that report can be trusted."""

from __future__ import annotations

import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from verifier.fleet.worker import worker_failed
from verifier.ledger.inputs import desired_mark
from verifier.ledger.recorder import marked
from verifier.model.errors import InputError
from verifier.model.report import Report
from verifier.model.times import format_time, parse_time
from verifier.monitor.files import FileMarks, heads_of
from verifier.monitor.pace import Pace
from verifier.monitor.reader import EnvironmentReader
from verifier.monitor.state import EnvironmentState, Recordable, confirmed, has_evidence, not_yet_judged, silenced
from verifier.monitor.turns import Turns
from verifier.run.entry import refusal
from verifier.run.request import Request

_DAY_SECONDS = 86400


@dataclass(frozen=True, slots=True)
class _Judgement:
    report: Report
    patience: float
    """For how long after the last sign of life the report still counts."""
    is_watched: bool = False
    is_dated_by_watches: bool = False
    has_evidence: bool = False
    desired: dict[str, str] | None = None
    polled_at: float = math.inf
    """When the part that no watch covers was asked for, such as the answers of probes."""


@dataclass(frozen=True, slots=True)
class _Task:
    request: Request | InputError
    warnings: Sequence[str]
    paths: Sequence[str]
    heads: dict[str, int]

    @property
    def has_moved(self) -> bool:
        """Whether another commit was checked out. A render of the old files may then cite the new commit."""
        return FileMarks().of(heads_of(self.paths)) != self.heads


class Tracker:
    """Times that are floats are by the monotonic clock."""

    def __init__(self, name: str, pace: Pace, turns: Turns, publish: Callable[[Tracker], None]) -> None:
        self.name = name
        self.written: dict[str, Any] = {}
        self.among = 1
        """How many environments share the time that may be spent while nothing changes."""
        self.counts: Counter[str] = Counter()
        self.record_failure: str | None = None
        self._pace, self._turns, self._publish = pace, turns, publish
        self._wake, self._lock, self._stopped = threading.Event(), threading.RLock(), False
        self._noting = threading.Lock()
        """A feed notes a change under its own lock, which `state` takes too. So nothing waits under this one."""
        self._reader = EnvironmentReader(self.note_change)
        self._task: _Task | None = None
        self._marked: tuple[Request, dict[str, str] | None] | None = None
        self._unjudged_since: float | None = None
        self._judging_since: float | None = None
        self._latest = _Judgement(not_yet_judged(name, _now()), pace.first_report)
        self._alive_at = time.monotonic()
        self._serial, self._seconds, self._is_silent = 0, 0.0, False
        self._observed: tuple[datetime | None, Report | None] = (None, None)
        self._thread = threading.Thread(target=self._keep_current, name=f"environment {name}", daemon=True)

    def assign(self, task: Request | InputError, warnings: Sequence[str] = (), paths: Sequence[str] = ()) -> None:
        """From now on it verifies this request, which reads these paths, or is refused with this error."""
        self._task = _Task(task, warnings, paths, FileMarks().of(heads_of(paths)))
        self.note_change()
        if self._thread.ident is None:
            self._thread.start()

    def note_change(self) -> None:
        with self._noting:
            self._unjudged_since = self._unjudged_since or time.monotonic()
            self._wake.set()

    def check_feed(self) -> None:
        """Notes at once, and not at the feed's next poll, that the way to the target has changed."""
        if (feed := self._reader.feed) and feed.is_obsolete():
            self.note_change()

    def has_judged(self, until: float) -> bool:
        """Whether the report takes in every change that was noted until then. One that is silent claims nothing."""
        with self._lock:
            return self._is_silent or all(each > until for each in (self._unjudged_since, self._judging_since) if each)

    def observed_before(self, at: datetime) -> None:
        """Tells it of an observation by an earlier process."""
        with self._lock:
            if self._observed == (None, None):
                self._observed = (at, None)

    def stop(self) -> None:
        self._stopped = True
        self._wake.set()

    def join(self, seconds: float) -> None:
        if self._thread.ident is not None:
            self._thread.join(seconds)

    @property
    def is_alive(self) -> bool:
        return self._thread.is_alive() or self._thread.ident is None

    def sighting(self) -> Recordable:
        with self._lock:
            report, latest = self.state().report, self._latest
            if self._is_silent:
                undated = replace(report, observation=report.observation | {"started": None, "ended": None})
                return Recordable(undated, undated, latest.desired)
            return Recordable(latest.report, report, latest.desired)

    def state(self) -> EnvironmentState:
        """The state at this moment, whatever the thread is doing."""
        with self._lock:
            latest, now, silence = self._latest, _now(), self._silence()
            report = latest.report
            if latest.is_dated_by_watches:
                alive = (datetime.now(UTC) - timedelta(seconds=silence)).replace(microsecond=0)
                report = confirmed(report, alive)
                self._observed = (alive, report)
            if (is_silent := silence > latest.patience) != self._is_silent:
                self._is_silent = is_silent
                self._serial += 1
            if is_silent:
                report = silenced(report, timedelta(seconds=latest.patience), now)
            if self.record_failure:
                report = replace(report, record_failure=self.record_failure)
            return EnvironmentState(
                self.name, report, self.written, now, self._serial, *self._observed, self._counters()
            )

    def _silence(self) -> float:
        """A change that waits to be judged stops the clock too, so a judgement that hangs cannot keep a verdict."""
        now, feed = time.monotonic(), self._reader.feed
        if self.counts["judgements"] and not self._latest.has_evidence:
            return 0.0  # The report says why there is no evidence, which tells more than silence does.
        if self._latest.is_watched and feed:
            bounds = (
                now - feed.silence(),
                self._unjudged_since or now,
                self._judging_since or now,
                self._latest.polled_at,
            )
            self._alive_at = max(self._alive_at, min(bounds))
        return now - self._alive_at

    def _counters(self) -> dict[str, float]:
        feed = self._reader.feed
        idle = dict.fromkeys(("judgements", "records", "recordFailures", "listenerFailures", "watches", "polled"), 0)
        idle |= dict.fromkeys(("lists", "events", "lost"), 0)
        own = {"renders": self._reader.renders, "judgementSeconds": self._seconds, "recalled": self._reader.recalled}
        return {**idle, **self.counts, **own, **(feed.counters() if feed else {})}

    def _keep_current(self) -> None:
        rest = 0.0
        while True:
            if self._wake.wait(rest) and self._serial and not self._stopped:
                time.sleep(self._pace.gather)
            with self._turns.taken():
                with self._lock, self._noting:
                    self._wake.clear()
                    self._judging_since, self._unjudged_since = self._judging_since or self._unjudged_since, None
                if self._stopped:
                    break
                rest = self._judge()
            if not self._stopped:
                self._publish(self)
        self._reader.close()

    def _judge(self) -> float:
        """Returns how long it may rest if nothing changes."""
        given, started, cpu, renders = self._task, time.monotonic(), time.thread_time(), self._reader.renders
        assert given is not None
        task = given.request
        report = self._report(task)
        if renders != self._reader.renders and given.has_moved:
            self._reader.forget_render()
            return self._pace.look  # By then it has the task for the new commit.
        report.warnings += given.warnings
        finished, pace, feed = time.monotonic(), self._pace, self._reader.feed
        is_watched = feed is not None
        is_polled = not (is_watched and isinstance(task, Request) and not task.probes)
        observed, read_at = has_evidence(report), report.observation.get("started")
        # A target that takes long to read cannot be told from one that hangs any sooner.
        patience = max(pace.silence, pace.poll + 3 * (finished - started)) if is_polled else pace.silence
        is_dated = is_watched and observed and read_at is not None
        desired = self._marked[1] if self._marked and self._marked[0] is task else None
        with self._lock:
            polled_at = started if is_polled else math.inf
            self._latest = _Judgement(report, patience, is_watched, is_dated, observed, desired, polled_at)
            self._alive_at = min(polled_at, finished - (feed.silence() if feed else 0.0))
            self._judging_since, self._is_silent = None, False
            self._serial, self._seconds = self._serial + 1, finished - started
            self.counts["judgements"] += 1
            if observed:
                self._observed = (parse_time(read_at) if read_at else None, report)
        if is_polled or not observed or not isinstance(task, Request):
            return pace.poll
        # The first rest would be too long if it went by the cost of a render.
        rest = pace.rest_after(self.among * (time.thread_time() - cpu) / (2 if renders != self._reader.renders else 1))
        if max_age := task.question.max_age:  # A gate also asks that the evaluation is no older than this.
            rest = min(rest, max(pace.look, max_age.total_seconds() / 2))
        return min(rest, _DAY_SECONDS - time.time() % _DAY_SECONDS + 1)  # Rules expire at midnight, UTC.

    def _report(self, task: Request | InputError) -> Report:
        if isinstance(task, InputError):
            self._reader.close()
            return refusal(task, None, self.name)
        try:
            if not (self._marked and self._marked[0] is task):
                self._marked = (task, desired_mark(task))
            # A change that waits to be judged is not held up by a render that only time asks for.
            life = math.inf if self._judging_since else self._pace.render_life(self.among * self._reader.render_seconds)
            return marked(self._reader.report(task, life), self._marked[1])
        except InputError as error:
            return refusal(error, None, self.name)
        except Exception as error:  # Its text may quote a secret.
            self._reader.close()
            finding = worker_failed(f"an internal error ({type(error).__name__}) ended the verification")
            return Report(format_time(_now()), [finding], environment=self.name)


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)
