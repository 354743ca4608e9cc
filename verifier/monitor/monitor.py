"""Keeps the chosen environments of a project verified, and tells listeners of each new report."""

from __future__ import annotations

import os
import resource
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from queue import SimpleQueue

from verifier.fleet.selection import chosen, matching, written
from verifier.model.errors import InputError
from verifier.monitor.files import FileMarks, WorkingFolder, paths_read_by
from verifier.monitor.pace import Pace
from verifier.monitor.scribe import Deviations, Scribe
from verifier.monitor.state import EnvironmentState
from verifier.monitor.tracker import Tracker
from verifier.monitor.turns import Turns
from verifier.project.file import Project
from verifier.run.environments import environment_request

Listener = Callable[[EnvironmentState], None]

_STOP_SECONDS = 3.0
_FIRST_LOOK_SECONDS = 15.0
_STALLED_SECONDS = 120.0


@dataclass(slots=True)
class _Inputs:
    """What an environment's request was made from."""

    project: Project | InputError
    deviations: Deviations
    files: dict[str, int] = field(default_factory=dict)


class Monitor:
    """Its methods may be called from any thread, and none waits for a target or the ledger."""

    def __init__(
        self,
        project: str | os.PathLike[str] | None = None,
        names: Sequence[str] = (),
        tenants: Sequence[str] = (),
        labels: Sequence[str] = (),
        *,
        pace: Pace | None = None,
    ) -> None:
        """Raises InputError if the project cannot be read, or a filter matches nothing."""
        self.project = Project.load(project)
        """The project file as it could last be read."""
        self._filters, self._pace = (names, tenants, labels), pace or Pace()
        self._turns = Turns(self._pace.turn)
        self._trackers: dict[str, Tracker] = {}
        self._choose(chosen(self.project, *self._filters))
        self._loaded: Project | InputError = self.project
        self._project_marks: dict[str, int] = {}
        self._inputs: dict[str, _Inputs] = {}
        self._folder = WorkingFolder()
        self._scribe = Scribe(self._pace, lambda: list(self._trackers.values()), lambda: self.project)
        self._listeners: list[Listener] = []
        self._news: SimpleQueue[tuple[Tracker, EnvironmentState] | None] = SimpleQueue()
        self._published: dict[str, int] = {}
        self._publishing, self._stopped = threading.Lock(), threading.Event()
        self._looked_at = time.monotonic()
        jobs = {"files": self._follow_inputs, "silence": self._notice_silence, "listeners": self._tell_listeners}
        self._threads = [threading.Thread(target=job, name=name, daemon=True) for name, job in jobs.items()]

    def __enter__(self) -> Monitor:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        _allow_many_connections()
        self._scribe.start()
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        """Waits a few seconds at most for reads that are under way."""
        self._stopped.set()
        deadline = time.monotonic() + _STOP_SECONDS
        for tracker in self._trackers.values():
            tracker.stop()
        self._news.put(None)
        self._scribe.stop(_STOP_SECONDS)
        threads = filter(threading.Thread.is_alive, self._threads)
        for join in [each.join for each in self._trackers.values()] + [each.join for each in threads]:
            join(max(0.0, deadline - time.monotonic()))

    def subscribe(self, listener: Listener) -> None:
        """It is called with each new report, changed or not. One thread calls all listeners, in order."""
        self._listeners.append(listener)

    def states(self) -> list[EnvironmentState]:
        return [tracker.state() for tracker in self._trackers.values()]

    def state(self, name: str) -> EnvironmentState | None:
        tracker = self._trackers.get(name)
        return tracker.state() if tracker else None

    @property
    def is_alive(self) -> bool:
        """Whether the monitor itself works. A target that is down does not change that."""
        parts = [self._scribe.is_alive, *(each.is_alive() for each in self._threads)]
        parts += [tracker.is_alive for tracker in self._trackers.values()]
        return all(parts) and time.monotonic() - self._looked_at < _STALLED_SECONDS

    def _follow_inputs(self) -> None:
        # A report without the recorded deviations would raise an alarm that the next one takes back.
        self._scribe.has_looked.wait(_FIRST_LOOK_SECONDS)
        while not self._stopped.is_set():
            self._folder.follow()
            self._reload_project()
            cpu, marks = time.thread_time(), FileMarks(self.project.ledger)
            outdated = [each for name, each in self._trackers.items() if not self._is_current(name, marks)]
            pause = self._pace.look_after(time.thread_time() - cpu)
            for tracker in outdated:
                self._assign(tracker, marks)
            self._looked_at = time.monotonic()
            self._stopped.wait(pause)

    def _reload_project(self) -> None:
        marks = FileMarks().of([self.project.file, self.project.lock_file])
        if marks == self._project_marks:
            return
        self._project_marks = marks
        try:
            self.project = self._loaded = Project.load(self.project.file)
        except InputError as error:
            self._loaded = error
        else:
            self._choose(matching(self.project, *self._filters))

    def _choose(self, names: Sequence[str]) -> None:
        before = self._trackers
        trackers = {name: before.get(name) or Tracker(name, self._pace, self._turns, self._publish) for name in names}
        for name, tracker in trackers.items():
            tracker.written, tracker.among = written(self.project, name), len(trackers)
        self._trackers = trackers
        for name in before.keys() - trackers.keys():
            before[name].stop()
            self._inputs.pop(name, None)
            self._published.pop(name, None)

    def _is_current(self, name: str, marks: FileMarks) -> bool:
        inputs = self._inputs.get(name)
        if inputs is None or inputs.project is not self._loaded:
            return False
        return inputs.deviations == self._scribe.deviations.get(name, Deviations()) and inputs.files == marks.of(
            inputs.files
        )

    def _assign(self, tracker: Tracker, marks: FileMarks) -> None:
        """The files are marked before they are read, so one that is edited during the run is read again."""
        name, project = tracker.name, self._loaded
        inputs = self._inputs[name] = _Inputs(project, self._scribe.deviations.get(name, Deviations()))
        if isinstance(project, InputError):
            tracker.assign(project)
            return
        try:
            request = replace(environment_request(project, name), deviations=inputs.deviations.policies)
        except InputError as error:
            tracker.assign(error)
        else:
            inputs.files = marks.of(paths_read_by(request))
            tracker.assign(request, inputs.deviations.warnings)

    def _notice_silence(self) -> None:
        while not self._stopped.wait(self._pace.look):
            for tracker in self._trackers.values():
                self._publish(tracker)

    def _publish(self, tracker: Tracker) -> None:
        with self._publishing:
            state = tracker.state()
            if self._trackers.get(state.name) is tracker and state.serial != self._published.get(state.name, 0):
                self._published[state.name] = state.serial
                self._scribe.take(tracker)
                self._news.put((tracker, state))

    def _tell_listeners(self) -> None:
        while news := self._news.get():
            tracker, state = news
            for listener in self._listeners:
                try:
                    listener(state)
                except Exception:  # One listener's fault must not keep the news from the others.
                    tracker.counts["listenerFailures"] += 1


def _allow_many_connections() -> None:
    """Each watch holds a connection, and the usual soft limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        wanted = 65536 if hard == resource.RLIM_INFINITY else min(hard, 65536)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
