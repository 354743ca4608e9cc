"""`verifier change show`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.cli import change_steps as changing
from verifier.cli import console
from verifier.output.change import render_changes

_LISTED = 50


def configure(parser: ArgumentParser) -> None:
    changing.add_flags(parser, optional=True)
    parser.add_argument("--environment", metavar="NAME", help=f"with no PLAN: list the last {_LISTED} of this one")


def run(arguments: Namespace) -> int:
    from verifier.change.timeline import CHANGES_FORMAT, change_of, recent_changes, records_of

    with changing.opened(arguments) as (project, ledger):
        if arguments.plan is not None:
            plan = changing.plan_named(arguments.plan, ledger)
            changing.show(change_of(records_of(ledger, plan.id)), arguments.format)
            return 0
        changes = recent_changes(ledger, arguments.environment, _LISTED)
        if arguments.environment is not None and not changes:
            project.environment(arguments.environment)  # Refuses a misspelt name.
    if arguments.format == "json":
        console.write_json({"format": CHANGES_FORMAT, "changes": changes})
    else:
        console.write(render_changes(changes))
    return 0
