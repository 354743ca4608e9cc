"""Long-lived processes that each verify one environment at a time.

Unlike a thread, a process can be ended when it hangs. Each has its own process group, so that the programs it started
end with it. Pool libraries such as Pebble end only the worker itself, which is why none is used.
"""

from __future__ import annotations

import json
import os
import selectors
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from verifier.fleet.job import Job, JobOutcome, Reply
from verifier.model.finding import Finding
from verifier.model.verdict import Verdict

GRACE_SECONDS = 1.0
START_SECONDS = 60.0


class _WorkerSilent(Exception):
    pass


def worker_failed(message: str) -> Finding:
    return Finding("worker-failed", Verdict.UNKNOWN, message, "Run `verifier verify` on this environment alone.")


class _Worker:
    def __init__(self, job: Job) -> None:
        self._job, self._ready = job, False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "verifier.fleet.worker_main", json.dumps(vars(job))],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=job.folder,
            start_new_session=True,
        )

    def ask(self, name: str) -> JobOutcome:
        if not self._ready:
            self._receive(START_SECONDS)
            self._ready = True
        assert self._process.stdin
        self._process.stdin.write(json.dumps(name).encode() + b"\n")
        return JobOutcome(**self._receive(self._job.timeout))

    def _receive(self, seconds: float) -> Any:
        assert self._process.stdout
        deadline, line = time.monotonic() + seconds, bytearray()
        with selectors.DefaultSelector() as selector:
            selector.register(self._process.stdout, selectors.EVENT_READ)
            while not line.endswith(b"\n"):
                if (left := deadline - time.monotonic()) <= 0:
                    raise TimeoutError
                if selector.select(min(left, START_SECONDS)):
                    if not (part := self._process.stdout.read(1 << 16)):
                        raise _WorkerSilent("the worker's process ended without an answer")
                    line += part
        if isinstance(message := json.loads(line), str):
            raise _WorkerSilent(message)
        return message

    def interrupt(self) -> None:
        self._process.terminate()

    def end(self) -> None:
        self.interrupt()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(GRACE_SECONDS)
        with suppress(OSError):
            os.killpg(self._process.pid, signal.SIGKILL)
        with self._process:  # Closes the pipes, and waits.
            pass


class Workers:
    """A pool that grows to one process for each thread that calls `ask` at the same time."""

    def __init__(self, job: Job) -> None:
        self._job, self._lock, self._closed = job, threading.Lock(), False
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()

    def ask(self, name: str) -> Reply:
        try:
            with self._lock:
                if self._closed:
                    return worker_failed("the run was ended")
                worker = self._idle.pop() if self._idle else _Worker(self._job)
                self._busy.add(worker)
        except OSError as error:
            return worker_failed(f"no worker could be started in {self._job.folder}: {error.strerror}")
        answer = self._answer(worker, name)
        with self._lock:
            self._busy.discard(worker)
            if isinstance(answer, JobOutcome) and not self._closed:
                self._idle.append(worker)
                return answer
        worker.end()
        return answer

    def _answer(self, worker: _Worker, name: str) -> Reply:
        try:
            return worker.ask(name)
        except TimeoutError:
            message = f"there was no answer within {self._job.timeout:g}s"
            return Finding("timed-out", Verdict.UNKNOWN, message, "Check the target, or raise --timeout.")
        except _WorkerSilent as error:
            return worker_failed(str(error))
        except (OSError, ValueError):
            return worker_failed("the worker's process ended without an answer")

    def close(self) -> None:
        with self._lock:
            self._closed, idle, self._idle = True, self._idle, []
            for worker in (*idle, *self._busy):
                worker.interrupt()
        for worker in idle:
            worker.end()
