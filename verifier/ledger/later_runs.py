"""What the project's ledger has learnt since a report was made. Importing this does not import SQLAlchemy."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from verifier.gates.decision import Reason
from verifier.model.digest import digest
from verifier.model.freshness import supersedes
from verifier.model.report import Report
from verifier.model.times import parse_time


def contradictions(report: Report, location: str, base: Path, at: datetime) -> Iterator[Reason]:
    from verifier.ledger.history import latest_runs
    from verifier.ledger.recorder import findings_of
    from verifier.ledger.store import LedgerError, open_ledger

    try:
        started = parse_time(report.observation.get("started") or "")
    except ValueError:  # The gate refuses it as untimed.
        return
    try:
        with open_ledger(location, base) as ledger:
            [run] = latest_runs(ledger, [str(report.environment)])
    except LedgerError as error:
        message = f"the ledger cannot be read, and may hold a newer run: {error}"
        yield Reason("unreadable", message, "Restore access to it, or run `verifier audit`.")
        return
    if run is None or not supersedes(parse_time(run["seenAt"]), started, at):
        return
    # What the report shows too is decided from the report, where a Gate policy may tolerate it.
    if _substance(run["findings"]) - _substance(findings_of(report)):
        message = f"the ledger holds a newer run, of {run['seenAt']}, whose verdict is {run['verdict']}"
        yield Reason("superseded-evidence", message, "Verify again, and pass the new report.")


def _substance(findings: Iterable[Mapping[str, Any]]) -> set[str]:
    return {digest([each.get(key) for key in ("fingerprint", "verdict", "desired", "observed")]) for each in findings}
