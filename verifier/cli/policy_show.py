"""`verifier policy show`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.authoring.inventory import definitions
from verifier.cli import console
from verifier.cli.flags import NO_VERDICT
from verifier.cli.policy_list import library_and_lock
from verifier.cli.question import add_policy_set_flags
from verifier.output.policy import POLICIES_FORMAT, render_definitions


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME[@VERSION][#RULE]", help="a policy or a rule, as reports cite it")
    parser.add_argument(
        "environment", metavar="ENVIRONMENT", nargs="?", help="from verifier.yaml; without one, what holds for all"
    )
    add_policy_set_flags(parser)
    parser.epilog = NO_VERDICT


def run(arguments: Namespace) -> int:
    entries = definitions(*library_and_lock(arguments), arguments.name)
    console.write_result({"format": POLICIES_FORMAT, "policies": entries}, arguments.format, render_definitions)
    return 0
