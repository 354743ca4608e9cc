"""Tables derived from verifications and decisions, so that reading the history never scans the ledger."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from sqlalchemy import Connection, Table, insert, select, update

from verifier.ledger.schema import DAYS, FINDINGS, STATES
from verifier.model.identity import has_identity

if TYPE_CHECKING:
    from verifier.ledger.chain import Record

VERIFICATION, DECISION = "verification", "decision"
UNRESOLVED = ("open", "deviating")
Json = dict[str, Any]


def is_tracked(record: Record) -> bool:
    """Whether it is a verification under the environment's own policies. Only those count in its history."""
    return record.kind == VERIFICATION and "standing" in record.body and record.body["standing"] != "ad-hoc"


def project(connection: Connection, record: Record) -> None:
    """Update the derived tables for one record. It depends on the records alone, so that an audit can repeat it."""
    if is_tracked(record):
        _verified(connection, record)
    elif record.kind == DECISION and "decision" in record.body:
        _decided(connection, record)


def _verified(connection: Connection, record: Record) -> None:
    run, environment = record.body, record.environment
    here = FINDINGS.c.environment == environment
    before = _one(connection, STATES, environment=environment)
    found = {finding["fingerprint"]: finding for finding in run["findings"] if finding["verdict"] == "drift"}
    rows = connection.execute(select(FINDINGS.c.data).where(here, FINDINGS.c.state.in_(UNRESOLVED))).scalars()
    unresolved = {each["fingerprint"]: each for each in map(json.loads, rows)}
    seen = set(run["seen"])
    for fingerprint, finding in found.items():
        known = unresolved.get(fingerprint) or _one(
            connection, FINDINGS, environment=environment, fingerprint=fingerprint
        )
        if known is None or run["seenAt"] >= known["asOf"]:
            _store(connection, environment, _sighted(known, finding, record, before), new=known is None)
    for fingerprint, known in unresolved.items():
        gone = fingerprint not in found and run["seenAt"] >= known["asOf"]
        if gone and (after := _not_sighted(known, run, seen)) != known:
            _store(connection, environment, after)
    if before is None or run["seenAt"] >= before["seenAt"]:
        _note_state(connection, record, before, len(found))


def _sighted(known: Json | None, finding: Json, record: Record, before: Json | None) -> Json:
    run = record.body
    if known is None or known["state"] not in UNRESOLVED:
        earlier = before and before["desiredDigest"]
        known = {
            "firstSeen": run["seenAt"],
            "recurrences": known["recurrences"] + 1 if known else 0,
            "declarationChanged": bool(earlier and earlier != run["digests"]["desired"]),
            # A deviation still holds when the finding comes back. Other decisions were about the earlier occurrence.
            "decision": known["decision"] if known and _decision(known) == "deviate" else None,
        }
    # Once a timed read of a target has shown a finding, only another such read may close it.
    target = run.get("identity") or run.get("targetId") or known.get("target")
    source = {"timed": run["timed"] or known.get("timed", False), "target": target}
    sighting = {"lastSeen": run["seenAt"], "asOf": run["seenAt"], "record": record.seq, "scope": run["scopeDigest"]}
    return known | finding | source | sighting | {"state": "open", "closed": None, "confirmed": True}


def _not_sighted(known: Json, run: Json, seen: set[str]) -> Json:
    at = run["seenAt"]
    if run["standing"] != "conclusive" or (known["timed"] and not run["timed"]):
        return known | {"confirmed": False}
    same_target = _is_of(run, known["target"])
    if same_target and known["fingerprint"] in run["deviating"]:
        return known | {"state": "deviating", "lastSeen": at, "asOf": at, "confirmed": True}
    # No run looks again at an object that is no longer declared, so accepting its finding is what retires it.
    in_sight = same_target and _was_looked_at(known, run, seen)
    if in_sight or (_decision(known) == "accept" and not _was_hidden(known, run)):
        return known | {"state": "closed" if in_sight else "retired", "closed": at, "asOf": at, "confirmed": True}
    return known | {"confirmed": False}


def _is_of(run: Json, target: Json | str | None) -> bool:
    """Records of release 0.1 name a target by one value, `targetId`, and must go on giving the same tables."""
    if isinstance(target, dict):
        return has_identity(run["target"], target)
    return target is None or target in (run["target"].values() if "identity" in run else [run["targetId"]])


def _was_hidden(known: Json, run: Json) -> bool:
    policies = (each["policy"].partition("@")[0] for each in known["evidence"] if each.get("type") == "check")
    if any(known["key"] in run.get("unchecked", {}).get(policy, ()) for policy in policies):
        return True
    return any(key == known["key"] and (known["path"] or "").startswith(path) for key, path in run["hidden"])


def _was_looked_at(known: Json, run: Json, seen: set[str]) -> bool:
    if _was_hidden(known, run):
        return False
    if known["key"] in seen:
        return True
    if known["code"] == "orphan-live" or known["resource"] is None:
        return bool(known["scope"] == run["scopeDigest"] and not run["coverage"].get("unreadable"))
    return False


def _decision(known: Json) -> str | None:
    return known["decision"] and known["decision"]["decision"]  # type: ignore[no-any-return]


def _decided(connection: Connection, record: Record) -> None:
    known = _one(connection, FINDINGS, environment=record.environment, fingerprint=record.subject)
    if known is None:
        return
    decision = {key: record.body.get(key) for key in ("decision", "reason", "owner", "expires", "plan")}
    known["decision"] = decision | {"record": record.seq, "actor": record.actor}
    if known["state"] in UNRESOLVED:
        known["state"] = "deviating" if decision["decision"] == "deviate" else "open"
    _store(connection, record.environment, known)


def _note_state(connection: Connection, record: Record, before: Json | None, drift: int) -> None:
    run, environment = record.body, record.environment
    state = {key: run[key] for key in ("verdict", "counts", "seenAt", "timed", "target", "maxAge")}
    state |= {
        "record": record.seq,
        "coverage": {key: run["coverage"].get(key, 0) for key in ("expected", "observed")},
        "desiredDigest": run["digests"]["desired"] or (before and before["desiredDigest"]),
        "lastConverged": run["seenAt"] if run["verdict"] == "converged" else before and before["lastConverged"],
    }
    _put(connection, STATES, {"environment": environment}, {"data": _text(state)}, new=before is None)
    key = {"environment": environment, "day": run["seenAt"][:10]}
    day = connection.execute(select(DAYS.c.runs, DAYS.c.data).filter_by(**key)).first()
    most = max(drift, json.loads(day.data)["mostDrift"] if day else 0)
    rows = select(FINDINGS.c.fingerprint).filter_by(state="open", environment=environment)
    counts = {"verdict": run["verdict"], "open": len(connection.execute(rows).all()), "mostDrift": most}
    _put(connection, DAYS, key, {"runs": day.runs + 1 if day else 1, "data": _text(counts)}, new=day is None)


def _store(connection: Connection, environment: str, finding: Json, *, new: bool = False) -> None:
    key = {"environment": environment, "fingerprint": finding["fingerprint"]}
    values = {"state": finding["state"], "resource": finding["key"], "data": _text(finding)}
    _put(connection, FINDINGS, key, values, new=new)


def _one(connection: Connection, table: Table, **key: str) -> Json | None:
    data = connection.execute(select(table.c.data).filter_by(**key)).scalar()
    return None if data is None else dict(json.loads(data))


def _put(connection: Connection, table: Table, key: Json, values: Json, *, new: bool) -> None:
    connection.execute(insert(table).values(key | values) if new else update(table).filter_by(**key).values(values))


def _text(data: Json) -> str:
    return json.dumps(data, sort_keys=True, separators=(",", ":"))
