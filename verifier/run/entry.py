"""From a user's arguments to a report, reading again for as long as the user will wait."""

from __future__ import annotations

import time
from collections.abc import Callable
from datetime import datetime, timedelta

from verifier.engine.evaluation import Case
from verifier.model.errors import InputError
from verifier.model.finding import FIELD_CODES
from verifier.model.report import Report, is_called
from verifier.model.verdict import Verdict
from verifier.reading.collector import collector_paused
from verifier.run.options import Options, duration_from, request_for, time_from, usage_error
from verifier.run.run import Explain, Keep, Progress, Request, Run, answer, judged, refusal

Waiting = Callable[[Report, timedelta], None]
"""Is told each report that is not the last, and the time that is left."""

Answer = Callable[[Request], Report]

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 5.0


def ask(
    options: Options,
    *,
    at: datetime | str | None = None,
    explain: str | bool = False,
    wait: timedelta | str | None = None,
    progress: Progress | None = None,
    waiting: Waiting | None = None,
    keep: Keep | None = None,
    through: Callable[[Request, Answer], Report] | None = None,
) -> Report:
    """Bad input gives a refused report. `through` may amend the request, and sees the report."""
    picks: Explain | None = (lambda id: explain is True or is_called(id, str(explain))) if explain else None
    moment = None
    try:
        moment, patience = time_from(at), duration_from(wait, "--wait")
        request = request_for(options)
        if patience is not None and moment is not None:
            raise usage_error("--wait follows the clock, and --at stops it", "Leave one of them out.")
    except InputError as error:
        return refusal(error, moment, options.environment)

    def answered(request: Request) -> Report:
        if patience is None:
            return answer(request, moment, picks, progress, keep)
        try:
            return answer_when_settled(request, patience, picks, progress, waiting, keep)
        except InputError as error:
            return refusal(error, moment, options.environment)

    return through(request, answered) if through else answered(request)


def answer_when_settled(
    request: Request,
    patience: timedelta,
    explain: Explain | None = None,
    progress: Progress | None = None,
    waiting: Waiting | None = None,
    keep: Keep | None = None,
) -> Report:
    """Renders once. The last read starts when the time is up. Raises InputError."""
    if request.observed is not None:
        raise usage_error("--wait needs a live target, since a file does not change", "Leave --wait out.")
    return settled(Run(request, progress), patience, explain, waiting, keep)


def settled(
    run: Run,
    patience: timedelta,
    explain: Explain | None = None,
    waiting: Waiting | None = None,
    keep: Keep | None = None,
    judge: Callable[[Case], Report] | None = None,
) -> Report:
    """`judge` gives the report on each read, for one who asks more than whether it has converged."""
    deadline, pause = time.monotonic() + patience.total_seconds(), _FIRST_PAUSE
    while True:
        with collector_paused():
            case = run.case()
            report = judge(case) if judge else judged(case, explain=explain, keep=keep)
        left = deadline - time.monotonic()
        if left <= 0 or _is_settled(report):
            return report
        if waiting:
            waiting(report, timedelta(seconds=left))
        time.sleep(min(pause, left))
        pause = min(2 * pause, _LONGEST_PAUSE)
        run.reconnect()


def _is_settled(report: Report) -> bool:
    """A difference may be a deployment that has not arrived yet. Until it has, a failure may be the last version's."""
    findings = report.all_findings()
    differs = any(each.code in (*FIELD_CODES, "missing-live") and not each.cited("check") for each in findings)
    failed = not differs and any(each.code == "failed" for each in findings)
    return failed or report.verdict in (Verdict.CONVERGED, Verdict.REFUSED)
