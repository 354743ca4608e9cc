"""`verifier fix`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from verifier.cli import console
from verifier.cli.progress import display
from verifier.cli.question import add_pick_flags, add_question_flags, options_from, picks_from
from verifier.fixes.adoption import adoption_of, write_adoption
from verifier.fixes.choice import Choice, choose, find_candidates, run_for
from verifier.fixes.reversal import reversal_of
from verifier.model.errors import InputError, usage_error
from verifier.model.verdict import Verdict
from verifier.output.adoption import adoption_notes, render_diff
from verifier.output.fix import render_script
from verifier.run.options import Options, duration_from, request_for, time_from
from verifier.run.run import Run

refuse = console.refuse_aside


def configure(parser: ArgumentParser) -> None:
    add_question_flags(parser)
    add_pick_flags(parser)
    how = parser.add_argument_group("how to fix").add_mutually_exclusive_group(required=True)
    how.add_argument("--revert", action="store_true", help="print a shell script that puts the target back")
    how.add_argument("--adopt", action="store_true", help="print a diff that makes the sources say what runs")
    parser.add_argument("--write", action="store_true", help="with --adopt: apply the diff")
    parser.epilog = "exit codes: 0 printed, 2 refused, 3 --revert found no drift, but lacks evidence, 70 internal error"


def run(arguments: Namespace) -> int:
    try:
        return _fix(arguments)
    except InputError as error:
        return refuse(error, "text")


def _fix(arguments: Namespace) -> int:
    if arguments.write and not arguments.adopt:
        raise usage_error("--write is only for --adopt", "Leave it out. A revert is a script that you run yourself.")
    options, at, wait = options_from(arguments), time_from(arguments.at), duration_from(arguments.wait, "--wait")
    # With evidence from a file, these two flags only say where a script is to run.
    from_file = arguments.revert and options.observed is not None
    request = request_for(replace(options, context=None, kubeconfig=None) if from_file else options)
    with display() as shown:
        reading = run_for(request, shown.progress)
        candidates = find_candidates(reading, at, wait, shown.waiting)
    if candidates.report.verdict is Verdict.REFUSED:
        return console.show_aside(candidates.report)
    console.warn(candidates.report.warnings)
    choice = choose(candidates, picks_from(arguments))
    return _adopt(reading, choice, writes=arguments.write) if arguments.adopt else _revert(choice, options)


def _adopt(reading: Run, choice: Choice, *, writes: bool) -> int:
    with display() as shown:
        adoption = adoption_of(reading, choice, shown.progress)
    if writes:
        write_adoption(adoption)
    console.write_exactly(render_diff(adoption))
    console.note(*adoption_notes(adoption, written=writes))
    return 0


def _revert(choice: Choice, options: Options) -> int:
    reversal, report = reversal_of(choice, options.target_settings), choice.run.report
    console.write(render_script(reversal, report))
    # Where evidence is missing, an empty script does not show that there is nothing to undo.
    return Verdict.UNKNOWN.exit_code if report.verdict is Verdict.UNKNOWN else 0
