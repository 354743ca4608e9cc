"""`verifier report`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.cli import delivery
from verifier.formats.report_reader import report_from_json
from verifier.gates.evidence import open_evidence


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a JSON report, an envelope or a bundle; no signature is checked")
    parser.add_argument("--project", metavar="FILE", help="add this project's ledger and package to an HTML page")
    delivery.add_output_flags(parser)
    delivery.add_view_flags(parser)


def run(arguments: Namespace) -> int:
    files = delivery.destinations(arguments, [arguments.file, arguments.project])
    report = report_from_json(open_evidence(arguments.file, None).data, arguments.file)
    page = delivery.page_with_history(report, arguments, files) if arguments.project else None
    return delivery.deliver(report, arguments.format, files, page, view=delivery.view_from(arguments))
