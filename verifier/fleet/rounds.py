"""Verify the chosen environments once. Each gets exactly one outcome."""

from __future__ import annotations

import os
from collections.abc import Generator, Sequence
from contextlib import closing
from datetime import datetime, timedelta

from verifier.fleet import local, scheduled
from verifier.fleet.job import Job, JobOutcome
from verifier.fleet.selection import reads_a_target
from verifier.fleet.verification import Verifier
from verifier.model.digest import digest
from verifier.model.times import format_time
from verifier.project.file import Project


def outcomes(
    project: Project,
    names: Sequence[str],
    *,
    timeout: timedelta,
    at: datetime | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    with_reports: bool = False,
) -> Generator[JobOutcome]:
    """As they arrive. Raises InputError."""
    content, moment = digest(project.document.value), format_time(at) if at else None
    job = Job(os.urandom(8).hex(), os.getcwd(), project.file, content, timeout.total_seconds(), moment, with_reports)
    if scheduler is not None:
        answers = scheduled.answers(job, names, scheduler, jobs)
    else:
        live = any(reads_a_target(project, name) for name in names)
        answers = local.answers(job, names, jobs or local.default_jobs(live=live))
    here = Verifier(project, job)
    with closing(answers):
        for name, answer in answers:
            yield answer if isinstance(answer, JobOutcome) else here.give_up(name, answer)
