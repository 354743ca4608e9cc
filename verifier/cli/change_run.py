"""`verifier change run`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.change.runner import run_plan
from verifier.change.timeline import plan_named
from verifier.cli import console
from verifier.cli.change_steps import add_step_flags, add_wait_flag, conclude, opened
from verifier.cli.key_flag import add_key_flag, optional_key_from
from verifier.cli.progress import display
from verifier.run.options import duration_from


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s PLAN [--key KEY] [--wait DURATION] [--project FILE] [--format {text,json}] -- COMMAND..."
    parser.epilog = (
        "{render} and {context} in COMMAND stand for the approved render's path and the target's context. exit codes: "
        "0 converged, 1 failed or drift, 2 nothing was run, 3 unknown, 4 pending, 5 evidence persistence failed"
    )
    add_step_flags(parser)
    add_wait_flag(parser)
    add_key_flag(parser, "the executor's")
    parser.set_defaults(foreign=[])


def run(arguments: Namespace) -> int:
    wait, key = duration_from(arguments.wait, "--wait"), optional_key_from(arguments)
    with opened(arguments, "nothing was run: ") as (project, ledger), display() as shown:
        plan = plan_named(arguments.plan, ledger)
        outcome = run_plan(plan, project, ledger, arguments.foreign, wait, shown.waiting, console.note, key)
    return conclude(outcome, arguments.format)
