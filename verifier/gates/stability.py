"""Whether the ledger shows a report's desired state converged for long enough."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from verifier.gates.ad_hoc_runs import differences_seen
from verifier.gates.decision import Reason
from verifier.gates.images import Image
from verifier.ledger.backlog import with_backlog
from verifier.ledger.chain import LedgerError, Record
from verifier.ledger.findings import VERIFICATION, is_tracked
from verifier.ledger.heartbeats import HEARTBEAT
from verifier.ledger.integrity import check_integrity
from verifier.ledger.store import Ledger, project_ledger
from verifier.ledger.verification import verification_drafts
from verifier.model.freshness import is_in_future
from verifier.model.identity import has_identity
from verifier.model.report import Report
from verifier.model.times import format_duration, format_time, parse_time
from verifier.project.file import Project

_CHECK_REST = 100
"""A server must not spend its time on the whole chain, so a check lasts this many times as long as it took."""
_sound_until: dict[str, float] = {}


class RecordedRun(NamedTuple):
    time: datetime
    fault: str | None
    """Why it does not count as this state, converged."""


@dataclass
class Sightings:
    """Gathers what the records of one environment say about the state of one report."""

    environment: str
    report: Report
    run: dict[str, Any]
    """The report in the form of a record."""
    images: Sequence[Image]
    found: list[RecordedRun] = field(default_factory=list)
    _faults: dict[str, str | None] = field(default_factory=dict)

    def visit(self, record: Record) -> None:
        if record.environment != self.environment:
            return
        try:
            if is_tracked(record):
                fault = self._faults[str(record.seq)] = self._fault(record.body)
            elif record.kind == HEARTBEAT:
                fault = self._faults[record.subject]
            elif record.kind == VERIFICATION and differences_seen(record.body, self.report):
                fault = "had ad hoc policies, and found a difference from the desired state"
            else:
                return
            self.found.append(RecordedRun(parse_time(record.body["seenAt"]), fault))
        except (LookupError, TypeError, ValueError, AttributeError):
            raise LedgerError(f"record {record.seq} lacks what its kind must hold") from None

    def add_report(self) -> None:
        """Only if it is the latest, since it must not seem to show the state any earlier than the records do."""
        seen = parse_time(self.run["seenAt"])
        if self.found and all(each.time < seen for each in self.found) and not self._fault(self.run):
            self.found.append(RecordedRun(seen, None))

    def _fault(self, other: dict[str, Any]) -> str | None:
        run, inputs = self.run, other.get("inputs", {})
        if other["verdict"] != "converged":
            return f"had the verdict {other['verdict']}"
        if other["standing"] != "conclusive" or not other["timed"]:
            return "was no fresh and complete read of the target"
        if not run["identity"] or not has_identity(other["target"], run["identity"]):
            return "was of another target"
        # Without the user's secret key, only the marks of the files show that a secret has changed.
        then, now = inputs.get("desired"), run["inputs"]["desired"]
        if other["digests"]["desired"] != run["digests"]["desired"] or (
            then and now and then["key"] == now["key"] and then != now
        ):
            return "was of another desired state"
        if other["scopeDigest"] != run["scopeDigest"] or inputs.get("policies") != run["inputs"]["policies"]:
            return "had another scope or other policies"
        for image in self.images:
            running = other.get("images", {}).get(image.name)
            if not running or any(set(image.digests).isdisjoint(each) for each in running):
                return f"did not show that digest of {image.name}"
        return None


def instability(
    report: Report,
    project: Project,
    images: Sequence[Image],
    needed: timedelta,
    max_age: timedelta,
    at: datetime,
    *,
    first_hand: bool = False,
) -> Iterator[Reason]:
    """A reason to wait if the time is not up, and to refuse if the ledger cannot tell.

    A `first_hand` report is from a server that has recorded every change, so it counts as one more heartbeat.
    """
    try:
        [draft] = verification_drafts(report, desired=report.desired.get("mark"))
    except (LookupError, TypeError, ValueError, AttributeError):
        yield Reason("invalid-report", "the report cannot be compared with the ledger's records", "Verify again.")
        return
    sightings = Sightings(draft.environment, report, draft.body, images)
    try:
        with project_ledger(project) as ledger:
            _read(ledger, sightings, is_repeated=first_hand)
    except LedgerError as error:
        message = f"the ledger cannot show for how long this has been converged: {error}"
        yield Reason("unproven-history", message, "Restore the ledger, or run `verifier audit`.")
        return
    if first_hand:
        sightings.add_report()
    shown, limit = _stretch([each for each in sightings.found if not is_in_future(each.time, at)], max_age, at)
    if shown is None or shown < needed:
        lasted = format_duration(shown or timedelta())
        message = f"the ledger shows this converged for {lasted}, not {format_duration(needed)}: {limit}"
        next_step = f"Verify at least every {format_duration(max_age)}, and ask again."
        yield Reason("not-stable", message, next_step, "wait")


def _read(ledger: Ledger, sightings: Sightings, *, is_repeated: bool) -> None:
    """The whole chain is checked, since a record that is gone may have been of any environment.

    Between a server's checks, it is enough that no record is gone and that the environment's own match their hashes.
    """
    if not ledger.exists():
        raise LedgerError(f"there is no ledger at {ledger.name}")
    # The spool is read first, so that a record which leaves it meanwhile is found in the ledger.
    with with_backlog(ledger) as backlog:
        if backlog.damaged:
            raise LedgerError(f"a record in {ledger.spool.folder} is damaged, or from a newer version")
    started = time.monotonic()
    if is_repeated and started < _sound_until.get(ledger.name, 0.0) and ledger.is_whole():
        for record in ledger.records((VERIFICATION, HEARTBEAT), sightings.environment):
            sightings.visit(record)
    else:
        _sound_until.pop(ledger.name, None)
        if faults := check_integrity(ledger, None, sightings.visit).faults:
            raise LedgerError(faults[0].message)
        _sound_until[ledger.name] = started + _CHECK_REST * (time.monotonic() - started)
    for record in backlog.records:
        sightings.visit(record)


def _stretch(sightings: list[RecordedRun], max_age: timedelta, at: datetime) -> tuple[timedelta | None, str]:
    """The time from the first to the last of the latest unbroken runs, if there are any, and what came before."""
    newest_first = sorted(sightings, key=lambda each: each.time)[::-1]
    shown, later = None, at
    for each in newest_first:
        if each.fault:
            return shown, f"the run of {format_time(each.time)} {each.fault}"
        if (gap := later - each.time) > max_age:
            return shown, f"nothing was recorded for {format_duration(gap)} after {format_time(each.time)}"
        shown, later = newest_first[0].time - each.time, each.time
    return shown, "it has no earlier run" if sightings else "it has no run of this environment"
