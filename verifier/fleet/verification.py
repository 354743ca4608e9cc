"""One environment of a fleet, through the path that `verify` takes."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from verifier.fleet.job import Job, JobOutcome
from verifier.fleet.rows import row_for, without_foreign_evidence
from verifier.fleet.selection import written
from verifier.formats.inputs import documents_of, paths_among
from verifier.formats.report import report_to_json
from verifier.ledger.recorder import on_record
from verifier.model.errors import InputError
from verifier.model.finding import Finding
from verifier.model.report import Report
from verifier.model.times import parse_time
from verifier.model.verdict import Verdict
from verifier.project.file import Project
from verifier.reading import Document
from verifier.run.entry import refusal, report_for
from verifier.run.environments import environment_request
from verifier.run.options import time_from
from verifier.run.request import Request


class Verifier:
    def __init__(self, project: Project, job: Job) -> None:
        self._project, self._job = project, job
        self._policies = lru_cache(maxsize=64)(_read_policies)

    def verify(self, name: str) -> JobOutcome:
        return self._outcome(name, self._answer)

    def give_up(self, name: str, cause: Finding) -> JobOutcome:
        """The outcome when no worker answered. It is recorded, or the ledger would go on showing the last success."""
        return self._outcome(name, lambda request: self._job.unanswered(name, cause))

    def _answer(self, request: Request) -> Report:
        if finding := never_observed(request):
            return self._job.unanswered(str(request.question.environment), finding)
        with suppress(InputError):  # The run reports it, with the other faults.
            request = replace(request, policies=self._policies(*paths_among(request.policies)))
        return without_foreign_evidence(report_for(request, time_from(self._job.at)))

    def _outcome(self, name: str, answering: Callable[[Request], Report]) -> JobOutcome:
        try:
            report = on_record(environment_request(self._project, name), answering, repeated=self._job.repeated)
        except InputError as error:
            report = refusal(error, self._job.now(), name)
        row = row_for(name, None, report, parse_time(report.evaluated_at)) | written(self._project, name)
        stored = report_to_json(report) if self._job.with_reports else None
        return JobOutcome(row, stored, report.warnings, report.record_failure)


def never_observed(request: Request) -> Finding | None:
    for file in paths_among(request.observed or ()):
        if not os.path.lexists(file):
            message, next_step = f"it was never observed: there is no {file}", "Run `verifier observe` for it."
            return Finding("never-observed", Verdict.UNKNOWN, message, next_step)
    return None


def _read_policies(*paths: str) -> list[Document]:
    return documents_of(paths, "policies")
