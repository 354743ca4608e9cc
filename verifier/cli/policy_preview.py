"""`verifier policy preview`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from datetime import UTC, datetime

from verifier.authoring.preview import EFFECTS, FORMAT, preview
from verifier.authoring.preview_requests import preview_requests
from verifier.cli import console
from verifier.cli.flags import add_domain_flag, add_format_flag, add_project_flag
from verifier.cli.progress import display
from verifier.cli.question import add_policy_flags, options_from
from verifier.model.times import format_time
from verifier.output.json_report import dump_json
from verifier.output.preview import preview_markdown, preview_text
from verifier.run.options import time_from


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("environments", nargs="*", metavar="ENVIRONMENT", help="the default is all with saved evidence")
    before = parser.add_mutually_exclusive_group()
    before.add_argument("--base", metavar="REVISION", help="compare with the policies at this git revision")
    before.add_argument("--before", action="append", metavar="PATH", help="compare with these policies; repeats")
    sides = parser.add_argument_group("what to compare")
    add_project_flag(sides)
    add_domain_flag(sides)
    sides.add_argument("--desired", action="append", metavar="PATH", help="a file or a folder; repeats")
    sides.add_argument("--observed", action="append", metavar="PATH", help="a snapshot, or dumps; repeats")
    sides.add_argument("--complete", action="store_true", help="vouch that what the dump lacks does not exist")
    sides.add_argument("--namespace", "-n", metavar="NAME", help="for objects that name none; it is no filter")
    sides.add_argument("--selector", "-l", metavar="LABELS", help="undeclared objects that match it are orphans")
    sides.add_argument("--secret-key-file", metavar="FILE", help="the key for the digests of secrets")
    add_policy_flags(parser)
    parser.add_argument("--fail-on", choices=("green", "laxer", "any"), help="exit with 1 if there is such a flip")
    add_format_flag(parser, "markdown")


def run(arguments: Namespace) -> int:
    at = time_from(arguments.at) or datetime.now(UTC).replace(microsecond=0)
    options, names = options_from(arguments), arguments.environments
    questions, skipped = preview_requests(options, names, base=arguments.base, before=arguments.before)
    with display():
        found = preview(questions, at)
    render = {"text": preview_text, "json": dump_json, "markdown": preview_markdown}[arguments.format]
    console.write(render({"format": FORMAT, "evaluatedAt": format_time(at), **found, "skipped": skipped}))
    failing = {None: (), "green": EFFECTS[:1], "laxer": EFFECTS[:2], "any": EFFECTS}[arguments.fail_on]
    return int(any(flip["effect"] in failing for flip in found["flips"]))
