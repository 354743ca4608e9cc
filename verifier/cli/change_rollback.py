"""`verifier change rollback`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.change.rollback import plan_rollback
from verifier.cli import change_plan
from verifier.cli.change_steps import ledger_of
from verifier.cli.progress import display
from verifier.project.file import Project


def configure(parser: ArgumentParser) -> None:
    change_plan.configure(parser)
    parser.add_argument("--to", metavar="PLAN_ID", help="the default is the version applied before the last run")


def run(arguments: Namespace) -> int:
    project, terms = Project.load(arguments.project), change_plan.terms_from(arguments)
    name = project.named_or_only(arguments.environment)
    with ledger_of(project) as ledger:
        with display():
            plan = plan_rollback(project, name, ledger, arguments.to, arguments.intent, terms)
        return change_plan.deliver(plan, ledger, arguments)
