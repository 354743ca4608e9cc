"""`verifier change close`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.cli import change_steps as changing


def configure(parser: ArgumentParser) -> None:
    changing.add_flags(parser)
    parser.add_argument("--reason", required=True, metavar="TEXT", help="what became of the run")


def run(arguments: Namespace) -> int:
    from verifier.change.runner import close_run

    with changing.opened(arguments) as (_, ledger):
        outcome = close_run(changing.plan_named(arguments.plan, ledger), ledger, changing.reason_of(arguments))
    return changing.conclude(outcome, arguments.format)
