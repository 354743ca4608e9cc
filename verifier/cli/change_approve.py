"""`verifier change approve`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime

from verifier.cli import console
from verifier.cli import plan_flags as planning


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "exit codes: 0 approved, 2 refused or declined, 5 not recorded, 70 internal error"
    parser.add_argument("plan", metavar="PLAN", help="the file that `change plan` or `change rollback` wrote")
    parser.add_argument("--key", required=True, metavar="FILE", help="a private key that the trust file lists")
    parser.add_argument("--role", required=True, help="one that the trust file gives the key in this environment")
    parser.add_argument("--expires", required=True, metavar="DURATION", help="how long it holds, such as 2h")
    parser.add_argument("--yes", action="store_true", help="do not ask; needed without a terminal")
    planning.add_common_flags(parser)


def run(arguments: Namespace) -> int:
    from verifier.change import states
    from verifier.change.approval import no_trust_file, sign_approval
    from verifier.change.plan import PLAN_AGAIN, read_plan
    from verifier.change.versions import recorded_plan
    from verifier.cli.attest import ask_passphrase
    from verifier.ledger.store import LedgerError
    from verifier.output.json_report import dump_json
    from verifier.output.plan import plan_lines
    from verifier.output.text import plain
    from verifier.project.file import Project
    from verifier.run.options import duration_from, usage_error
    from verifier.signing.keys import load_key
    from verifier.signing.trust import load_trust

    project, plan = Project.load(arguments.project), read_plan(arguments.plan)
    if not (lasts := duration_from(arguments.expires, "--expires")) or lasts.days > 366:
        raise usage_error("--expires must be more than nothing, and at most a year", "Pass one such as 2h.")
    if project.trust is None:
        raise no_trust_file()
    on_terminal = bool(sys.stdin and sys.stdin.isatty())
    trust, key = load_trust(project.trust), load_key(arguments.key, ask_passphrase if on_terminal else None)
    with planning.ledger_of(project) as ledger:
        if (recorded := recorded_plan(ledger, plan.id)) is None or recorded.digest != plan.digest:
            raise usage_error(f"the ledger has no plan {plan.id} with this digest", PLAN_AGAIN)
        states.check(ledger, plan.id, plan.environment, states.APPROVED)
        approval, envelope = sign_approval(plan, key, arguments.role, trust, datetime.now(UTC), lasts)
        console.note(*plan_lines(plan))
        console.warn(plan.warnings)
        if not arguments.yes:
            if not on_terminal:
                raise usage_error("there is no terminal to ask on", "Pass --yes to approve this plan.")
            console.note(f"Approve as {approval.identity} ({approval.role}) until {approval.expires}? Type yes:")
            if sys.stdin.readline().strip().lower() != "yes":
                raise usage_error(f"{plan.id} was not approved", "Nothing was recorded.")
        body = {"digest": plan.digest, "identity": approval.identity, "role": approval.role}
        body["expires"] = approval.expires
        try:
            with ledger.writing() as tx:
                states.advance(tx, plan.id, plan.environment, states.APPROVED, {**body, "envelope": envelope})
        except LedgerError as error:
            console.note(f"The approval was not recorded, so it does not count: {error}")
            return planning.NOT_RECORDED
    if arguments.format == "json":
        console.write(dump_json({"format": "verifier.approval/v1", "plan": plan.id, **body, "envelope": envelope}))
    else:
        said = f"{plan.id} is approved by {approval.identity} as {approval.role}, until {approval.expires}."
        console.write(plain(said) + "\n")
    return 0
