"""The one way from a request to a report. Commands, the Python API, pytest and the fleet all call `report_for`."""

from __future__ import annotations

import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from verifier import __version__
from verifier.domain.capabilities import SupportsFixes, implements
from verifier.engine.evaluation import Case, Explain, evaluate
from verifier.engine.findings import name_fixes
from verifier.engine.shares import Crew
from verifier.model.errors import InputError, usage_error
from verifier.model.finding import FIELD_CODES, Finding
from verifier.model.report import Report, is_called
from verifier.model.times import as_utc, format_time
from verifier.model.verdict import Verdict
from verifier.reading.collector import collector_paused
from verifier.run.context import Progress
from verifier.run.request import Request
from verifier.run.run import Run, case_for
from verifier.system.workers import processes, spread, start

Keep = Callable[[Case], None]
"""Called with each case before it is judged. The report is that of the last one."""

Waiting = Callable[[Report, timedelta], None]
"""Called with each report but the last, and the time that is left to wait."""

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 5.0


def report_for(
    request: Request,
    at: datetime | None = None,
    *,
    explain: str | bool = False,
    wait: timedelta | None = None,
    progress: Progress | None = None,
    waiting: Waiting | None = None,
    keep: Keep | None = None,
) -> Report:
    """Verify. Bad input gives a refused report, not an exception.

    `explain` names a resource, or is true for all. With `wait`, the target is read again until it has settled.
    """
    picks: Explain | None = (lambda id: explain is True or is_called(id, str(explain))) if explain else None

    def judge(case: Case) -> Report:
        if keep:
            keep(case)
        return judged(case, at, picks)

    try:
        if wait is None:
            with collector_paused():
                return judge(case_for(request, progress))
        if request.observed is not None:
            raise usage_error("--wait needs a live target, since a file does not change", "Leave --wait out.")
        return settled(Run(request, progress), wait, judge, waiting, Run.refresh)
    except InputError as error:
        return refusal(error, at, request.question.environment)


def settled(
    run: Run,
    patience: timedelta,
    judge: Callable[[Case], Report],
    waiting: Waiting | None = None,
    between: Callable[[Run], None] = Run.reconnect,
) -> Report:
    """Read and judge until more waiting cannot help. The last read starts when the time is up. Raises InputError.

    By default the render is kept, as a plan needs it.
    """
    deadline, pause = time.monotonic() + patience.total_seconds(), _FIRST_PAUSE
    while True:
        with collector_paused():
            report = judge(run.case())
        left = deadline - time.monotonic()
        if left <= 0 or _is_settled(report):
            return report
        if waiting:
            waiting(report, timedelta(seconds=left))
        time.sleep(min(pause, left))
        pause = min(2 * pause, _LONGEST_PAUSE)
        between(run)


def judged(case: Case, at: datetime | None = None, explain: Explain | None = None) -> Report:
    """The engine's report on a case that is already read, with the tool's version and any departures from the lock."""
    crew = Crew(count, spread, start) if (count := processes()) > 1 else None
    report = evaluate(case, _evaluation_time(at), explain, crew)
    report.tool = {"version": __version__, **report.tool}
    if case.question.arguments is not None and implements(case.domain, SupportsFixes.revert):
        name_fixes(report, case.question.arguments)
    if report.policies:
        report.policies["shipped"] = case.library.shipped.digest
        if lock := case.library.lock:
            from verifier.policy.lock import departures

            found = departures(lock, report.environment, report.domain, report.policies)
            report.policies["lock"] = {"departures": found}
            report.warnings += [f"{each}; see `verifier policy lock`" for each in found]
    return report


def refusal(error: InputError, at: datetime | None = None, environment: str | None = None) -> Report:
    findings = [Finding.refusal(problem) for problem in error.problems]
    return Report(format_time(_evaluation_time(at)), findings, environment=environment, tool={"version": __version__})


def _evaluation_time(at: datetime | None) -> datetime:
    # A report stores whole seconds, and its replay must see the same time.
    return (as_utc(at) if at else datetime.now(UTC)).replace(microsecond=0)


def _is_settled(report: Report) -> bool:
    """A failure ends the wait only once nothing differs. Until then, it may be the previous version that failed."""
    findings = report.all_findings()
    differs = any(each.code in (*FIELD_CODES, "missing-live") and not each.cited("check") for each in findings)
    failed = not differs and any(each.code == "failed" for each in findings)
    return failed or report.verdict in (Verdict.CONVERGED, Verdict.REFUSED)
