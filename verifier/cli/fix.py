"""`verifier fix`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.cli import console
from verifier.cli.progress import display
from verifier.cli.question import add_pick_flags, add_question_flags, options_from, picks_from
from verifier.fixes.choice import Choice, choose, find_candidates
from verifier.fixes.reversal import reversal_of
from verifier.model.verdict import Verdict
from verifier.output.fix import render_script
from verifier.run.options import request_for, time_from


def configure(parser: ArgumentParser) -> None:
    add_question_flags(parser)
    add_pick_flags(parser)
    how = parser.add_argument_group("how to fix").add_mutually_exclusive_group(required=True)
    how.add_argument("--revert", action="store_true", help="print a shell script that puts the target back")
    parser.epilog = "exit codes: 0 printed, 2 refused"


def run(arguments: Namespace) -> int:
    request, at = request_for(options_from(arguments)), time_from(arguments.at)
    with display() as shown:
        candidates = find_candidates(request, at, shown.progress)
    if candidates.report.verdict is Verdict.REFUSED:
        return console.show(candidates.report, "text")
    console.warn(candidates.report.warnings)
    return _revert(choose(candidates, picks_from(arguments)))


def _revert(choice: Choice) -> int:
    console.write(render_script(reversal_of(choice), choice.run.report))
    return 0
