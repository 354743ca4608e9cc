"""Wrap a verification with the ledger: apply its deviations first, and record the report afterwards.

The rest of the ledger, and SQLAlchemy with it, is imported only for a project that has one.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, Any

from verifier.model.errors import InputError, usage_error
from verifier.model.report import Report
from verifier.run.arguments import with_arguments
from verifier.run.entry import refusal, report_for
from verifier.run.options import Options, duration_from, request_for, time_from
from verifier.run.request import MoreKinds, Request

if TYPE_CHECKING:
    from verifier.ledger.store import Ledger


def verified(
    options: Options,
    *,
    at: datetime | str | None = None,
    wait: timedelta | str | None = None,
    record: bool = True,
    more_kinds: MoreKinds | None = None,
    **how: Any,
) -> Report:
    """The report for a user's arguments, recorded if the project has a ledger. `how` is passed to `report_for`."""
    moment = None
    try:
        moment, patience = time_from(at), duration_from(wait, "--wait")
        request = replace(with_arguments(request_for(options), options), more_kinds=more_kinds)
        if patience is not None and moment is not None:
            raise usage_error("--wait follows the clock, and --at stops it", "Leave one of them out.")
    except InputError as error:
        return refusal(error, moment, options.environment)
    ad_hoc = bool(options.policies or options.enable or options.disable or options.packs)
    return on_record(request, partial(report_for, at=moment, wait=patience, **how), ad_hoc=ad_hoc, record=record)


def on_record(
    request: Request,
    verify: Callable[[Request], Report],
    *,
    ad_hoc: bool = False,
    record: bool = True,
    repeated: bool = False,
) -> Report:
    """Verify with the ledger's deviations in force, and append the result. A failure goes in `record_failure`.

    A `repeated` verification that finds nothing new adds only a heartbeat.
    """
    project = request.project
    if project is None:
        return verify(request)
    from verifier.ledger.inputs import desired_mark

    # The mark is taken before the run, so that a file which is edited during the run counts as changed since.
    desired = desired_mark(request)
    if project.ledger is None:
        return marked(verify(request), desired)
    from verifier.ledger.deviations import void_deviations
    from verifier.ledger.store import LedgerError, project_ledger

    failure, void = None, {}
    try:
        with project_ledger(project) as ledger:
            request = with_deviations(request, ledger)
            void = void_deviations(ledger, str(request.question.environment))
    except LedgerError as error:
        failure = f"the ledger could not be read, so no deviation was applied: {error}"
    report = marked(verify(request), desired)
    report.warnings += void.values()
    if record:
        try:
            with project_ledger(project) as ledger:
                if spooled := record_report(ledger, report, desired, ad_hoc=ad_hoc, repeated=repeated):
                    failure = f"{spooled}; {failure}" if failure else spooled
        except LedgerError as error:
            failure = f"the verification could be neither recorded nor spooled: {error}"
    report.record_failure = failure
    return report


def marked(report: Report, mark: dict[str, str] | None) -> Report:
    """The gate tells by the mark whether the desired files changed afterwards. Only a live read can pass it."""
    if mark and report.observation.get("source") == "live":
        report.desired["mark"] = mark
    return report


def record_report(
    ledger: Ledger, report: Report, desired: dict[str, str] | None, *, ad_hoc: bool = False, repeated: bool = False
) -> str | None:
    """Says why, if the report was only spooled. Raises LedgerError if that failed too."""
    from verifier.ledger.chain import LedgerError
    from verifier.ledger.heartbeats import append_heartbeat
    from verifier.ledger.verification import verification_drafts

    with suppress(LedgerError):
        if repeated and append_heartbeat(ledger, report, desired):
            return None
    if ledger.append_or_spool(*verification_drafts(report, ad_hoc=ad_hoc, desired=desired)):
        return None
    return "the verification is not in the ledger; it is spooled, and the next write adds it"


def with_deviations(request: Request, ledger: Ledger) -> Request:
    """The request with the deviations that are recorded for its environment. Raises LedgerError."""
    from verifier.ledger.deviations import deviation_policies

    return replace(request, deviations=deviation_policies(ledger, str(request.question.environment)))


def deviations_applied(request: Request) -> Request:
    """`with_deviations` for the request's own project. Raises InputError if its ledger cannot be read."""
    if request.project is None or request.project.ledger is None:
        return request
    from verifier.ledger.store import LedgerError, project_ledger

    try:
        with project_ledger(request.project) as ledger:
            return with_deviations(request, ledger)
    except LedgerError as error:
        message = f"the ledger cannot be read, so it is not known which differences are allowed: {error}"
        raise usage_error(message, "Try again when the ledger can be read.") from None
