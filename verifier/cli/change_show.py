"""`verifier change show`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.change.timeline import CHANGES_FORMAT, change_of, plan_named, recent_changes, records_of
from verifier.cli import console
from verifier.cli.change_steps import add_step_flags, opened
from verifier.output.change import render_change, render_changes

_LISTED = 50


def configure(parser: ArgumentParser) -> None:
    add_step_flags(parser, optional=True)
    parser.add_argument("--environment", metavar="NAME", help=f"with no PLAN: list the last {_LISTED} of this one")


def run(arguments: Namespace) -> int:
    with opened(arguments) as (project, ledger):
        if arguments.plan is not None:
            plan = plan_named(arguments.plan, ledger)
            console.write_result(change_of(records_of(ledger, plan.id)), arguments.format, render_change)
            return 0
        changes = recent_changes(ledger, arguments.environment, _LISTED)
        if arguments.environment is not None and not changes:
            project.environment(arguments.environment)  # This refuses a misspelt name.
    console.write_result({"format": CHANGES_FORMAT, "changes": changes}, arguments.format, render_changes)
    return 0
