"""`verifier gate`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.api import gate
from verifier.cli import console
from verifier.cli.flags import add_cel_flag, add_format_flag, add_project_flag, add_time_flag
from verifier.gates.decision import Decision
from verifier.gates.inputs import refusal
from verifier.model.errors import InputError
from verifier.output.decision import render_decision
from verifier.output.json_report import dump_json


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "exit codes: 0 allow, 1 deny, 2 refuse (also bad usage), 4 wait, 70 internal error"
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


def run(arguments: Namespace) -> int:
    return _show(gate(**{key: value for key, value in vars(arguments).items() if key != "format"}), arguments.format)


def refuse(error: InputError, format: str) -> int:
    return _show(refusal(error), format)


def _show(decision: Decision, format: str) -> int:
    as_json = format == "json"
    console.write(dump_json(decision.to_json()) if as_json else render_decision(decision, colour=console.colour()))
    return decision.exit_code
