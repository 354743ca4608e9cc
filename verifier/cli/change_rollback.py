"""`verifier change rollback`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.cli import plan_flags as planning


def configure(parser: ArgumentParser) -> None:
    planning.add_plan_flags(parser)
    parser.add_argument("--to", metavar="PLAN_ID", help="the default is the version applied before the last run")


def run(arguments: Namespace) -> int:
    from verifier.change.rollback import plan_rollback
    from verifier.project.file import Project

    project, terms = Project.load(arguments.project), planning.terms_from(arguments)
    with planning.ledger_of(project) as ledger:
        plan = plan_rollback(project, arguments.environment, ledger, arguments.to, arguments.intent, terms)
        return planning.deliver(plan, ledger, arguments)
