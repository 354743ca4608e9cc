"""`verifier change approve`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime

from verifier.change.approval import Approval, approval_for, record_approval
from verifier.change.plan import Plan, read_plan
from verifier.change.quorum import Quorum
from verifier.change.timeline import records_of
from verifier.cli import console
from verifier.cli.change_steps import ledger_of
from verifier.cli.flags import add_format_flag, add_project_flag
from verifier.cli.key_flag import add_key_flag, key_from
from verifier.ledger.store import LedgerError
from verifier.model.errors import usage_error
from verifier.model.verdict import NOT_PERSISTED
from verifier.output.change import render_approval
from verifier.output.plan import plan_lines
from verifier.project.file import Project
from verifier.run.options import duration_from


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "exit codes: 0 approved, 2 refused or declined, 5 not recorded, 70 internal error"
    parser.add_argument("plan", metavar="PLAN", help="the file that `change plan` or `change rollback` wrote")
    add_key_flag(parser, "the approver's", required=True)
    parser.add_argument("--role", required=True, help="one that the trust file gives the key in this environment")
    parser.add_argument("--expires", required=True, metavar="DURATION", help="how long it holds, such as 2h")
    parser.add_argument("--yes", action="store_true", help="do not ask; needed without a terminal")
    add_project_flag(parser)
    add_format_flag(parser)


def run(arguments: Namespace) -> int:
    project, plan = Project.load(arguments.project), read_plan(arguments.plan)
    if not (lasts := duration_from(arguments.expires, "--expires")) or lasts.days > 366:
        raise usage_error("--expires must be more than nothing, and at most a year", "Pass one such as 2h.")
    quorum = Quorum.of(plan, project)
    key = key_from(arguments)
    with ledger_of(project) as ledger:
        approval, envelope = approval_for(plan, ledger, key, arguments.role, quorum.trust, lasts)
        missing = quorum.missing_with(approval, records_of(ledger, plan.id), datetime.now(UTC))
        console.note(*plan_lines(plan))
        console.warn(plan.warnings)
        if not arguments.yes:
            _confirm(plan, approval)
        try:
            recorded = record_approval(plan, ledger, approval, envelope)
        except LedgerError as error:
            console.note(f"The approval was not recorded, so it does not count: {error}")
            return NOT_PERSISTED
    console.write_result(recorded | {"missing": missing}, arguments.format, render_approval)
    return 0


def _confirm(plan: Plan, approval: Approval) -> None:
    if not console.is_interactive():
        raise usage_error("there is no terminal to ask on", "Pass --yes to approve this plan.")
    console.note(f"Approve as {approval.identity} ({approval.role}) until {approval.expires}? Type yes:")
    if sys.stdin.readline().strip().lower() != "yes":
        raise usage_error(f"{plan.id} was not approved", "Nothing was recorded.")
