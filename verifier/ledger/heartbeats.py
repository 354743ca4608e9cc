"""Small records that say that an environment's last verification was still true at a later time."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from verifier.ledger.chain import Draft, body_text
from verifier.ledger.findings import VERIFICATION, is_tracked
from verifier.ledger.verification import substance, verification_drafts
from verifier.model.digest import digest
from verifier.model.report import Report

if TYPE_CHECKING:
    from verifier.ledger.store import Ledger

HEARTBEAT = "heartbeat"
"""Its subject is the `seq` of the verification that it repeats, and its body has the new `seenAt` and `times`."""
_SAME = (
    *("verdict", "standing", "counts", "coverage", "identity", "domain", "scope", "timed", "maxAge"),
    *("inputs", "deviating", "seen", "hidden", "unchecked", "advisories", "images"),
)


def append_heartbeat(ledger: Ledger, report: Report, desired: dict[str, str] | None = None) -> bool:
    """False if the report says something new, and so needs a record of its own. Raises LedgerError."""
    [draft] = verification_drafts(report, desired=desired or report.desired.get("mark"))
    run = draft.body
    with ledger.writing() as transaction:
        recorded = transaction.records(VERIFICATION, draft.environment, newest_first=True)
        last = next(filter(is_tracked, recorded), None)
        if last is None or run["seenAt"] < last.body["seenAt"] or _state(last.body) != _state(run):
            return False
        if run["seenAt"][:10] != last.body["seenAt"][:10]:  # The history by days is made of full records.
            return False
        body = {key: run[key] for key in ("seenAt", "times")}
        transaction.append(Draft(HEARTBEAT, draft.environment, str(last.seq), body))
    return True


def news_in(report: Report, desired: dict[str, str] | None) -> str:
    """A digest that is the same for two reports if a heartbeat can stand for the second."""
    return digest(_state(verification_drafts(report, desired=desired)[0].body))


def as_last_seen(ledger: Ledger, seq: int, run: dict[str, Any]) -> dict[str, Any]:
    """The body of the verification `seq`, with the times of its last heartbeat. Raises LedgerError."""
    last = next(ledger.records(HEARTBEAT, subject=str(seq), newest_first=True, limit=1), None)
    return run if last is None else run | last.body


def _state(run: dict[str, Any]) -> str:
    digests = [run["digests"][key] for key in ("desired", "policies")]
    return body_text([*(run.get(key) for key in _SAME), digests, sorted(substance(run["findings"]))])
