"""Keeps the chosen environments of a project verified, and tells listeners of each new report."""

from __future__ import annotations

import os
import resource
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from queue import SimpleQueue

from verifier.fleet.selection import chosen, matching, written
from verifier.model.errors import InputError, usage_error
from verifier.monitor.files import FileMarks, WorkingFolder, paths_read_by, sources_of
from verifier.monitor.pace import Pace
from verifier.monitor.scribe import Deviations, Scribe
from verifier.monitor.state import EnvironmentState, no_longer_served
from verifier.monitor.tracker import Tracker
from verifier.monitor.turns import Turns
from verifier.project.file import Project
from verifier.run.environments import environment_request

Listener = Callable[[EnvironmentState], None]

_STOP_SECONDS = 3.0
_FIRST_LOOK_SECONDS = 15.0
_PAUSE_SECONDS = 0.02


@dataclass(slots=True)
class _Inputs:
    """What an environment's request was made from."""

    project: Project | InputError
    deviations: Deviations
    files: dict[str, int] = field(default_factory=dict)


class Monitor:
    """Its methods may be called from any thread, and only `catch_up` waits for a target or the ledger."""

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
        self._inputs: dict[str, _Inputs] = {}
        self._published: dict[str, int] = {}
        self._news: SimpleQueue[tuple[Tracker, EnvironmentState] | None] = SimpleQueue()
        self._publishing, self._stopped, self._look_now = threading.Lock(), threading.Event(), threading.Event()
        self._choose(chosen(self.project, *self._filters))
        self._loaded: Project | InputError = self.project
        self._project_marks: dict[str, int] = {}
        self._folder = WorkingFolder()
        self._scribe = Scribe(self._pace, lambda: list(self._trackers.values()), lambda: self.project)
        self._listeners: list[Listener] = []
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
        self._look_now.set()
        deadline = time.monotonic() + _STOP_SECONDS
        for tracker in self._trackers.values():
            tracker.stop()
        self._news.put(None)
        self._scribe.stop(_STOP_SECONDS)
        threads = filter(threading.Thread.is_alive, self._threads)
        for join in [each.join for each in self._trackers.values()] + [each.join for each in threads]:
            join(max(0.0, deadline - time.monotonic()))

    def subscribe(self, listener: Listener) -> None:
        """It is called with each new report, changed or not. One thread calls all listeners, in order.

        An environment that is no longer served gets a last report, which says so.
        """
        self._listeners.append(listener)

    def states(self) -> list[EnvironmentState]:
        return [tracker.state() for tracker in self._trackers.values()]

    def state(self, name: str) -> EnvironmentState | None:
        tracker = self._trackers.get(name)
        return tracker.state() if tracker else None

    def catch_up(self, name: str) -> bool:
        """Waits until the report and the ledger take in all that can be known now. False if that takes too long."""
        deadline = time.monotonic() + self._pace.catch_up

        def comes_true(is_true: Callable[[], bool]) -> bool:
            while not (answer := is_true()) and time.monotonic() < deadline:
                time.sleep(_PAUSE_SECONDS)
            return answer

        if not comes_true(self._scribe.hurry()):
            return False
        if not self._follows_files(name):
            asked = time.monotonic()
            self._look_now.set()
            if not comes_true(lambda: self._looked_at > asked):
                return False
        if (tracker := self._trackers.get(name)) is None:
            return False
        tracker.check_feed()
        if not comes_true(partial(tracker.has_judged, time.monotonic())):
            return False
        self._publish(tracker)
        return comes_true(self._scribe.hurry())

    @property
    def is_alive(self) -> bool:
        """Whether the monitor itself works. A target that is down does not change that."""
        parts = [self._scribe.is_alive, *(each.is_alive() for each in self._threads)]
        parts += [tracker.is_alive for tracker in self._trackers.values()]
        return all(parts) and not self._is_stalled

    @property
    def _is_stalled(self) -> bool:
        return time.monotonic() - self._looked_at > self._pace.stalled

    def _follow_inputs(self) -> None:
        # A report without the recorded deviations would raise an alarm that the next one takes back.
        self._scribe.has_looked.wait(_FIRST_LOOK_SECONDS)
        while not self._stopped.is_set():
            self._look_now.clear()
            started = time.monotonic()
            self._folder.follow()
            self._reload_project()
            cpu, marks = time.thread_time(), FileMarks(self.project.ledger)
            outdated = [each for name, each in self._trackers.items() if not self._is_current(name, marks)]
            pause = self._pace.look_after(time.thread_time() - cpu)
            for tracker in outdated:
                self._assign(tracker, marks)
            self._looked_at = started
            self._look_now.wait(pause)

    def _follows_files(self, name: str) -> bool:
        if self._folder.has_moved or self._marks_of_project() != self._project_marks:
            return False
        return self._is_current(name, FileMarks(self.project.ledger))

    def _marks_of_project(self) -> dict[str, int]:
        return FileMarks().of([self.project.file, self.project.lock_file])

    def _reload_project(self) -> None:
        marks = self._marks_of_project()
        if marks == self._project_marks:
            return
        try:
            self.project = self._loaded = Project.load(self.project.file)
            self._choose(matching(self.project, *self._filters))
        except Exception as error:
            self._loaded = _as_refusal(error)
        self._project_marks = marks

    def _choose(self, names: Sequence[str]) -> None:
        """A name that passes to another tenant starts anew, since its last report may be of the old one's target."""
        before, entries = self._trackers, {name: written(self.project, name) for name in names}
        kept = {name: before[name] for name in names if name in before}
        kept = {name: each for name, each in kept.items() if each.written["tenant"] == entries[name]["tenant"]}
        trackers = {name: kept.get(name) or Tracker(name, self._pace, self._turns, self._publish) for name in names}
        for name, tracker in trackers.items():
            tracker.written, tracker.among = entries[name], len(trackers)
        with self._publishing:
            self._trackers = trackers
            for name in before.keys() - kept.keys():
                before[name].stop()
                self._inputs.pop(name, None)
                self._published.pop(name, None)
            for name in sorted(before.keys() - trackers.keys()):  # A typo must not end the watch unnoticed.
                last = before[name].state()
                report = no_longer_served(name, last.at)
                self._news.put((before[name], replace(last, report=report, serial=last.serial + 1)))

    def _is_current(self, name: str, marks: FileMarks) -> bool:
        inputs = self._inputs.get(name)
        if inputs is None or inputs.project is not self._loaded:
            return False
        return inputs.deviations == self._scribe.deviations_of(name) and inputs.files == marks.of(inputs.files)

    def _assign(self, tracker: Tracker, marks: FileMarks) -> None:
        """The files are marked before they are read, so one that is edited during the run is read again."""
        name, project = tracker.name, self._loaded
        inputs = _Inputs(project, self._scribe.deviations_of(name))
        try:
            if isinstance(project, InputError):
                tracker.assign(project)
            else:
                request = replace(environment_request(project, name), deviations=inputs.deviations.policies)
                inputs.files = marks.of(paths_read_by(request))
                tracker.assign(request, inputs.deviations.warnings, sources_of(request))
        except Exception as error:
            tracker.assign(_as_refusal(error))
        self._inputs[name] = inputs

    def _notice_silence(self) -> None:
        while not self._stopped.wait(self._pace.look):
            for name, tracker in self._trackers.items():
                if self._is_stalled and self._inputs.pop(name, None) is not None:
                    message = "the project's files can no longer be followed, so an edit would go unnoticed"
                    tracker.assign(usage_error(message, "Check their file system, and restart the server."))
                self._publish(tracker)

    def _publish(self, tracker: Tracker) -> None:
        with self._publishing:
            state = tracker.state()
            if self._trackers.get(state.name) is tracker and state.serial not in (0, self._published.get(state.name)):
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


def _as_refusal(error: Exception) -> InputError:
    """The thread that follows the files must outlive any fault. The text of an unforeseen one may quote a secret."""
    if isinstance(error, InputError):
        return error
    message = f"an internal error ({type(error).__name__}) ended the reading of its files"
    return usage_error(message, "Run `verifier verify` on this environment alone.")


def _allow_many_connections() -> None:
    """Each watch holds a connection, and the usual soft limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        wanted = 65536 if hard == resource.RLIM_INFINITY else min(hard, 65536)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
