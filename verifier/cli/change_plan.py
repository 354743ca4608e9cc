"""`verifier change plan`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.change.plan import Plan, Window
from verifier.change.planner import Terms, make_plan, save_plan
from verifier.change.preview import preview_plan, write_preview
from verifier.cli import console
from verifier.cli.change_steps import ledger_of
from verifier.cli.flags import add_file_flag, add_format_flag, add_project_flag
from verifier.cli.key_flag import add_key_flag, optional_key_from
from verifier.cli.progress import display
from verifier.ledger.store import Ledger, LedgerError
from verifier.model.errors import usage_error
from verifier.model.verdict import NOT_PERSISTED, Verdict
from verifier.output.plan import plan_lines
from verifier.output.plan_preview import render_plan_comment, render_plan_preview
from verifier.project.file import Project


def configure(parser: ArgumentParser) -> None:
    add_plan_flags(parser, needs_file=False)
    add_format_flag(parser, "markdown")
    revisions = parser.add_argument_group("between two git revisions, with no target; it cannot be approved or run")
    revisions.add_argument("--from", dest="start", metavar="REVISION", help="such as the base of a pull request")
    revisions.add_argument("--to", dest="end", metavar="REVISION", help="the default is the files as they are now")
    parser.epilog = (
        "exit codes: 0 planned, 1 a prerequisite is not met, 2 refused, 3 with --from, a part could not be compared, "
        "5 not recorded, 70 internal error"
    )


def add_plan_flags(parser: ArgumentParser, *, needs_file: bool) -> None:
    parser.add_argument(
        "environment", metavar="ENVIRONMENT", nargs="?", help="from verifier.yaml; the default is its only one"
    )
    add_file_flag(parser, "where to write the plan", required=needs_file)
    parser.add_argument("--intent", default="", metavar="TEXT", help="why the change is made")
    parser.add_argument("--id", metavar="PLAN_ID", help="such as change-42; the default comes from the content")
    parser.add_argument("--window", metavar="START/END", help="when it may start; END is a time or a duration")
    parser.add_argument("--executor", metavar="ACTOR", help="the only actor that may run it")
    parser.add_argument("--requires", action="append", default=[], metavar="ENVIRONMENT", help="must have converged")
    add_key_flag(parser, "the planner's")
    add_project_flag(parser)


def run(arguments: Namespace) -> int:
    if arguments.start is not None:
        return _run_between_revisions(arguments)
    if arguments.end is not None or arguments.format == "markdown":
        raise usage_error("--to and --format markdown go with --from", "Add --from REVISION, or leave them out.")
    if arguments.output is None:
        raise usage_error("a plan needs a file", "Pass -o FILE, or --from REVISION to compare two revisions.")
    project, terms = Project.load(arguments.project), terms_from(arguments)
    name = project.named_or_only(arguments.environment)
    with ledger_of(project) as ledger:
        with display():
            plan = make_plan(project, name, arguments.intent, ledger, terms)
        return deliver(plan, terms, ledger, arguments)


def _run_between_revisions(arguments: Namespace) -> int:
    for flag in ("id", "window", "executor", "requires", "key"):
        if getattr(arguments, flag, None):
            raise usage_error(f"--{flag} does not go with --from, whose plan is never run", "Leave it out.")
    project = Project.load(arguments.project)
    name = project.named_or_only(arguments.environment)
    with display():
        preview = preview_plan(project, name, arguments.start, arguments.end, arguments.intent)
    if arguments.output is not None:
        write_preview(arguments.output, preview)
    console.warn(preview.warnings)
    if arguments.format == "json":
        console.write_json(preview.to_json())
    else:
        console.write((render_plan_comment if arguments.format == "markdown" else render_plan_preview)(preview))
    return Verdict.UNKNOWN.exit_code if preview.unknown else 0


def terms_from(arguments: Namespace) -> Terms:
    window = None if arguments.window is None else Window.from_text(arguments.window)
    return Terms(arguments.id, window, arguments.executor, arguments.requires, optional_key_from(arguments))


def deliver(plan: Plan, terms: Terms, ledger: Ledger, arguments: Namespace) -> int:
    try:
        save_plan(ledger, plan, arguments.output, terms.key)
    except LedgerError as error:
        console.note(f"The plan was not recorded, so it cannot be approved: {error}")
        return NOT_PERSISTED
    console.warn(plan.warnings)
    if arguments.format == "json":
        console.write_json(plan.to_json())
    else:
        console.write("\n".join(plan_lines(plan)) + "\n")
    return 1 if plan.unmet else 0
