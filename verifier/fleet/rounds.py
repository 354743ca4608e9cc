"""Verify the chosen environments once. Each gets exactly one outcome."""

from __future__ import annotations

import os
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from datetime import datetime, timedelta
from itertools import islice

from verifier.fleet import scheduled
from verifier.fleet.job import Job, JobOutcome, Reply
from verifier.fleet.selection import reads_a_target
from verifier.fleet.verification import Verifier
from verifier.fleet.worker import Workers
from verifier.model.digest import digest
from verifier.model.times import format_time
from verifier.project.file import Project

_LIVE_JOBS_AT_LEAST = 8


def outcomes(
    project: Project,
    names: Sequence[str],
    *,
    timeout: timedelta,
    at: datetime | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    with_reports: bool = False,
    repeated: bool = False,
) -> Generator[JobOutcome]:
    """The outcomes in the order in which they arrive. Raises InputError."""
    content, moment = digest(project.document.value), format_time(at) if at else None
    job = Job(
        os.urandom(8).hex(), os.getcwd(), project.file, content, timeout.total_seconds(), moment, with_reports, repeated
    )
    if scheduler is not None:
        answers = scheduled.answers(job, names, scheduler, jobs)
    else:
        live = any(reads_a_target(project, name) for name in names)
        answers = _local_answers(job, names, jobs or _default_jobs(live=live))
    here = Verifier(project, job)
    with closing(answers):
        for name, answer in answers:
            yield answer if isinstance(answer, JobOutcome) else here.give_up(name, answer)


def _default_jobs(*, live: bool) -> int:
    """A live read mostly waits, so more can run than there are cores, and one that hangs does not stall the rest."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(cores, _LIVE_JOBS_AT_LEAST) if live else cores


def _local_answers(job: Job, names: Sequence[str], jobs: int) -> Generator[tuple[str, Reply]]:
    """Verify on this machine's cores. Only a few environments are queued ahead, so that reports do not pile up."""
    workers, waiting, threads = Workers(job), iter(names), ThreadPoolExecutor(jobs)
    asked: dict[Future[Reply], str] = {}
    try:
        while True:
            asked |= {threads.submit(workers.ask, name): name for name in islice(waiting, 2 * jobs - len(asked))}
            if not asked:
                return
            for future in wait(asked, return_when=FIRST_COMPLETED).done:
                yield asked.pop(future), future.result()
    finally:
        workers.close()
        threads.shutdown(wait=False, cancel_futures=True)
