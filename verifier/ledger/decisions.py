"""Check and record decisions on findings. Everything here raises InputError or LedgerError."""

from __future__ import annotations

import json
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from verifier.ledger.deviation_signatures import deviation_envelope
from verifier.ledger.deviations import exact_rule
from verifier.ledger.findings import DECISION, UNRESOLVED, Json
from verifier.ledger.history import STATES_OF_FINDINGS, list_findings
from verifier.ledger.store import Draft, Ledger, Record
from verifier.model.errors import usage_error
from verifier.model.finding import FIELD_CODES
from verifier.model.times import parse_expiry
from verifier.policy.formats import API_VERSION
from verifier.secrets.excerpt import is_excerpt
from verifier.secrets.masks import hides_something, masked_text

if TYPE_CHECKING:
    from securesystemslib.signer import Signer as PrivateKey

    from verifier.project.file import Project

_DIFFERENCES = (*FIELD_CODES, "missing-live", "orphan-live")
_KEPT = ("resource", "code", "path", "desired", "observed", "record")


def finding_to_decide(ledger: Ledger, project: Project, fingerprint: str, environment: str | None) -> Json:
    known = list_findings(ledger, project, environment, STATES_OF_FINDINGS, fingerprint=fingerprint)
    found = [each for each in known if each["state"] in UNRESOLVED]
    if not found:
        message = f"the finding {fingerprint} is closed" if known else f"no finding {fingerprint} is recorded"
        raise usage_error(message, "`verifier drift list` shows the fingerprints.")
    if len(found) > 1:
        names = ", ".join(sorted(each["environment"] for each in found))
        raise usage_error(f"the finding {fingerprint} is in {names}", "Name one with --environment.")
    return found[0]


def expiry_from(text: str | None) -> str:
    """The last UTC day on which the deviation holds."""
    next_step, now = "Pass --expires with a date such as 2031-03-01, or a duration such as 14d.", datetime.now(UTC)
    if text is None:
        raise usage_error("a deviation needs an expiry", next_step)
    try:
        return parse_expiry(text, now).isoformat()
    except ValueError as error:
        raise usage_error(str(error), next_step) from None


def check_deviation(finding: Json) -> None:
    _require_difference(finding)
    if hides_something(finding["observed"]):
        message = "the observed value is secret or masked, so a deviation cannot be tied to it"
        raise usage_error(message, "Reconcile it, accept it, or excuse the path with an ignore rule.")


def patch_for(finding: Json, reason: str, transfer_to: str | None = None) -> Json:
    """The edit that makes the declaration say what was observed."""
    _require_difference(finding)
    declared = _declaration(finding)
    patch = {key: value for key, value in declared.items() if key not in ("type", "items") and value is not None}
    patch |= {"resource": finding["name"], "path": finding["path"] or "$"}
    if transfer_to is not None:
        return patch | _transfer(finding, reason, transfer_to)
    if finding["code"] in ("removed", "missing-live"):
        return patch | {"op": "remove"}
    patch["op"] = "replace" if finding["code"] == "changed" else "add"
    if finding["code"] == "orphan-live":
        return patch | {"note": "The ledger holds no objects. Export it from the target."}
    if hides_something(finding["observed"]):
        return patch | {"note": "The value is secret or masked. Take it from the target."}
    # For a text of several lines, a finding holds only the lines that differ.
    texts = [side for side in (finding["desired"], finding["observed"]) if isinstance(side, str)]
    if is_excerpt(finding["observed"]) or (len(texts) == 2 and "\n" in "".join(texts)):
        return patch | {"note": "The ledger holds only a part of the value. Take it from the target."}
    if _is_reordering(finding):
        return patch | {"op": "reorder", "order": finding["observed"]}
    return patch | {"value": finding["observed"]}


def record_decision(
    ledger: Ledger, finding: Json, decision: str, reason: str, key: PrivateKey | None = None, **terms: object
) -> Record:
    """The new record supersedes the finding's last decision, so it also ends a deviation."""
    body: Json = {"decision": decision, "reason": masked_text(reason), "owner": None, "expires": None, **terms}
    body["finding"] = {name: finding[name] for name in _KEPT}
    if items := _declaration(finding).get("items"):
        body["finding"]["items"] = items
    environment, fingerprint = finding["environment"], finding["fingerprint"]
    with ledger.writing() as tx:
        last = next(tx.records(DECISION, environment, fingerprint, newest_first=True, limit=1), None)
        draft = Draft(DECISION, environment, fingerprint, body, last.seq if last else None)
        if key is not None:
            seq, previous = tx.head()
            body["envelope"] = deviation_envelope(draft, seq + 1, previous, key)
        return tx.append(draft)


def _declaration(finding: Json) -> Json:
    return next((each for each in finding["evidence"] if each.get("type") == "declaration"), {})


def _is_reordering(finding: Json) -> bool:
    """Two lists are compared item by item, so a finding has a list on both sides only when their order differs."""
    desired, observed = finding["desired"], finding["observed"]
    was_list = desired.startswith("[") if is_excerpt(desired) else isinstance(desired, list) and len(desired) > 1
    return bool(was_list) and isinstance(observed, list)


def _require_difference(finding: Json) -> None:
    if finding["code"] not in _DIFFERENCES or any(each.get("type") == "check" for each in finding["evidence"]):
        message = f"{finding['code']} is a failed check, and no difference from the declaration"
        raise usage_error(message, "Reconcile it or roll back. A Gate policy can tolerate it.")


def _transfer(finding: Json, reason: str, manager: str) -> Json:
    managers = [each["name"] for each in finding["evidence"] if each.get("type") == "manager"]
    if manager not in managers:
        next_step = f"Name one of {', '.join(managers)}." if managers else "Verify again once it has written the field."
        raise usage_error(f"the evidence does not show {manager} as a manager of this field", next_step)
    if is_excerpt(finding["path"]):
        raise usage_error(
            "the path is too long to be recorded", "Write the ignore rule with `verifier policy suggest`."
        )
    rule = exact_rule(finding, "transferred", masked_text(reason))
    rule |= {"codes": ["added"], "when": f"{json.dumps(manager, ensure_ascii=False)} in difference.managers"}
    metadata = {"name": f"ownership/{finding['fingerprint']}", "version": "1.0.0"}
    policy = {"apiVersion": API_VERSION, "kind": "IgnorePolicy", "metadata": metadata, "rules": [rule]}
    return {"op": "remove" if finding["code"] == "changed" else "none", "transferTo": manager, "policy": policy}
