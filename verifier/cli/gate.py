"""`verifier gate`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from typing import Any

from verifier.cli import console
from verifier.cli.attest import refuse_overwriting
from verifier.cli.flags import add_cel_flag, add_file_flag, add_format_flag, add_project_flag, add_time_flag
from verifier.cli.key_flag import add_key_flag, key_from
from verifier.gates.decision import Decision
from verifier.gates.inputs import GateOptions, ask_gate, refusal
from verifier.gates.signed_decision import record_decision, sign_decision
from verifier.model.errors import InputError, usage_error
from verifier.output.decision import render_decision
from verifier.output.json_report import dump_json, json_line
from verifier.system.files import write_atomically

EXIT_CODES = "exit codes: 0 allow, 1 deny, 2 refuse (also bad usage), 4 wait, 70 internal error"


def configure(parser: ArgumentParser) -> None:
    parser.epilog = EXIT_CODES
    parser.add_argument("report", metavar="FILE", help="a JSON report, an envelope or a bundle")
    add_format_flag(parser)
    about = parser.add_argument_group("what the report must be about")
    about.add_argument("--environment", metavar="NAME", help="with a project, this sets scope, pins, age and policies")
    add_project_flag(about)
    about.add_argument("--namespace", "-n", metavar="NAME", help="as it was given to verify")
    about.add_argument("--selector", "-l", metavar="LABELS", help="as it was given to verify")
    about.add_argument("--revision", metavar="COMMIT", help="of the desired state; at least 7 digits")
    about.add_argument("--desired-digest", metavar="DIGEST", help="the report's desired.digest")
    about.add_argument(
        "--image", action="append", dest="images", metavar="NAME@DIGEST", help="deny unless this is what runs; repeats"
    )
    about.add_argument("--stable-for", metavar="DURATION", help="wait until the ledger shows it converged that long")
    about.add_argument("--max-age", metavar="DURATION", help="counted from the observation; the default is 15m")
    how = parser.add_argument_group("how to decide")
    how.add_argument("--policy", action="append", dest="policies", metavar="PATH", help="Gate policies; repeats")
    how.add_argument("--lock", metavar="FILE", help="refuse any policy set but the locked one")
    how.add_argument("--trust", metavar="FILE", help="refuse what no key in this file signed")
    how.add_argument("--replay", action="store_true", help="recompute the verdicts from a bundle")
    add_cel_flag(how)
    add_time_flag(how)
    proof = parser.add_argument_group("proof of the decision")
    add_key_flag(proof, "signs the decision")
    add_file_flag(proof, "for the decision as JSON; with --key, its envelope")
    proof.add_argument("--record", action="store_true", help="append the signed decision to the project's ledger")


def run(arguments: Namespace) -> int:
    options = GateOptions(**{each.name: getattr(arguments, each.name) for each in fields(GateOptions)})
    try:
        if arguments.output is not None:
            refuse_overwriting(arguments.output, key=arguments.key, evidence=arguments.report)
    except InputError as error:
        return refuse(error, arguments.format)
    decision, envelope = ask_gate(arguments.report, options, arguments.at), None
    try:
        envelope = _signed(decision, options, arguments)
    except InputError as error:
        decision.reasons[:0], decision.decided_by = refusal(error).reasons, []
    # A refusal is written too, so that an earlier decision cannot pass for it.
    if arguments.output is not None:
        try:
            write_atomically(arguments.output, json_line(envelope or decision.to_json()))
        except InputError as error:
            decision.reasons[:0] = refusal(error).reasons
    return show(decision, arguments.format)


def _signed(decision: Decision, options: GateOptions, arguments: Namespace) -> dict[str, Any] | None:
    if arguments.key is None:
        if arguments.record:
            raise usage_error("only a signed decision is recorded", "Pass --key too.")
        return None
    if arguments.output is None and not arguments.record:
        raise usage_error("the signed decision would be kept nowhere", "Pass --output FILE or --record.")
    envelope = sign_decision(decision, key_from(arguments), options)
    if arguments.record:
        record_decision(decision, envelope, options)
    return envelope


def refuse(error: InputError, format: str) -> int:
    return show(refusal(error), format)


def show(decision: Decision, format: str) -> int:
    as_json = format == "json"
    console.write(dump_json(decision.to_json()) if as_json else render_decision(decision, colour=console.colour()))
    return decision.exit_code
