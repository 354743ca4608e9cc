"""`verifier change close`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.change.runner import close_run
from verifier.change.timeline import plan_named
from verifier.cli.change_steps import add_step_flags, conclude, opened


def configure(parser: ArgumentParser) -> None:
    add_step_flags(parser)
    parser.add_argument("--reason", required=True, metavar="TEXT", help="what became of the run")


def run(arguments: Namespace) -> int:
    with opened(arguments) as (_, ledger):
        outcome = close_run(plan_named(arguments.plan, ledger), ledger, arguments.reason)
    return conclude(outcome, arguments.format)
