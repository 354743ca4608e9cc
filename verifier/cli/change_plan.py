"""`verifier change plan`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.change.plan import Plan, Window
from verifier.change.planner import Terms, make_plan, save_plan
from verifier.cli import console
from verifier.cli.change_steps import ledger_of
from verifier.cli.flags import add_format_flag, add_project_flag
from verifier.cli.progress import display
from verifier.ledger.store import Ledger, LedgerError
from verifier.model.verdict import NOT_PERSISTED
from verifier.output.plan import plan_lines
from verifier.project.file import Project


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "exit codes: 0 planned, 1 a prerequisite is not met, 2 refused, 5 not recorded, 70 internal error"
    parser.add_argument(
        "environment", metavar="ENVIRONMENT", nargs="?", help="from verifier.yaml; the default is its only one"
    )
    parser.add_argument("--output", "-o", required=True, metavar="FILE", help="where to write the plan")
    parser.add_argument("--intent", default="", metavar="TEXT", help="why the change is made")
    parser.add_argument("--id", metavar="PLAN_ID", help="such as change-42; the default comes from the content")
    parser.add_argument("--window", metavar="START/END", help="when it may start; END is a time or a duration")
    parser.add_argument("--executor", metavar="ACTOR", help="the only actor that may run it")
    parser.add_argument("--requires", action="append", default=[], metavar="ENVIRONMENT", help="must have converged")
    add_project_flag(parser)
    add_format_flag(parser)


def run(arguments: Namespace) -> int:
    project, terms = Project.load(arguments.project), terms_from(arguments)
    name = project.named_or_only(arguments.environment)
    with ledger_of(project) as ledger:
        with display():
            plan = make_plan(project, name, arguments.intent, ledger, terms)
        return deliver(plan, ledger, arguments)


def terms_from(arguments: Namespace) -> Terms:
    window = None if arguments.window is None else Window.from_text(arguments.window)
    return Terms(arguments.id, window, arguments.executor, arguments.requires)


def deliver(plan: Plan, ledger: Ledger, arguments: Namespace) -> int:
    try:
        save_plan(ledger, plan, arguments.output)
    except LedgerError as error:
        console.note(f"The plan was not recorded, so it cannot be approved: {error}")
        return NOT_PERSISTED
    console.warn(plan.warnings)
    if arguments.format == "json":
        console.write_json(plan.to_json())
    else:
        console.write("\n".join(plan_lines(plan)) + "\n")
    return 1 if plan.unmet else 0
