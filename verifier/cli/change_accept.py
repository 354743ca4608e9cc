"""`verifier change accept`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.change.runner import accept
from verifier.change.timeline import plan_named
from verifier.cli.change_steps import add_step_flags, conclude, opened


def configure(parser: ArgumentParser) -> None:
    add_step_flags(parser)
    parser.add_argument("--reason", required=True, metavar="TEXT", help="why the change may stand as it is")


def run(arguments: Namespace) -> int:
    with opened(arguments) as (project, ledger):
        outcome = accept(plan_named(arguments.plan, ledger), project, ledger, arguments.reason)
    return conclude(outcome, arguments.format)
