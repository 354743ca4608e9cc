"""`verifier change plan`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.cli import plan_flags as planning


def configure(parser: ArgumentParser) -> None:
    planning.add_plan_flags(parser)


def run(arguments: Namespace) -> int:
    from verifier.change.planner import make_plan
    from verifier.project.file import Project

    project, terms = Project.load(arguments.project), planning.terms_from(arguments)
    with planning.ledger_of(project) as ledger:
        plan = make_plan(project, arguments.environment, arguments.intent, ledger, terms)
        return planning.deliver(plan, ledger, arguments)
