"""What the commands that make and approve plans share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from verifier.cli import console
from verifier.cli.flags import add_format_flag, add_project_flag
from verifier.model.errors import InputError, Problem

if TYPE_CHECKING:
    from verifier.change.plan import Plan, Window
    from verifier.change.planner import Terms
    from verifier.ledger.store import Ledger
    from verifier.project.file import Project

NOT_RECORDED = 5


def add_common_flags(parser: ArgumentParser) -> None:
    add_project_flag(parser)
    add_format_flag(parser)


def add_plan_flags(parser: ArgumentParser) -> None:
    parser.epilog = "exit codes: 0 planned, 1 a prerequisite is not met, 2 refused, 5 not recorded, 70 internal error"
    parser.add_argument("environment", metavar="ENVIRONMENT", help="from verifier.yaml")
    parser.add_argument("--output", "-o", required=True, metavar="FILE", help="where to write the plan")
    parser.add_argument("--intent", default="", metavar="TEXT", help="why the change is made")
    parser.add_argument("--id", metavar="PLAN_ID", help="such as change-42; the default comes from the content")
    parser.add_argument("--window", metavar="START/END", help="when it may start; END is a time or a duration")
    parser.add_argument("--executor", metavar="ACTOR", help="the only actor that may run it")
    parser.add_argument("--requires", action="append", default=[], metavar="ENVIRONMENT", help="must have converged")
    add_common_flags(parser)


def terms_from(arguments: Namespace) -> Terms:
    from verifier.change.planner import Terms

    window = None if arguments.window is None else _window(arguments.window)
    return Terms(arguments.id, window, arguments.executor, arguments.requires)


def _window(text: str) -> Window:
    from verifier.change.plan import Window
    from verifier.model.times import format_time, parse_duration, parse_time
    from verifier.run.options import usage_error

    first, _, last = text.partition("/")
    try:
        start = parse_time(first)
        end = start + parse_duration(last) if last.endswith(tuple("dhms")) else parse_time(last)
        if start < end:
            return Window(start=format_time(start), end=format_time(end))
    except (ValueError, OverflowError):
        pass
    raise usage_error("--window needs a start and a later end", "Write it as 2030-01-31T22:00:00Z/2h.")


@contextmanager
def ledger_of(project: Project) -> Iterator[Ledger]:
    from verifier.ledger.store import LedgerError, open_ledger

    if project.ledger is None:
        raise InputError(Problem("a change needs a ledger", "Add `ledger: ledger.db`.", project.file, code="bad-usage"))
    try:
        with open_ledger(project.ledger, project.folder) as ledger:
            yield ledger
    except LedgerError as error:
        raise InputError(Problem(str(error), "Check the ledger's location, and that it can be reached.")) from None


def deliver(plan: Plan, ledger: Ledger, arguments: Namespace) -> int:
    from verifier.change.planner import save_plan
    from verifier.ledger.store import LedgerError
    from verifier.output.plan import plan_lines

    try:
        save_plan(ledger, plan, arguments.output)
    except LedgerError as error:
        console.note(f"The plan was not recorded, so it cannot be approved: {error}")
        return NOT_RECORDED
    console.warn(plan.warnings)
    if arguments.format == "json":
        console.write_json(plan.to_json())
    else:
        console.write("\n".join(plan_lines(plan)) + "\n")
    return 1 if plan.unmet else 0
