"""`verifier eval`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections import deque
from dataclasses import replace

from verifier.authoring.inquiry import Inquiry
from verifier.authoring.query import Query
from verifier.authoring.trace import TracedPart, answer
from verifier.cli import console
from verifier.cli.flags import add_format_flag
from verifier.cli.progress import display
from verifier.cli.question import add_question_flags, options_from
from verifier.engine.evaluation import Case
from verifier.ledger.recorder import verified
from verifier.model.errors import InputError
from verifier.model.verdict import Verdict
from verifier.output.json_report import json_line
from verifier.output.trace import render_trace, trace_to_json

refuse = console.refuse_aside


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("expression", metavar="EXPRESSION", help="in CEL, as in a Predicate")
    add_question_flags(parser)
    parser.add_argument("--resource", required=True, metavar="RESOURCE", help="name, Kind/name or Kind/namespace/name")
    parser.add_argument("--in-policy", metavar="NAME", help="read the params and variables of this policy")
    parser.add_argument("--trace", action="store_true", help="show the value of each part of the expression")
    add_format_flag(parser)
    parser.epilog = "exit codes: 0 a value (even false), 2 refused, 3 it failed or lacks evidence, 70 internal error"


def run(arguments: Namespace) -> int:
    try:
        return _evaluate(arguments)
    except InputError as error:
        return refuse(error, arguments.format)


def _evaluate(arguments: Namespace) -> int:
    query, last = Query(arguments.expression, arguments.in_policy), deque[Case](maxlen=1)
    with display() as shown:
        report = verified(
            options_from(arguments),
            at=arguments.at,
            wait=arguments.wait,
            record=False,
            more_kinds=query.kinds_for(arguments.resource),
            progress=shown.progress,
            waiting=shown.waiting,
            keep=last.append,
        )
    console.warn(report.warnings)
    if not last:
        return console.show_aside(report)
    inquiry = Inquiry(last[0], report)
    if inquiry.rejections:
        return console.show_aside(replace(report, findings=inquiry.rejections, resources=[], excused=[]))
    viewpoints = inquiry.viewpoints(query, inquiry.find(arguments.resource))
    return _print([answer(each, query.source, traced=arguments.trace) for each in viewpoints], arguments)


def _print(steps: list[TracedPart], arguments: Namespace) -> int:
    """There is a step for each observed copy of the resource."""
    errors = [f"the expression failed: {step.error}" for step in steps if step.error is not None]
    if not errors and len({json_line(step.value) for step in steps}) > 1:
        errors = [f"the {len(steps)} observed copies give different values; --trace shows each"]
    if arguments.trace:
        as_json = arguments.format == "json"
        console.write("".join(json_line(trace_to_json(each)) if as_json else render_trace(each) for each in steps))
    elif not errors:
        console.write(json_line(steps[0].value))
    if errors:
        console.note(*dict.fromkeys(errors))
    return Verdict.UNKNOWN.exit_code if errors else 0
