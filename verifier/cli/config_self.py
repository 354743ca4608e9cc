"""`verifier config self`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.cli import console
from verifier.cli.question import add_policy_set_flags, options_from
from verifier.config.installation import examine
from verifier.output.config import installation_to_json, render_installation


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "environment", metavar="ENVIRONMENT", nargs="?", help="from verifier.yaml; without one, the policies of each"
    )
    add_policy_set_flags(parser)


def run(arguments: Namespace) -> int:
    facts, report = examine(options_from(arguments))
    if arguments.format == "json":
        console.write_json(installation_to_json(facts, report))
        return report.verdict.exit_code
    console.write(render_installation(facts))
    return console.show(report, "text")
