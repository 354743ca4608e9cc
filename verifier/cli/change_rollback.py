"""`verifier change rollback`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.change.rollback import plan_rollback
from verifier.cli import change_plan
from verifier.cli.change_steps import ledger_of
from verifier.cli.flags import add_format_flag
from verifier.cli.progress import display
from verifier.project.file import Project


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "exit codes: 0 planned, 1 a prerequisite is not met, 2 refused, 5 not recorded, 70 internal error"
    change_plan.add_plan_flags(parser, needs_file=True)
    add_format_flag(parser)
    parser.add_argument("--to", metavar="PLAN_ID", help="the default is the version applied before the last run")


def run(arguments: Namespace) -> int:
    project, terms = Project.load(arguments.project), change_plan.terms_from(arguments)
    name = project.named_or_only(arguments.environment)
    with ledger_of(project) as ledger:
        with display():
            plan = plan_rollback(project, name, ledger, arguments.to, arguments.intent, terms)
        return change_plan.deliver(plan, terms, ledger, arguments)
