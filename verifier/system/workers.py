"""Forked copies of this process, each of which does one job and sends back the result.

Only a command that owns its process allows them. A worker only saves time: if it cannot start, fails or dies, the job
is done here instead.
"""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, Generic, NoReturn, TypeVar

Result = TypeVar("Result")

# Each worker pays for the memory that it touches and for its own first steps, so more of them gain little.
_MOST_PROCESSES = 4

_started: list[Worker[Any]] | None = None
"""None unless workers are allowed."""


@contextmanager
def workers_allowed() -> Iterator[None]:
    """No worker outlives this."""
    global _started
    _started = []
    try:
        yield
    finally:
        started, _started = _started, None
        for worker in started:
            worker.end()


def processes() -> int:
    """How many processes may work at once, counting this one."""
    # A fork copies no other thread, so a lock that one holds would stay shut. On macOS, system libraries have threads.
    if _started is None or sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return min(len(os.sched_getaffinity(0)), _MOST_PROCESSES)


def start(job: Callable[[], Result]) -> Callable[[], Result]:
    """Gives a function that waits for the result."""
    return Worker(job).result


def spread(jobs: Sequence[Callable[[], Result]]) -> Iterator[Result]:
    """The result of each job, in order. The first is done here, and later workers inherit what it has prepared."""
    count = processes()
    working = deque(map(Worker, jobs[1:count]))
    waiting = deque(jobs[count:])
    if jobs:
        yield jobs[0]()
    while working or waiting:
        while waiting and len(working) < count:
            working.append(Worker(waiting.popleft()))
        yield working.popleft().result()


class Worker(Generic[Result]):
    """Starts a job. What the job changes is lost unless it is in the result, which must be fit for pickling."""

    def __init__(self, job: Callable[[], Result]) -> None:
        self._job = job
        self._id = 0
        self._pipe: BinaryIO | None = None
        if _started is not None and processes() > 1:
            _started.append(self)
            with suppress(OSError):
                self._start()

    def result(self) -> Result:
        import pickle

        if self._pipe:
            # A result that was cut short cannot be unpickled.
            with suppress(Exception), self._pipe:
                result: Result = pickle.load(self._pipe)
                return result
        return self._job()

    def end(self) -> None:
        if self._pipe:
            self._pipe.close()
        with suppress(ChildProcessError):
            if self._id and not os.waitpid(self._id, os.WNOHANG)[0]:
                os.kill(self._id, signal.SIGKILL)
                os.waitpid(self._id, 0)

    def _start(self) -> None:
        reading, writing = os.pipe()
        self._pipe = os.fdopen(reading, "rb")
        with os.fdopen(writing, "wb") as sink:
            self._id = os.fork()
            if not self._id:
                self._work(self._pipe, sink)

    def _work(self, unused: BinaryIO, sink: BinaryIO) -> NoReturn:
        try:
            import pickle

            unused.close()  # If the command is killed, writing then fails, which ends this process.
            sink.write(pickle.dumps(self._job(), pickle.HIGHEST_PROTOCOL))
            sink.flush()
        finally:
            os._exit(0)  # The command's own clean-up and output must not happen twice.
