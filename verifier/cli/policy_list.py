"""`verifier policy list`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.authoring.inventory import IN_FORCE, inventory
from verifier.cli import console
from verifier.cli.flags import NO_VERDICT
from verifier.cli.question import add_policy_set_flags, options_from
from verifier.output.policy import POLICIES_FORMAT, render_inventory
from verifier.policy.library import Library
from verifier.policy.lock import Lock
from verifier.run.context import RunContext
from verifier.run.options import policy_request
from verifier.system.plugins import policy_packs


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "environment", metavar="ENVIRONMENT", nargs="?", help="from verifier.yaml; without one, what holds for all"
    )
    add_policy_set_flags(parser)
    parser.add_argument("--all", action="store_true", help="also those that are not in force, and the installed packs")
    parser.epilog = NO_VERDICT


def run(arguments: Namespace) -> int:
    everything = inventory(*library_and_lock(arguments))
    entries = [each for each in everything if arguments.all or each["state"] == IN_FORCE]
    packs = sorted(policy_packs())
    if arguments.format == "json":
        console.write_json({"format": POLICIES_FORMAT, "policies": entries, "installedPacks": packs})
    else:
        console.write(render_inventory(entries, len(everything) - len(entries), packs if arguments.all else ()))
    return 0


def library_and_lock(arguments: Namespace) -> tuple[Library, Lock | None]:
    """A wrong `enable` or `disable` is only a warning here, because the list shows how to correct it."""
    context = RunContext(policy_request(options_from(arguments)))
    library = context.read_library(strict=False)
    console.warn(map(str, library.faulty_choices))
    return library, context.lock
