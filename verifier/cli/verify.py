"""`verifier verify`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections import deque

from verifier.cli import delivery
from verifier.cli.progress import display
from verifier.cli.question import add_question_flags, options_from
from verifier.engine.evaluation import Case
from verifier.ledger.recorder import verified
from verifier.model.report import Report
from verifier.model.verdict import NOT_PERSISTED
from verifier.output.text import is_terminal
from verifier.run.entry import Keep


def configure(parser: ArgumentParser) -> None:
    add_question_flags(parser)
    delivery.add_output_flags(parser)
    parser.add_argument("--bundle", metavar="FILE", help="also write the report with its inputs, for a replay")
    delivery.add_view_flags(parser)


def run(arguments: Namespace) -> int:
    files = delivery.destinations(arguments, _inputs(arguments), arguments.bundle)
    if arguments.bundle is None:
        report = _verify(arguments, keep=None if arguments.wait else leave_to_collector)
        return _deliver(report, arguments, files)
    last = deque[Case](maxlen=1)
    report = _verify(arguments, keep=last.append)
    bundled = delivery.bundle(arguments.bundle, last[0] if last else None, report)
    code = _deliver(report, arguments, files)
    return code if bundled else NOT_PERSISTED


def _deliver(report: Report, arguments: Namespace, files: list[delivery.Destination]) -> int:
    page = delivery.page_with_history(report, arguments, files)
    return delivery.deliver(report, arguments.format, files, page, view=delivery.view_from(arguments))


def _verify(arguments: Namespace, keep: Keep | None) -> Report:
    options = options_from(arguments)
    with display() as shown:
        report = verified(
            options, at=arguments.at, wait=arguments.wait, progress=shown.progress, waiting=shown.waiting, keep=keep
        )
    if report.environment and is_terminal(sys.stderr):
        from verifier.run.known_names import remember

        remember(arguments.project, report)
    return report


def leave_to_collector(case: Case) -> None:
    """Keeps the case in a reference cycle, so that the process exits without freeing it, which is slow."""
    cycle: list[object] = [case]
    cycle.append(cycle)


def _inputs(arguments: Namespace) -> list[str | None]:
    repeated = (arguments.desired or []) + (arguments.observed or []) + (arguments.policies or [])
    return [
        *repeated,
        arguments.plan,
        arguments.project,
        arguments.kubeconfig,
        arguments.lock,
        arguments.secret_key_file,
    ]
