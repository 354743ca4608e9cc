"""Verifies one environment again and again, and keeps between the runs what has not changed."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime

from verifier.domain.feed import Feed
from verifier.fleet.rows import without_foreign_evidence
from verifier.fleet.verification import never_observed
from verifier.ledger.inputs import is_plain
from verifier.model.errors import InputError
from verifier.model.report import Report
from verifier.model.times import format_time
from verifier.reading.collector import collector_paused
from verifier.run.entry import judged
from verifier.run.repeated import RepeatedRun
from verifier.run.request import Request
from verifier.system import plugins

RENDER_SECONDS = 900.0
"""A render is not kept for longer, because a chart's repository may offer a newer version."""


class EnvironmentReader:
    def __init__(self, changed: Callable[[], None]) -> None:
        self.feed: Feed | None = None
        self.renders = 0
        self.render_seconds = 0.0
        self._changed = changed
        self._target: tuple[str, Mapping[str, object]] | None = None
        self._run: RepeatedRun | None = None
        self._rendered_at = 0.0

    def report(self, request: Request, life: float) -> Report:
        """The render is kept for as long as the same request object is passed. Raises InputError.

        A program may read files that nobody follows, so what one rendered is kept for only `life` seconds.
        """
        if finding := never_observed(request):
            return Report(format_time(datetime.now(UTC)), [finding], environment=request.question.environment)
        self._connect(request)
        with collector_paused(), self._run_for(request, life).next_case() as case:
            return without_foreign_evidence(judged(case))

    @property
    def recalled(self) -> int:
        """How many resources the last judgement could take from the one before."""
        run = self._run
        return run.memory.recalled if run and run.memory else 0

    def forget_render(self) -> None:
        self._run = None

    def close(self) -> None:
        if self.feed:
            self.feed.close()
        self.feed = self._run = self._target = None

    def _connect(self, request: Request) -> None:
        target = (request.domain, request.question.target) if request.observed is None else None
        if target == self._target and not (self.feed and self.feed.is_obsolete()):
            return
        self.close()
        with suppress(InputError):  # The run reports it, with the other faults.
            if target:
                self.feed = plugins.new_domain(request.domain).feed(request.question, self._changed)
            self._target = target

    def _run_for(self, request: Request, life: float) -> RepeatedRun:
        started = time.monotonic()
        age = started - self._rendered_at
        is_recent = age < RENDER_SECONDS and (age < life or is_plain(request))
        if not (self._run and self._run.request is request and self._run.is_reusable and is_recent):
            self._run = None
            self.renders += 1
            self._run, self._rendered_at = RepeatedRun(request, self.feed), started
            self.render_seconds = time.monotonic() - started
        return self._run
