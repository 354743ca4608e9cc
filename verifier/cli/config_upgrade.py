"""`verifier config upgrade`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import fields

from verifier.cli import console
from verifier.cli.question import add_policy_set_flags, options_from
from verifier.config.upgrade_workflow import UpgradeOptions, run_upgrade
from verifier.output.config import render_upgrade


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "exit codes: 0 nothing is open, 1 a conflict is open, 2 refused, 3 unknown, 70 internal error"
    parser.add_argument(
        "--old", required=True, metavar="DIR", help="the version in use; a folder's name is its version"
    )
    parser.add_argument("--new", required=True, metavar="DIR", help="the version to move to")
    parser.add_argument("--overlay", required=True, metavar="DIR", help="the customer's patches and own objects")
    parser.add_argument("--decisions", metavar="FILE", help="the recorded decisions")
    parser.add_argument("--decide", action="append", default=[], metavar="ID=SIDE", help="take standard or overlay")
    parser.add_argument("--reason", default="", metavar="TEXT", help="for --decide")
    parser.add_argument("--binding", metavar="FILE", help="the binding, which locks the versions in its lineage")
    parser.add_argument("--bind", action="store_true", help="write the binding, if nothing is open or unknown")
    parser.add_argument("--secret-key-file", metavar="FILE", help="binds secret and masked values by an HMAC")
    add_policy_set_flags(parser)


def run(arguments: Namespace) -> int:
    asked = UpgradeOptions(**{field.name: getattr(arguments, field.name) for field in fields(UpgradeOptions)})
    result, exit_code = run_upgrade(asked, options_from(arguments))
    console.warn(result["warnings"])
    console.write_result(result, arguments.format, render_upgrade)
    return exit_code
