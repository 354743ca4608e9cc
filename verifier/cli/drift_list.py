"""`verifier drift list`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from verifier.cli import console
from verifier.cli.flags import add_format_flag, add_project_flag

if TYPE_CHECKING:
    from verifier.project.file import Project

_TREND = timedelta(days=90)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("environment", metavar="ENVIRONMENT", nargs="?", help="the default is all")
    add_project_flag(parser)
    states = ("open", "deviating", "closed", "retired", "all")
    parser.add_argument("--state", action="append", choices=states, help="the default is open and deviating; repeats")
    parser.add_argument("--owner", metavar="NAME", help="only this owner's")
    parser.add_argument("--code", metavar="CODE", help="only with this code, such as changed")
    parser.add_argument("--resource", metavar="RESOURCE", help="only of this Kind/name or Kind/namespace/name")
    parser.add_argument("--older-than", metavar="DURATION", help="only what was first seen this long ago")
    add_format_flag(parser)


def run(arguments: Namespace) -> int:
    from verifier.ledger import history
    from verifier.ledger.backlog import with_backlog
    from verifier.ledger.findings import UNRESOLVED
    from verifier.ledger.store import LedgerError, open_ledger
    from verifier.model.times import parse_time
    from verifier.model.verdict import Verdict
    from verifier.output.drift import render_drift
    from verifier.run.options import duration_from, usage_error

    project, location = project_with_ledger(arguments)
    name, now, age = arguments.environment, datetime.now(UTC), duration_from(arguments.older_than, "--older-than")
    states = history.STATES_OF_FINDINGS if "all" in (arguments.state or ()) else arguments.state or UNRESOLVED
    is_filtered = any(each is not None for each in (arguments.resource, arguments.owner, arguments.code))
    try:
        with open_ledger(location, project.folder) as ledger:
            latest = history.latest_states(ledger, name)
            if name is not None and name not in latest:
                project.environment(name)
            wanted = history.STATES_OF_FINDINGS if is_filtered else states
            known = history.list_findings(ledger, project, name, wanted, now=now)
            trend = history.drift_over_time(ledger, (now - _TREND).date(), name)
            doubts = list(_unknown_filters(arguments, project, known))
            with with_backlog(ledger) as backlog:
                console.warn(["some of these records wait in the spool; see `verifier audit`"] * bool(backlog.records))
                doubts += ["a record in the spool cannot be read; see `verifier audit`"] * backlog.damaged
            if arguments.resource is not None:
                known = [each for each in known if _is_of(each, arguments.resource)]
                if latest and not known and not history.has_seen(ledger, latest, arguments.resource):
                    message = f"neither a finding nor the latest run knows a resource {arguments.resource}"
                    raise usage_error(message, "Name one as Kind/name or Kind/namespace/name, with no glob.")
    except LedgerError as error:
        raise usage_error(f"the ledger cannot be read: {error}", "Check `ledger` in the project file.") from None
    findings = [
        each
        for each in known
        if each["state"] in states
        and arguments.owner in (None, each["owner"])
        and arguments.code in (None, each["code"])
        and (age is None or now - parse_time(each["firstSeen"]) >= age)
    ]
    environments = {each: latest.get(each) for each in ([name] if name else [*project.names, *latest])}
    console.warn(doubts)
    if arguments.format == "json":
        data = {"format": "verifier.drift/v1", "findings": findings, "environments": environments, "trend": trend}
        console.write_json(data)
    else:
        console.write(render_drift(findings, environments, console.colour()))
    if any(each["state"] == "open" for each in findings):
        return Verdict.DRIFT.exit_code
    return 0 if latest and not doubts else Verdict.UNKNOWN.exit_code


def _is_of(finding: dict[str, Any], name: str) -> bool:
    from verifier.model.report import is_called
    from verifier.model.sides import ResourceId

    return bool(finding["resource"]) and is_called(ResourceId(**finding["resource"]), name)


def _unknown_filters(arguments: Namespace, project: Project, known: list[dict[str, Any]]) -> Iterator[str]:
    """A misspelt filter lists nothing, which must not read as an all-clear."""
    from verifier.ledger.history import owner_of
    from verifier.model.finding import FIELD_CODES

    codes = (*FIELD_CODES, "missing-live", "orphan-live", "failed", "check-failed")
    if arguments.code not in (None, *codes, *(each["code"] for each in known)):
        yield f"no finding was ever recorded with the code `{arguments.code}`"
    if arguments.owner not in (None, *(each["owner"] for each in known)) and not any(
        owner_of(project, name) == arguments.owner for name in project.names
    ):
        yield f"`{arguments.owner}` owns no environment and no finding"


def project_with_ledger(arguments: Namespace) -> tuple[Project, str]:
    from verifier.project.file import Project
    from verifier.run.options import usage_error

    project = Project.load(arguments.project)
    if project.ledger is None:
        raise usage_error("the project has no ledger", f"Add `ledger: ledger.db` to {project.file}, and verify.")
    return project, project.ledger
