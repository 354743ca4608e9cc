"""`verifier drift list`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.cli import console
from verifier.cli.flags import add_format_flag, add_project_flag
from verifier.ledger.drift import DriftFilter, list_drift
from verifier.ledger.findings import UNRESOLVED
from verifier.ledger.history import STATES_OF_FINDINGS
from verifier.ledger.store import LedgerError, project_ledger
from verifier.model.errors import Problem
from verifier.output.drift import render_drift
from verifier.project.file import Project
from verifier.run.options import duration_from


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("environment", metavar="ENVIRONMENT", nargs="?", help="the default is all")
    add_project_flag(parser)
    states = ("open", "deviating", "closed", "retired", "all")
    parser.add_argument("--state", action="append", choices=states, help="the default is open and deviating; repeats")
    parser.add_argument("--owner", metavar="NAME", help="only this owner's")
    parser.add_argument("--code", metavar="CODE", help="only with this code, such as changed")
    parser.add_argument("--resource", metavar="RESOURCE", help="only of this name, Kind/name or Kind/namespace/name")
    parser.add_argument("--older-than", metavar="DURATION", help="only what was first seen this long ago")
    add_format_flag(parser)


def run(arguments: Namespace) -> int:
    project = Project.load(arguments.project)
    with project_ledger(project, unusable=_unreadable) as ledger:
        drift = list_drift(ledger, project, _filter(arguments))
    if drift.spooled:
        console.warn(["some of these records wait in the spool; see `verifier audit`"])
    console.warn(drift.doubts)
    if arguments.format == "json":
        console.write_json(drift.to_json())
    else:
        console.write(render_drift(drift.findings, drift.environments, console.colour()))
    return drift.verdict.exit_code


def _unreadable(error: LedgerError) -> Problem:
    return Problem(f"the ledger cannot be read: {error}", "Check `ledger` in the project file.", code="bad-usage")


def _filter(arguments: Namespace) -> DriftFilter:
    return DriftFilter(
        environment=arguments.environment,
        states=STATES_OF_FINDINGS if "all" in (arguments.state or ()) else arguments.state or UNRESOLVED,
        owner=arguments.owner,
        code=arguments.code,
        resource=arguments.resource,
        older_than=duration_from(arguments.older_than, "--older-than"),
    )
