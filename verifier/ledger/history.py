"""Findings, latest states and trends as JSON data."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING, Any

from sqlalchemy import func, select

from verifier.ledger.backlog import SPOOLED, with_backlog
from verifier.ledger.chain import LedgerError, record_of
from verifier.ledger.deviations import void_deviations
from verifier.ledger.findings import UNRESOLVED, VERIFICATION, Json, is_tracked
from verifier.ledger.heartbeats import as_last_seen
from verifier.ledger.schema import DAYS, FINDINGS, RECORDS, STATE, STATES
from verifier.ledger.verification import resource_key
from verifier.model.errors import InputError
from verifier.model.freshness import untimely
from verifier.model.report import full_name, is_called
from verifier.model.sides import ResourceId
from verifier.model.times import parse_duration, parse_time

if TYPE_CHECKING:
    from verifier.ledger.store import Ledger
    from verifier.project.file import Environment, Project

STATES_OF_FINDINGS = (*UNRESOLVED, "closed", "retired")
DEFAULT_MAX_AGE = timedelta(days=1)
_RECORDS_SEARCHED = 100
_AS_RECORDED = (
    *("fingerprint", "resource", "code", "path", "desired", "observed", "message", "nextStep", "evidence"),
    *("firstSeen", "lastSeen", "closed", "recurrences", "record", "decision"),
)
_IMPACTS = {"missing-live": "absent", "orphan-live": "unmanaged", "failed": "failing"}


def list_findings(
    ledger: Ledger,
    project: Project,
    environment: str | None = None,
    states: Collection[str] = UNRESOLVED,
    *,
    resource: ResourceId | None = None,
    fingerprint: str | None = None,
    now: datetime | None = None,
) -> list[Json]:
    """The findings, oldest first. Raises LedgerError."""
    now = now or datetime.now(UTC)
    wanted = {"environment": environment, "fingerprint": fingerprint}
    wanted["resource"] = resource_key(full_name(resource)) if resource else None
    # An expired deviation is open, though no record says so yet.
    stored = {*states, "deviating"} if "open" in states else set(states)
    query = select(FINDINGS).filter_by(**{key: value for key, value in wanted.items() if value is not None})
    with with_backlog(ledger) as backlog:
        rows = backlog.connection.execute(query.where(FINDINGS.c.state.in_(sorted(stored)))).all()
    terms = {name: _terms(project, name) for name in {row.environment for row in rows}}
    last_seen = cache(lambda seq: as_last_seen(ledger, seq, {}).get("seenAt"))
    known = ((row.environment, _as_repeated(json.loads(row.data), last_seen)) for row in rows)
    found = [_described(name, each, *terms[name], now) for name, each in known]
    deviating = [each for each in found if (each["decision"] or {}).get("decision") == "deviate"]
    void = {name: void_deviations(ledger, name) for name in {each["environment"] for each in deviating}}
    for each in deviating:
        if each["state"] in UNRESOLVED and (why := void[each["environment"]].get(each["fingerprint"])):
            each.update(state="open", likelyCause=why)
    found.sort(key=lambda each: (each["firstSeen"], each["environment"], each["name"], each["fingerprint"]))
    return [each for each in found if each["state"] in states]


def _as_repeated(known: Json, last_seen: Callable[[int], str | None]) -> Json:
    """An open finding was also seen at each heartbeat of the record that last showed it."""
    at = last_seen(known["record"]) if known["state"] == "open" and known["confirmed"] else None
    return known | {"lastSeen": at, "asOf": at} if at and at > known["asOf"] else known


def latest_states(ledger: Ledger, environment: str | None = None) -> dict[str, Json]:
    """For each environment that was ever verified, its newest evidence. Raises LedgerError."""
    query = select(STATES) if environment is None else select(STATES).filter_by(environment=environment)
    with with_backlog(ledger) as backlog:
        return dict(sorted((row.environment, json.loads(row.data)) for row in backlog.connection.execute(query)))


def drift_over_time(ledger: Ledger, since: date, environment: str | None = None) -> dict[str, list[Json]]:
    """For each environment, the UTC days on which it was verified. Raises LedgerError."""
    query = select(DAYS) if environment is None else select(DAYS).filter_by(environment=environment)
    days: dict[str, list[Json]] = {}
    with with_backlog(ledger) as backlog:
        for row in backlog.connection.execute(query.where(DAYS.c.day >= since.isoformat()).order_by(DAYS.c.day)):
            days.setdefault(row.environment, []).append({"day": row.day, "runs": row.runs, **json.loads(row.data)})
    return days


def max_age_of(environment: Environment) -> timedelta:
    """How long a recorded verification of this environment counts as fresh."""
    return parse_duration(environment.max_age) if environment.max_age else DEFAULT_MAX_AGE


def _freshness(known: Json, max_age: timedelta, now: datetime) -> str:
    if not known["confirmed"]:
        return "unconfirmed"
    return "stale" if untimely([parse_time(known["asOf"])], now, max_age) else "fresh" if known["timed"] else "untimed"


def owner_of(project: Project, environment: str) -> str | None:
    return _terms(project, environment)[0]


def _terms(project: Project, name: str) -> tuple[str | None, timedelta]:
    try:
        environment = project.environment(name)
    except InputError:  # The history of an environment is kept after it leaves the project file.
        return None, DEFAULT_MAX_AGE
    return environment.owner, max_age_of(environment)


def _described(environment: str, known: Json, owner: str | None, max_age: timedelta, now: datetime) -> Json:
    decision, state = known["decision"] or {}, known["state"]
    if state == "deviating" and (decision.get("expires") or "") < now.date().isoformat():
        state = "open"
    name = full_name(ResourceId(**known["resource"]), group=False) if known["resource"] else "the environment"
    return {
        "environment": environment,
        "state": state,
        "name": name,
        "owner": decision.get("owner") or owner,
        "freshness": _freshness(known, max_age, now),
        "impact": known["cost"] or _IMPACTS.get(known["code"]) or ("in-place" if known["path"] else "failing"),
        "likelyCause": _likely_cause(known),
        **{key: known[key] for key in _AS_RECORDED},
    }


def _likely_cause(known: Json) -> str:
    def cited(kind: str) -> list[dict[str, Any]]:
        return [each for each in known["evidence"] if each.get("type") == kind]

    if expired := [each["expired"] for each in cited("rule") if "expired" in each]:
        return f"its waiver expired on {max(expired)}"
    if checks := cited("check"):
        return f"the check {checks[0]['policy']}#{checks[0]['name']} fails"
    causes = ["the declaration changed, and may not be deployed yet"] if known["declarationChanged"] else []
    if managers := cited("manager"):
        last = max(managers, key=lambda each: each.get("time") or "")
        causes.append(f"written by {last['name']}" + (f" at {last['time']}" if last.get("time") else ""))
    otherwise = {
        "missing-live": "never deployed, or deleted since",
        "orphan-live": "left behind by an earlier declaration, or made by hand",
        "removed": "never deployed, or removed since",
    }
    return "; ".join(causes) or otherwise.get(known["code"], "a write that left no record of its author")


def latest_runs(ledger: Ledger, environments: Iterable[str]) -> Iterator[Json | None]:
    """For each environment, the record of its newest evidence, even if that is still spooled. Raises LedgerError."""
    with with_backlog(ledger) as backlog:
        if backlog.damaged:
            raise LedgerError(f"a record in {ledger.spool.folder} is damaged, or from a newer version")
        states = {row.environment: json.loads(row.data) for row in backlog.connection.execute(select(STATES))}
    spooled = {(each.environment, each.body["seenAt"]): each.body for each in backlog.records if is_tracked(each)}
    for name in environments:
        if (state := states.get(name)) is None:
            yield None
        else:
            yield spooled[name, state["seenAt"]] if state["record"] == SPOOLED else _body(ledger, state["record"])


def require_every_record(ledger: Ledger) -> None:
    """A quick look for removed records, since the tables keep no trace of some kinds. Raises LedgerError."""
    with ledger.reading() as connection:
        count = connection.scalar(select(func.count()).select_from(RECORDS))
        if count != connection.scalar(select(STATE.c.seq)):
            raise LedgerError("a record is missing")


def last_observed(ledger: Ledger, environment: str) -> datetime | None:
    """When a timed read last found any of its objects, as far as its recent records tell. Raises LedgerError."""
    for record in ledger.records(VERIFICATION, environment, newest_first=True, limit=_RECORDS_SEARCHED):
        if record.body.get("timed") and record.body["coverage"].get("observed"):
            return parse_time(as_last_seen(ledger, record.seq, record.body)["seenAt"])
    return None


def has_seen(ledger: Ledger, environments: Iterable[str], name: str) -> bool:
    """Whether the latest run of one of them saw a resource called `name`. Raises LedgerError."""
    rest = name.partition("/")[2]
    for run in filter(None, latest_runs(ledger, environments)):
        # A record has only a digest of each name, so it can be asked about one but cannot list them.
        places = [(*each, own) for each in run.get("kinds", ()) for own in (name, rest.removeprefix(f"{each[2]}/"))]
        spelled = [full_name(id) for each in places if is_called(id := ResourceId(*each), name)]
        if any(resource_key(each) in run["seen"] for each in (name, *spelled)):
            return True
    return False


def _body(ledger: Ledger, seq: int) -> Json:
    with ledger.reading() as connection:
        row = connection.execute(select(RECORDS).filter_by(seq=seq)).mappings().first()
    if row is None:
        raise LedgerError(f"record {seq} is missing")
    return as_last_seen(ledger, seq, record_of(row).body)
