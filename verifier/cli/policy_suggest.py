"""`verifier policy suggest`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.authoring.new_policy import check_policy_name, write_new_policy
from verifier.cli import console
from verifier.cli.flags import add_format_flag
from verifier.cli.progress import display
from verifier.cli.question import add_pick_flags, add_question_flags, options_from, picks_from
from verifier.fixes.choice import find_candidates
from verifier.model.verdict import Verdict
from verifier.output.policy import new_policy_to_json, render_new_policy
from verifier.run.options import request_for, time_from


def configure(parser: ArgumentParser) -> None:
    add_question_flags(parser)
    add_pick_flags(parser)
    rule = parser.add_argument_group("what to write")
    rule.add_argument("--reason", default="", metavar="TEXT", help="why it is acceptable; else fill it in the file")
    rule.add_argument("--name", metavar="NAME", help="of the policy; the default comes from the finding")
    rule.add_argument("--output", "-o", metavar="FILE", help="the default is NAME.yaml in the first policy folder")
    add_format_flag(parser)
    parser.epilog = "exit codes: 0 written, 2 refused"


def run(arguments: Namespace) -> int:
    check_policy_name(arguments.name)
    request, at = request_for(options_from(arguments)), time_from(arguments.at)
    with display() as shown:
        candidates = find_candidates(request, at, shown.progress)
    if candidates.report.verdict is Verdict.REFUSED:
        return console.show(candidates.report, arguments.format)
    console.warn(candidates.report.warnings)
    picks = picks_from(arguments)
    written = write_new_policy(candidates, picks, name=arguments.name, reason=arguments.reason, output=arguments.output)
    if arguments.format == "json":
        console.write_json(new_policy_to_json(written))
    else:
        console.write(render_new_policy(written))
    return 0
