"""`verifier change verify`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.cli import change_steps as changing


def configure(parser: ArgumentParser) -> None:
    changing.add_flags(parser)
    changing.add_wait(parser)


def run(arguments: Namespace) -> int:
    from verifier.change.runner import verify_again
    from verifier.cli.progress import display
    from verifier.run.options import duration_from

    wait = duration_from(arguments.wait, "--wait")
    with changing.opened(arguments) as (project, ledger), display() as shown:
        outcome = verify_again(changing.plan_named(arguments.plan, ledger), project, ledger, wait, shown.waiting)
    return changing.conclude(outcome, arguments.format)
