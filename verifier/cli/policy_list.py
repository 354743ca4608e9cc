"""`verifier policy list`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from verifier.cli import console
from verifier.cli.question import add_policy_set_flags, question_arguments
from verifier.output.text import plain

if TYPE_CHECKING:
    from verifier.policy.library import Library
    from verifier.policy.lock import Lock


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "environment", metavar="ENVIRONMENT", nargs="?", help="from verifier.yaml; without one, what holds for all"
    )
    add_policy_set_flags(parser)
    parser.add_argument("--all", action="store_true", help="also those that are not in force, and the installed packs")


def run(arguments: Namespace) -> int:
    from verifier.authoring.inventory import IN_FORCE, inventory
    from verifier.output.json_report import dump_json
    from verifier.system.plugins import policy_packs

    everything = inventory(*library_and_lock(arguments))
    entries = [each for each in everything if arguments.all or each["state"] == IN_FORCE]
    packs = sorted(policy_packs())
    if arguments.format == "json":
        console.write(dump_json({"format": "verifier.policies/v1", "policies": entries, "installedPacks": packs}))
        return 0
    rows = [("POLICY", "KIND", "STATE", "FROM"), *map(_row, entries)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    if hidden := len(everything) - len(entries):
        lines += ["", f"Not in force: {hidden:,}. --all lists them."]
    if arguments.all and packs:
        lines += ["", f"Installed packs, used only where they are named: {', '.join(packs)}"]
    console.write("".join(plain(line) + "\n" for line in lines))
    return 0


def library_and_lock(arguments: Namespace) -> tuple[Library, Lock | None]:
    """A faulty choice is only a warning here, since the list is how one corrects it."""
    from verifier.run.options import Options, policy_request
    from verifier.run.run import Run

    run = Run(policy_request(Options(**question_arguments(arguments))))
    library = run.read_library(strict=False)
    console.warn(map(str, library.faulty_choices))
    return library, run.lock


def _row(entry: dict[str, Any]) -> tuple[str, str, str, str]:
    notes = [entry["state"], entry["lock"], entry["paramsSet"] and "params set"]
    notes += [f"#{rule} off" for rule in entry["disabledRules"]]
    origin = f"{entry['file']}:{entry['line']}" if entry["origin"] == "own" else entry["origin"]
    return f"{entry['name']}@{entry['version']}", entry["kind"], ", ".join(filter(None, notes)), origin
