"""A recorded deviation as an ignore policy that is pinned to one difference."""

from __future__ import annotations

import glob
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from verifier.ledger.chain import LedgerError, Record
from verifier.model.finding import Excuse
from verifier.model.report import Report
from verifier.policy.formats import API_VERSION
from verifier.secrets.excerpt import is_excerpt

if TYPE_CHECKING:
    from verifier.ledger.store import Ledger

_PREFIX = "deviation/"


def deviation_policies(ledger: Ledger, environment: str) -> list[dict[str, Any]]:
    """They are read from the records, which are hashed. Expired ones are included, so that a finding can cite them."""
    latest = {record.subject: record for record in ledger.records(kind="decision", environment=environment)}
    try:
        return [_policy(record) for _, record in sorted(latest.items()) if record.body["decision"] == "deviate"]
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
        "params": {key: finding[key] for key in ("path", "desired", "observed")},
        "rules": [rule | {"owner": body["owner"] or record.actor, "expires": body["expires"]}],
    }
