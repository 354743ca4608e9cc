"""`verifier policy show`."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from typing import Any

from verifier.cli import console
from verifier.cli.policy_list import library_and_lock
from verifier.cli.question import add_policy_set_flags
from verifier.output.text import plain


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME[@VERSION][#RULE]", help="a policy or a rule, as reports cite it")
    parser.add_argument(
        "environment", metavar="ENVIRONMENT", nargs="?", help="from verifier.yaml; without one, what holds for all"
    )
    add_policy_set_flags(parser)


def run(arguments: Namespace) -> int:
    from verifier.authoring.inventory import definitions
    from verifier.output.json_report import dump_json

    entries = definitions(*library_and_lock(arguments), arguments.name)
    if arguments.format == "json":
        console.write(dump_json({"format": "verifier.policies/v1", "policies": entries}))
    else:
        console.write("---\n".join(map(_text, entries)))
    return 0


def _text(entry: dict[str, Any]) -> str:
    from verifier.project.insertion import as_yaml

    notes = [
        f"{entry['name']}@{entry['version']}: {', '.join(filter(None, (entry['state'], entry['lock'])))}",
        f"from {entry['file']}:{entry['line']} ({entry['origin']})",
        f"digest {entry['digest']}",
        *(f"params.{name} is set to {json.dumps(entry['params'][name])}" for name in entry["paramsSet"]),
        *(f"#{rule} is disabled" for rule in entry["disabledRules"]),
    ]
    lines = [f"# {note}" for note in notes] + as_yaml(entry["definition"]).splitlines()
    return "".join(plain(line) + "\n" for line in lines)
