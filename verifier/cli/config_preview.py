"""`verifier config preview`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.cli import console
from verifier.cli.flags import add_format_flag
from verifier.cli.question import add_policy_flags, options_from
from verifier.config.partial_update import preview
from verifier.model.verdict import Verdict
from verifier.output.config import render_update


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--stored", required=True, metavar="FILE", help="the object as the platform holds it")
    parser.add_argument("--update", required=True, metavar="FILE", help="the fields that would be sent")
    parser.add_argument("--project", metavar="FILE", help="also use this project's policies")
    add_format_flag(parser)
    add_policy_flags(parser, timed=False)


def run(arguments: Namespace) -> int:
    result = preview(arguments.stored, arguments.update, options_from(arguments))
    console.warn(result["warnings"])
    console.write_result(result, arguments.format, render_update)
    return Verdict(result["verdict"]).exit_code
