"""`verifier drift decide`."""

from __future__ import annotations

import json
import os
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from verifier.cli import console
from verifier.cli.delivery import NOT_PERSISTED
from verifier.cli.drift_list import project_with_ledger
from verifier.cli.flags import add_format_flag, add_project_flag

if TYPE_CHECKING:
    from verifier.ledger.store import Ledger
    from verifier.project.file import Project

_PLANNED = ("reconcile", "rollback")
_FLAGS = {"expires": ("deviate",), "transfer_to": ("accept",), "output": _PLANNED}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("fingerprint", metavar="FINGERPRINT", help="from `verifier drift list`")
    parser.add_argument("decision", choices=("reconcile", "accept", "deviate", "rollback", "evidence"))
    parser.add_argument("--reason", required=True, metavar="TEXT", help="why; it is recorded")
    parser.add_argument("--environment", metavar="NAME", help="needed if several have this finding")
    add_project_flag(parser)
    parser.add_argument("--owner", metavar="NAME", help="who sees to it; the default is the environment's owner")
    parser.add_argument("--expires", metavar="DATE", help="deviate: its last day, or a duration such as 14d")
    parser.add_argument("--transfer-to", metavar="MANAGER", help="accept: hand the field to this manager")
    parser.add_argument("--output", "-o", metavar="FILE", help="reconcile and rollback: where to write the plan")
    add_format_flag(parser)


def run(arguments: Namespace) -> int:
    from verifier.ledger.decisions import finding_to_decide, record_decision
    from verifier.ledger.store import LedgerError, open_ledger
    from verifier.output.json_report import dump_json

    _check_usage(arguments)
    project, location = project_with_ledger(arguments)
    try:
        with open_ledger(location, project.folder) as ledger:
            finding = finding_to_decide(ledger, project, arguments.fingerprint, arguments.environment)
            terms = _terms(arguments, finding, project, ledger)
            record = record_decision(ledger, finding, arguments.decision, arguments.reason, **terms)
    except LedgerError as error:
        console.note(f"error: the decision was not recorded: {error}")
        if arguments.format == "json":
            console.write(dump_json({"format": "verifier.drift-decision/v1", "record": None, "error": str(error)}))
        return NOT_PERSISTED
    data = {"record": record.seq, "environment": record.environment, "fingerprint": record.subject, **record.body}
    if arguments.format == "json":
        console.write(dump_json({"format": "verifier.drift-decision/v1", **data}))
    else:
        console.write(_text(data))
    return 0


def _check_usage(arguments: Namespace) -> None:
    from verifier.run.options import usage_error

    if not arguments.reason.strip():
        raise usage_error("the reason is empty", "Say why with --reason.")
    if arguments.output and os.path.lexists(arguments.output):
        raise usage_error(f"{arguments.output} exists", "Name a new file for the plan.")
    for flag, decisions in _FLAGS.items():
        if getattr(arguments, flag) is not None and arguments.decision not in decisions:
            raise usage_error(f"--{flag.replace('_', '-')} is only for {' and '.join(decisions)}", "Leave it out.")


def _terms(arguments: Namespace, finding: dict[str, Any], project: Project, ledger: Ledger) -> dict[str, Any]:
    from verifier.ledger.decisions import check_deviation, expiry_from, patch_for

    terms: dict[str, Any] = {"owner": arguments.owner or finding["owner"]}
    if arguments.decision == "deviate":
        check_deviation(finding)
        terms["expires"] = expiry_from(arguments.expires)
    elif arguments.decision == "accept":
        terms["patch"] = patch_for(finding, arguments.reason, arguments.transfer_to)
    elif arguments.decision in _PLANNED:
        terms |= _plan(arguments, finding, project, ledger)
    return terms


def _plan(arguments: Namespace, finding: dict[str, Any], project: Project, ledger: Ledger) -> dict[str, str]:
    from verifier.change.plan import write_plan
    from verifier.change.planner import make_plan, record_plan
    from verifier.change.rollback import plan_rollback

    if arguments.decision == "rollback":
        plan = plan_rollback(project, finding["environment"], ledger)
    else:
        plan = make_plan(project, finding["environment"], f"reconcile {finding['name']}: {arguments.reason}", ledger)
    file = arguments.output or f"{plan.id}.json"
    write_plan(file, plan)
    record_plan(ledger, plan)
    console.warn(plan.warnings)
    return {"plan": plan.id, "planFile": file}


def _text(data: dict[str, Any]) -> str:
    from verifier.output.text import plain
    from verifier.project.insertion import as_yaml

    lines = [f"Record {data['record']}: {data['decision']} {data['fingerprint']} in {data['environment']}."]
    if data["decision"] == "deviate":
        finding = data["finding"]
        what = f"{finding['path']} = {json.dumps(finding['observed'])}" if finding["path"] else finding["code"]
        lines.append(f"Excused through {data['expires']}: {what}")
    elif data["decision"] == "accept":
        patch = dict(data["patch"])
        policy = patch.pop("policy", None)
        lines += ["Change the declaration like this, and verify again:", "", *as_yaml(patch).splitlines()]
        lines += ["", "Add this to your policies:", "", *as_yaml(policy).splitlines()] if policy else []
    elif data["decision"] in _PLANNED:
        lines.append(f"The plan {data['plan']} is in {data['planFile']}. Next: `verifier change approve`.")
    else:
        lines.append(f"It stays open. Observe again with `verifier verify {data['environment']}`.")
    return "".join(plain(line) + "\n" for line in lines)
