"""The fleet as the ledger last saw it. Nothing is observed or recorded."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from verifier.fleet.changed_inputs import ChangedInputs
from verifier.fleet.job import JobOutcome
from verifier.fleet.rows import UNTIMELY, Row, evidence_age, revision, row_for
from verifier.fleet.selection import written
from verifier.ledger.history import latest_runs, max_age_of
from verifier.ledger.recorder import with_deviations
from verifier.ledger.store import Ledger, LedgerError, project_ledger
from verifier.model.coverage import saw_something
from verifier.model.errors import InputError
from verifier.model.finding import Finding
from verifier.model.freshness import untimely
from verifier.model.report import Report, ResourceReport
from verifier.model.times import format_time, parse_time
from verifier.model.verdict import Verdict
from verifier.project.file import Environment, Project
from verifier.run.entry import refusal
from verifier.run.environments import environment_request
from verifier.system import plugins

_AGAIN = "Run `verifier fleet` without --from-ledger."


def recorded_outcomes(project: Project, names: Sequence[str], now: datetime) -> Generator[JobOutcome]:
    """Raises InputError."""
    left, inputs = list(reversed(names)), ChangedInputs()
    try:
        with project_ledger(project) as ledger:
            for run in latest_runs(ledger, names):
                row = _row(project, left[-1], run, now, inputs, ledger)
                yield JobOutcome(row | written(project, left.pop()))
    except LedgerError as error:
        finding = Finding("unreadable", Verdict.UNKNOWN, f"the ledger cannot be read: {error}", "Run `verifier audit`.")
        for name in left:
            yield JobOutcome(row_for(name, None, Report(format_time(now), [finding]), now) | written(project, name))


def _row(
    project: Project, name: str, run: dict[str, Any] | None, now: datetime, inputs: ChangedInputs, ledger: Ledger
) -> Row:
    try:
        environment = project.environment(name)
    except InputError as error:
        return row_for(name, None, refusal(error, now, name), now)
    report = Report(format_time(now))
    if run is None:
        report.findings.append(Finding("never-observed", Verdict.UNKNOWN, "it was never observed", _AGAIN))
        return row_for(name, environment, report, now)
    verdict = Verdict(run["verdict"])
    objections = list(_objections(environment, run, now))
    unchecked: list[str] = []
    if run["digests"]["desired"]:
        changed, unchecked = inputs.since(run, with_deviations(environment_request(project, name), ledger))
        objections += changed
    report.findings += [replace(each, verdict=Verdict.UNKNOWN, next_step=_AGAIN) for each in objections]
    for each in run["findings"]:
        finding = Finding(each["code"], Verdict(each["verdict"]), each["message"], each["nextStep"], path=each["path"])
        if each["resource"]:
            report.resources.append(ResourceReport(**each["resource"], findings=[finding]))
        else:
            report.findings.append(finding)
    doubted = objections or any(each.code in UNTIMELY for each in report.findings)
    return row_for(name, environment, report, now) | {
        "verdict": (Verdict.UNKNOWN if doubted and verdict is not Verdict.REFUSED else verdict).value,
        "counts": run["counts"],
        "coverage": {key: run["coverage"].get(key, 0) for key in ("expected", "observed")},
        "desired": {"digest": run["digests"]["desired"], "revision": revision(run["sources"])},
        "policies": {"digest": run["digests"]["policies"]},
        **evidence_age(run["times"]["started"] if saw_something(run["counts"], run["coverage"]) else None, now),
        **({"advisories": run["advisories"]} if "advisories" in run else {}),
        **({"notChecked": unchecked} if unchecked else {}),
    }


def _objections(environment: Environment, run: dict[str, Any], now: datetime) -> Iterator[Finding]:
    """The reasons why the record does not hold for the environment as the project describes it now."""
    times = [parse_time(time) for key in ("started", "ended") if (time := run["times"][key])]
    has_evidence = bool(run["digests"]["observation"])
    # A dump has no time. Unless maxAge demands a timed read, the time when it was recorded is used.
    if not times and not (has_evidence and environment.max_age):
        times = [parse_time(run["seenAt"])]
    yield from untimely(times, now, max_age_of(environment))
    if not has_evidence:
        return
    if run.get("domain", environment.domain) != environment.domain:
        yield Finding("wrong-environment", Verdict.UNKNOWN, "the last record is of another domain", _AGAIN)
    elif environment.target:
        yield from plugins.new_domain(environment.domain).check_target(environment.target, run["target"])
    if run.get("scope", environment.scope) != environment.scope:
        yield Finding("wrong-scope", Verdict.UNKNOWN, "the last record has another scope", _AGAIN)
