"""`verifier config compare`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.cli import console
from verifier.cli.progress import display
from verifier.cli.question import add_policy_set_flags, options_from
from verifier.config.comparison import compare
from verifier.model.verdict import Verdict
from verifier.output.config import render_comparison


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="the reference: ENVIRONMENT, ENVIRONMENT@REVISION or a path")
    parser.add_argument("b", metavar="B", help="what to compare with it, in the same forms")
    add_policy_set_flags(parser)


def run(arguments: Namespace) -> int:
    with display():
        result = compare(arguments.a, arguments.b, options_from(arguments))
    console.warn(result["warnings"])
    console.write_result(result, arguments.format, render_comparison)
    return Verdict(result["verdict"]).exit_code
