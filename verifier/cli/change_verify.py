"""`verifier change verify`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.change.runner import verify_again
from verifier.change.timeline import plan_named
from verifier.cli.change_steps import add_step_flags, add_wait_flag, conclude, opened
from verifier.cli.progress import display
from verifier.run.options import duration_from


def configure(parser: ArgumentParser) -> None:
    add_step_flags(parser)
    add_wait_flag(parser)


def run(arguments: Namespace) -> int:
    wait = duration_from(arguments.wait, "--wait")
    with opened(arguments) as (project, ledger), display() as shown:
        outcome = verify_again(plan_named(arguments.plan, ledger), project, ledger, wait, shown.waiting)
    return conclude(outcome, arguments.format)
