"""What the commands that run, end and show a change share."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from verifier.cli import console
from verifier.cli.flags import add_format_flag, add_project_flag
from verifier.model.errors import InputError, Problem
from verifier.output.change import render_change
from verifier.output.json_report import dump_json

if TYPE_CHECKING:
    from verifier.change.plan import Plan
    from verifier.change.runner import Outcome
    from verifier.ledger.store import Ledger
    from verifier.project.file import Project


def add_flags(parser: ArgumentParser, *, optional: bool = False) -> None:
    parser.add_argument("plan", metavar="PLAN", nargs="?" if optional else None, help="a plan's file or id")
    add_project_flag(parser)
    add_format_flag(parser)


def add_wait(parser: ArgumentParser) -> None:
    parser.add_argument("--wait", metavar="DURATION", help="read back until converged, for at most this long")


def reason_of(arguments: Namespace) -> str:
    if not arguments.reason.strip():
        raise InputError(Problem("the reason is empty", "Say why, for those who read the ledger.", code="bad-usage"))
    return str(arguments.reason)


@contextmanager
def opened(arguments: Namespace, consequence: str = "") -> Iterator[tuple[Project, Ledger]]:
    from verifier.ledger.store import LedgerError, open_ledger
    from verifier.project.file import Project

    project = Project.load(arguments.project)
    if project.ledger is None:
        raise InputError(Problem("the project has no ledger", "Set `ledger`.", project.file, code="bad-usage"))
    try:
        with open_ledger(project.ledger, project.folder) as ledger:
            yield project, ledger
    except LedgerError as error:
        problem = Problem(f"{consequence}{error}", "Restore the ledger, and try again.", code="ledger-unavailable")
        raise InputError(problem) from None


def plan_named(name: str, ledger: Ledger) -> Plan:
    from verifier.change.plan import PLAN_ID, plan_from, read_plan
    from verifier.change.timeline import records_of

    given = read_plan(name) if os.path.isfile(name) or not PLAN_ID.fullmatch(name) else None
    plan = plan_from(records_of(ledger, given.id if given else name)[0].body["plan"])
    if given and given.digest != plan.digest:
        message = f"the ledger's {plan.id} is another plan than this"
        raise InputError(Problem(message, "Check the file and the project.", name, code="unknown-plan"))
    return plan


def show(change: dict[str, Any], format: str) -> None:
    console.write(dump_json(change) if format == "json" else render_change(change))


def conclude(outcome: Outcome, format: str) -> int:
    try:
        show(outcome.change, format)
    finally:
        if outcome.notes:
            console.note(*outcome.notes)
    return outcome.exit_code
