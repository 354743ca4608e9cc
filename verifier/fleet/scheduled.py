"""A round on Dask. Each task hands its name to the same kind of process as a local round does."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from verifier.fleet.job import Job, Reply
from verifier.fleet.worker import GRACE_SECONDS, Workers, worker_failed
from verifier.model.errors import usage_error

_CONNECT_SECONDS = 10
_SLACK_SECONDS = 15
_ROUNDS: dict[str, Workers] = {}
"""In a Dask worker, the processes of each round under way."""


def answers(job: Job, names: Sequence[str], address: str, jobs: int | None) -> Generator[tuple[str, Reply]]:
    """The replies as they arrive. Dask repeats the tasks of a worker that is lost. Raises InputError."""
    try:
        import distributed
    except ImportError:
        raise usage_error("--scheduler needs Dask", "Run `pip install 'drift-verifier[dask]'`.") from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError, TypeError, RuntimeError):
        raise usage_error("the scheduler cannot be reached", "Check --scheduler, such as tcp://HOST:8786.") from None
    waiting = iter(names)
    asked: dict[Any, str] = {}
    # Long enough for a task to be lost just before its time-out, and repeated.
    patience = 2 * (job.timeout + GRACE_SECONDS) + _SLACK_SECONDS
    try:
        while True:
            try:
                room = (jobs or 2 * max(1, sum(client.nthreads().values()))) - len(asked)
                for name in islice(waiting, max(room, 0)):
                    try:
                        asked[client.submit(_ask, job, name, pure=False)] = name
                    except Exception:
                        waiting = chain([name], waiting)
                        raise
                if not asked:
                    break
                done = distributed.wait(list(asked), patience, "FIRST_COMPLETED").done
            except Exception:  # Dask has many kinds of error for a scheduler that is gone.
                break
            for future in done:
                yield asked.pop(future), _result(future)
        for name in chain(asked.values(), waiting):
            yield name, worker_failed("the scheduler is gone, or has no worker that answers")
    finally:
        with suppress(Exception):
            client.cancel(list(asked))
            client.run(_close, job.id, on_error="ignore", callback_timeout=_CONNECT_SECONDS)
        with suppress(Exception):
            client.close()


def _result(future: Any) -> Reply:
    try:
        answer: Reply = future.result(_SLACK_SECONDS)
    except Exception as error:
        return worker_failed(f"the task failed on Dask ({type(error).__name__})")
    return answer


def _ask(job: Job, name: str) -> Reply:
    return _ROUNDS.setdefault(job.id, Workers(job)).ask(name)


def _close(id: str) -> None:
    if workers := _ROUNDS.pop(id, None):
        workers.close()
