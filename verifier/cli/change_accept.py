"""`verifier change accept`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.cli import change_steps as changing


def configure(parser: ArgumentParser) -> None:
    changing.add_flags(parser)
    parser.add_argument("--reason", required=True, metavar="TEXT", help="why the change may stand as it is")


def run(arguments: Namespace) -> int:
    from verifier.change.runner import accept

    with changing.opened(arguments) as (project, ledger):
        outcome = accept(changing.plan_named(arguments.plan, ledger), project, ledger, changing.reason_of(arguments))
    return changing.conclude(outcome, arguments.format)
