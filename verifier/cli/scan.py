"""`verifier scan`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.cli import console, delivery
from verifier.cli.progress import display
from verifier.cli.question import add_policy_flags, options_from
from verifier.cli.verify import leave_to_collector
from verifier.model.verdict import Verdict
from verifier.run.entry import report_for
from verifier.run.scan import scan_request


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--context", metavar="NAME", help="the context to read; the active one is never used")
    parser.add_argument("--kubeconfig", metavar="FILE", help="the default is $KUBECONFIG or ~/.kube/config")
    parser.add_argument("--namespace", "-n", metavar="NAME", help="scan only this namespace, and its Helm releases")
    parser.add_argument("--verbose", "-v", action="store_true", help="list every finding, however long the text gets")
    add_policy_flags(parser, timed=False)
    delivery.add_output_flags(parser)


def run(arguments: Namespace) -> int:
    files = delivery.destinations(arguments, [arguments.kubeconfig, *(arguments.policies or [])])
    with display() as shown:
        report = report_for(scan_request(options_from(arguments)), progress=shown.progress, keep=leave_to_collector)
    text = None
    if arguments.format == "text" and report.verdict is not Verdict.REFUSED:
        from verifier.output.scan import render_scan

        text = render_scan(
            report, arguments.context, arguments.kubeconfig, colour=console.colour(), full=arguments.verbose
        )
    return delivery.deliver(report, arguments.format, files, text=text)
