"""`verifier policy suggest`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import fields

from verifier.authoring.new_policy import PolicyWish, run_to_excuse, write_new_policy
from verifier.cli import console
from verifier.cli.flags import add_file_flag, add_format_flag
from verifier.cli.progress import display
from verifier.cli.question import add_pick_flags, add_question_flags, options_from, picks_from
from verifier.fixes.choice import find_candidates
from verifier.model.verdict import Verdict
from verifier.output.policy import new_policy_to_json, render_new_policy
from verifier.run.options import duration_from, request_for, time_from


def configure(parser: ArgumentParser) -> None:
    add_question_flags(parser)
    add_pick_flags(parser)
    rule = parser.add_argument_group("what to write")
    rule.add_argument("--all", action="store_true", help="a baseline, which accepts every difference at its value")
    rule.add_argument("--expires", metavar="DATE", help="its last day, or a duration; a baseline's default is 90d")
    rule.add_argument("--any-value", action="store_true", help="accept any value in the finding's place")
    rule.add_argument("--reason", default="", metavar="TEXT", help="why it is acceptable; else fill it in the file")
    rule.add_argument("--name", metavar="NAME", help="of the policy; the default comes from the finding")
    add_file_flag(rule, "the default is NAME.yaml in the first policy folder")
    add_format_flag(parser)
    parser.epilog = "exit codes: 0 written, 2 refused, 70 internal error"


def run(arguments: Namespace) -> int:
    wish = PolicyWish(**{field.name: getattr(arguments, field.name) for field in fields(PolicyWish)})
    request, at = request_for(options_from(arguments)), time_from(arguments.at)
    wait = duration_from(arguments.wait, "--wait")
    with display() as shown:
        candidates = find_candidates(run_to_excuse(request, shown.progress), at, wait, shown.waiting)
    if candidates.report.verdict is Verdict.REFUSED:
        return console.show(candidates.report, arguments.format)
    console.warn(candidates.report.warnings)
    written = write_new_policy(candidates, picks_from(arguments), wish)
    if arguments.format == "json":
        console.write_json(new_policy_to_json(written))
    else:
        console.write(render_new_policy(written))
    return 0
