"""Whether a later verification contradicts a report. SQLAlchemy is imported only if the project has a ledger."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from itertools import takewhile

from verifier.gates.decision import Reason
from verifier.model.freshness import supersedes
from verifier.model.report import Report
from verifier.model.times import parse_time
from verifier.project.file import Project

_AD_HOC_SEARCHED = 20


def contradictions(report: Report, project: Project, at: datetime) -> Iterator[Reason]:
    """A reason to refuse if the ledger holds a newer run with findings that the report lacks, or cannot be read."""
    if project.ledger is None:
        return
    from verifier.gates.ad_hoc_runs import differences_seen
    from verifier.ledger.findings import VERIFICATION, is_tracked
    from verifier.ledger.history import latest_runs, require_every_record
    from verifier.ledger.store import LedgerError, project_ledger
    from verifier.ledger.traces import has_trace
    from verifier.ledger.verification import findings_of, substance

    try:
        started = parse_time(report.observation.get("started") or "")
    except ValueError:  # The gate already refuses a report that has no time.
        return
    try:
        with project_ledger(project) as ledger:
            if not ledger.exists() and has_trace(ledger.name):
                message = f"the ledger {ledger.name} is gone, and may have held a newer run"
                next_step = "Restore it, or verify again to begin a new one. Jobs that share no folder need PostgreSQL."
                yield Reason("unreadable", message, next_step)
                return
            require_every_record(ledger)
            [run] = latest_runs(ledger, [str(report.environment)])
            recorded = ledger.records(VERIFICATION, str(report.environment), newest_first=True, limit=_AD_HOC_SEARCHED)
            since = [each.body for each in takewhile(lambda each: not is_tracked(each), recorded)]
    except LedgerError as error:
        message = f"the ledger cannot be read, and may hold a newer run: {error}"
        yield Reason("unreadable", message, "Restore access to it, or run `verifier audit`.")
        return
    # A finding that is also in the report is decided there, since a Gate policy may tolerate it.
    known = substance(findings_of(report))
    later = [(each, differences_seen(each, report)) for each in since] + ([(run, run["findings"])] if run else [])
    for each, findings in later:
        if findings and supersedes(parse_time(each["seenAt"]), started, at) and substance(findings) - known:
            message = f"the ledger holds a newer run, of {each['seenAt']}, whose verdict is {each['verdict']}"
            yield Reason("superseded-evidence", message, "Verify again, and pass the new report.")
            return
