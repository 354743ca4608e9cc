"""`verifier config preview`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.cli.config_compare import show
from verifier.cli.flags import add_format_flag
from verifier.cli.question import add_policy_flags, question_arguments

_EFFECTS = {
    "none": "Nothing changes.",
    "in-place": "Containers are changed in place.",
    "restart": "Containers are restarted.",
    "replace": "Containers are replaced.",
    "unknown": "No policy says whether containers are replaced; give the field a `cost`.",
}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--stored", required=True, metavar="FILE", help="the object as the platform holds it")
    parser.add_argument("--update", required=True, metavar="FILE", help="the fields that would be sent")
    parser.add_argument("--project", metavar="FILE", help="also use this project's policies")
    add_format_flag(parser)
    add_policy_flags(parser, timed=False)


def run(arguments: Namespace) -> int:
    from verifier.config.partial_update import preview
    from verifier.run.options import Options

    result = preview(arguments.stored, arguments.update, Options(**question_arguments(arguments)))
    lines = [f"disappears: {row['path']}  ({row['file']}:{row['line']})" for row in result["disappears"]]
    lines += [f"{row['change']}: {row['path']}  ({row['cost']})" for row in result["changes"]]
    return show(result, [*lines, _EFFECTS[result["effect"]]], arguments.format)
