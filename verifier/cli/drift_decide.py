"""`verifier drift decide`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import fields

from verifier.change.drift_decision import FORMAT, DriftDecision, decide_on_finding, reversal_for
from verifier.cli import console
from verifier.cli.flags import add_file_flag, add_format_flag, add_project_flag
from verifier.cli.key_flag import add_key_flag, optional_key_from
from verifier.cli.progress import display
from verifier.ledger.store import LedgerError, project_ledger
from verifier.model.verdict import NOT_PERSISTED
from verifier.output.adoption import render_diff
from verifier.output.drift import render_drift_decision
from verifier.output.fix import render_script
from verifier.project.file import Project


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("fingerprint", metavar="FINGERPRINT", help="from `verifier drift list`")
    parser.add_argument("decision", choices=("reconcile", "accept", "deviate", "rollback", "evidence"))
    parser.add_argument("--reason", required=True, metavar="TEXT", help="why; it is recorded")
    parser.add_argument("--environment", metavar="NAME", help="needed if several have this finding")
    add_project_flag(parser)
    parser.add_argument("--owner", metavar="NAME", help="who sees to it; the default is the environment's owner")
    parser.add_argument("--expires", metavar="DATE", help="deviate: its last day, or a duration such as 14d")
    parser.add_argument("--transfer-to", metavar="MANAGER", help="accept: hand the field to this manager")
    add_file_flag(parser, "reconcile and rollback: where to write the plan")
    add_key_flag(parser, "signs a deviation or a plan")
    add_format_flag(parser)
    parser.epilog = "exit codes: 0 recorded, 2 refused, 5 not recorded, 70 internal error"


def run(arguments: Namespace) -> int:
    given = {field.name: getattr(arguments, field.name) for field in fields(DriftDecision)}
    given["key"] = optional_key_from(arguments)
    asked = DriftDecision(**given)
    project = Project.load(arguments.project)
    warnings: list[str] = []
    try:
        with project_ledger(project) as ledger, display():
            decided = decide_on_finding(asked, project, ledger, warnings.extend, render_diff)
    except LedgerError as error:
        console.note(f"error: the decision was not recorded: {error}")
        if arguments.format == "json":
            console.write_json({"format": FORMAT, "record": None, "error": str(error)})
        return NOT_PERSISTED
    console.warn(warnings)
    with display():
        undoing = reversal_for(decided, project)
    if undoing:
        decided["script"] = render_script(*undoing)
    console.write_result(decided, arguments.format, render_drift_decision)
    return 0
