"""What the ledger and the package say about one environment, for the HTML page. No other environment is named."""

from __future__ import annotations

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any
from weakref import WeakKeyDictionary

from verifier.change.audit import audit
from verifier.change.timeline import change_of, records_of
from verifier.config.packages import package_of
from verifier.ledger.activity import last_observation, latest_events
from verifier.ledger.findings import UNRESOLVED
from verifier.ledger.history import STATES_OF_FINDINGS, drift_over_time, list_findings
from verifier.ledger.spool import read_batch
from verifier.ledger.store import Ledger, LedgerError, project_ledger
from verifier.model.errors import InputError
from verifier.model.report import Report
from verifier.model.times import format_time
from verifier.output.html.page import render_html
from verifier.project.file import Project

Json = dict[str, Any]

_DAYS, _CHANGES, _EVENTS = 30, 20, 200
_PLAN_KEYS = ("createdAt", "risk", "window", "executor", "changes", "rollbackNeeds", "rollback", "warnings")
_FINDING_KEYS = (
    *("fingerprint", "state", "name", "resource", "code", "path"),
    *("owner", "likelyCause", "firstSeen", "closed", "recurrences"),
)
_AUDIT_KEYS = ("missingEvidence", "unfinishedRuns", "recordedLate", "supersessions")
# An audit reads the whole ledger, so the environments of a fleet share one. The page states its time.
_AUDIT_LIFE = timedelta(seconds=30)
# A server must not spend its time on audits, so one is kept for this many times as long as it took.
_AUDIT_REST = 100
_audits: WeakKeyDictionary[Project, tuple[datetime, Json]] = WeakKeyDictionary()


def render_with_history(report: Report, project_file: str | None) -> str:
    """The page for one report, with what the project knows of its environment."""
    try:
        project = Project.load(project_file)
        history = history_for(project, str(report.environment))
        if report.environment not in project.names:
            report = _without_other_names(report)
    except InputError as error:
        history = {"problems": [f"The project cannot be read: {each.message}" for each in error.problems]}
    return render_html(report, history)


def _without_other_names(report: Report) -> Report:
    """A project refuses a name that it lacks by listing every tenant's environments, and the page may be shared."""
    message = f"there is no environment `{report.environment}`"
    findings = [
        replace(each, message=message, next_step="Check the name.") if each.code == "bad-usage" and each.file else each
        for each in report.findings
    ]
    return replace(report, findings=findings)


def history_for(project: Project, environment: str) -> Json | None:
    """Returns None if the project has no such environment. Whatever cannot be read is listed in `problems`."""
    try:
        settings = project.environment(environment)
    except InputError:
        return None
    history: Json = {"tenant": settings.tenant, "owner": settings.owner, "problems": []}
    try:
        history["package"] = package_of(project, environment)
    except InputError as error:
        history["problems"] += [f"The package cannot be read: {each.message}" for each in error.problems]
    if project.ledger is not None:
        try:
            with project_ledger(project) as ledger:
                if ledger.exists():
                    history["audit"] = _audit(ledger, project, environment)
                    history |= _recorded(ledger, project, environment)
        except (LedgerError, InputError, LookupError, TypeError, ValueError):  # A damaged record may have any shape.
            history["problems"].append("The ledger cannot be read. Run `verifier audit`.")
    return history


def _recorded(ledger: Ledger, project: Project, environment: str) -> Json:
    since = datetime.now(UTC).date() - timedelta(days=_DAYS)
    plans = list(ledger.records("planned", environment, newest_first=True, limit=_CHANGES))
    tenant = project.environment(environment).tenant
    return {
        "lastObservation": last_observation(ledger, environment),
        "days": drift_over_time(ledger, since, environment).get(environment, []),
        "findings": _findings(ledger, project, environment),
        "changes": [
            _change(ledger, project, each.body["plan"]) for each in plans if each.body["plan"]["tenant"] == tenant
        ],
        "events": latest_events(ledger, environment, _EVENTS),
    }


def _findings(ledger: Ledger, project: Project, environment: str) -> list[Json]:
    """All that are unresolved, and then the newest of the others."""
    found = list_findings(ledger, project, environment, STATES_OF_FINDINGS)
    ended = sorted((each for each in found if each["state"] not in UNRESOLVED), key=lambda each: each["closed"])
    kept = [each for each in found if each["state"] in UNRESOLVED] + ended[::-1][:_EVENTS]
    return [
        {key: each[key] for key in _FINDING_KEYS} | {"decision": each["decision"] and _unnumbered(each["decision"])}
        for each in kept
    ]


def _unnumbered(data: Json) -> Json:
    """The numbers of records run through all tenants, so the gaps between them would show what the others do."""
    return {key: value for key, value in data.items() if key not in ("seq", "record", "records", "supersedes")}


def _change(ledger: Ledger, project: Project, plan: Json) -> Json:
    prerequisites = [
        {"name": "an environment of another tenant", "met": each["met"]}
        if each["name"] in project.names and project.environment(each["name"]).tenant != plan["tenant"]
        else each
        for each in plan["prerequisites"]
    ]
    change = change_of(records_of(ledger, plan["id"]))
    change["timeline"] = [_unnumbered(each) for each in change["timeline"]]
    return change | {key: plan[key] for key in _PLAN_KEYS} | {"prerequisites": prerequisites}


def _audit(ledger: Ledger, project: Project, environment: str) -> Json:
    """Messages about damage may name other tenants, so the page only says whether there is any."""
    started = datetime.now(UTC)
    if project not in _audits or started > _audits[project][0]:
        found = audit(ledger) | {"time": format_time(started)}
        life = max(_AUDIT_LIFE, _AUDIT_REST * (datetime.now(UTC) - started))
        _audits[project] = started + life, found
    found = _audits[project][1]
    own = {key: [_unnumbered(each) for each in found[key] if each["environment"] == environment] for key in _AUDIT_KEYS}
    for each in own["supersessions"]:
        each["message"] = f"a {each['kind']} on {each['subject']} supersedes an earlier record"
    batches = [read_batch(file) for file in ledger.spool.files()]
    spooled = any(not batch or any(each.environment == environment for each in batch.drafts) for batch in batches)
    return {"time": found["time"], "damaged": bool(found["faults"]), "spooled": spooled, **own}
