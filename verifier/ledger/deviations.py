"""A recorded deviation as an ignore policy that is pinned to one difference."""

from __future__ import annotations

import glob
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from verifier.ledger.chain import LedgerError, Record, link_hash
from verifier.model.errors import InputError
from verifier.model.finding import Excuse
from verifier.model.report import Report
from verifier.policy.formats import API_VERSION
from verifier.secrets.excerpt import is_excerpt

if TYPE_CHECKING:
    from verifier.ledger.store import Ledger

_PREFIX = "deviation/"


def deviation_policies(ledger: Ledger, environment: str) -> list[dict[str, Any]]:
    """They are read from the records, which are hashed. Expired ones are included, so that a finding can cite them."""
    with _undamaged():
        return [_policy(record) for record, fault in _standing(ledger, environment) if fault is None]


def void_deviations(ledger: Ledger, environment: str) -> dict[str, str]:
    """For the fingerprint of each deviation that has not expired and yet does not count, why and what to do."""
    today = datetime.now(UTC).date().isoformat()
    again = f"--environment {environment} --expires DATE --reason TEXT" + " --key KEY" * (ledger.trust_file is not None)
    with _undamaged():
        return {
            record.subject: f"the deviation in record {record.seq} does not count, because {fault}. "
            f"Record it again with `verifier drift decide {record.subject} deviate {again}`"
            for record, fault in _standing(ledger, environment)
            if fault is not None and record.body["expires"] >= today
        }


def _standing(ledger: Ledger, environment: str) -> list[tuple[Record, str | None]]:
    """Each deviation that no later decision has ended, with the reason if it does not count."""
    latest = {record.subject: record for record in ledger.records(kind="decision", environment=environment)}
    records = [record for _, record in sorted(latest.items()) if record.body["decision"] == "deviate"]
    if not records:
        return []
    faults = _signature_faults(ledger, records)
    if not ledger.is_whole(min(each.seq for each in records)):
        gap = "a later record is missing, which may have ended it"
        faults |= {each.seq: gap for each in records if not ledger.is_whole(each.seq)}
    faults |= {each.seq: fault for each in records if (fault := _edited_successor(ledger, each))}
    return [(record, faults.get(record.seq)) for record in records]


def _edited_successor(ledger: Ledger, deviation: Record) -> str | None:
    """A withdrawal whose kind or environment was edited is still found by its subject."""
    for row in ledger.rows(subject=deviation.subject):
        if row["seq"] > deviation.seq and link_hash(row) != row["hash"]:
            return f"record {row['seq']} is not as it was written, and may have ended it"
    return None


def _signature_faults(ledger: Ledger, records: list[Record]) -> dict[int, str | None]:
    if ledger.trust_file is None:
        return {}
    from verifier.ledger.deviation_signatures import signature_fault
    from verifier.signing.trust import load_trust

    try:
        trust = load_trust(ledger.trust_file)
    except InputError as error:
        return {each.seq: f"the trust file cannot be used ({error.problems[0]})" for each in records}
    return {each.seq: signature_fault(each, ledger.hash_before(each.seq), trust) for each in records}


@contextmanager
def _undamaged() -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, AttributeError):
        raise LedgerError("a recorded decision is damaged; run `verifier audit`") from None


def exact_rule(finding: Mapping[str, Any], name: str, reason: str) -> dict[str, Any]:
    match = {key: glob.escape(value) for key, value in finding["resource"].items()}
    # A path that was shortened for the record cannot be matched. The policy's parameters still pin it.
    paths = {"paths": ["$" if is_excerpt(finding["path"]) else finding["path"]]} if finding["path"] else {}
    return {"name": name, "match": match, **paths, "codes": [finding["code"]], "reason": reason}


def fingerprint_cited(excuse: Excuse, report: Report) -> str | None:
    """The fingerprint of the excused finding, if it was a deviation that excused it."""
    name = excuse.rule.partition("@")[0]
    if name.startswith(_PREFIX) and any(each["name"] == name for each in report.policies.get("deviations", ())):
        return name.removeprefix(_PREFIX)
    return None


def _policy(record: Record) -> dict[str, Any]:
    body, finding = record.body, record.body["finding"]
    rule = exact_rule(finding, f"record-{record.seq}-{record.hash.rpartition(':')[2][:12]}", body["reason"])
    return {
        "apiVersion": API_VERSION,
        "kind": "IgnorePolicy",
        "metadata": {"name": _PREFIX + record.subject, "version": "1.0.0"},
        "params": {key: finding[key] for key in ("path", "desired", "observed", *finding.keys() & {"items"})},
        "rules": [rule | {"owner": body["owner"] or record.actor, "expires": body["expires"]}],
    }
