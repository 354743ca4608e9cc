"""`verifier policy preview`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from verifier.cli import console
from verifier.cli.flags import add_format_flag, add_project_flag
from verifier.cli.question import add_policy_flags, question_arguments

if TYPE_CHECKING:
    from verifier.run.run import Request


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("environments", nargs="*", metavar="ENVIRONMENT", help="the default is all with saved evidence")
    before = parser.add_mutually_exclusive_group()
    before.add_argument("--base", metavar="REVISION", help="compare with the policies at this git revision")
    before.add_argument("--before", action="append", metavar="PATH", help="compare with these policies; repeats")
    sides = parser.add_argument_group("what to compare")
    add_project_flag(sides)
    sides.add_argument("--domain", metavar="NAME", help="the kind of target; the default is kubernetes")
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
    from verifier.authoring.preview import EFFECTS, FORMAT, preview
    from verifier.model.times import format_time
    from verifier.output.json_report import dump_json
    from verifier.output.preview import preview_markdown, preview_text
    from verifier.run.options import time_from

    at = time_from(arguments.at) or datetime.now(UTC).replace(microsecond=0)
    questions, skipped = _questions(arguments)
    found = preview(questions, at)
    render = {"text": preview_text, "json": dump_json, "markdown": preview_markdown}[arguments.format]
    console.write(render({"format": FORMAT, "evaluatedAt": format_time(at), **found, "skipped": skipped}))
    failing = {None: (), "green": EFFECTS[:1], "laxer": EFFECTS[:2], "any": EFFECTS}[arguments.fail_on]
    return int(any(flip["effect"] in failing for flip in found["flips"]))


def _questions(arguments: Namespace) -> tuple[list[tuple[Request, Request]], list[str]]:
    """Each request before and after the change, and the environments that have no saved evidence."""
    from verifier.project.file import Project
    from verifier.run.options import Options, request_for, usage_error
    from verifier.system.revisions import Revision

    options, names, skipped = Options(**question_arguments(arguments)), arguments.environments, []
    if arguments.base is None and not any(
        (arguments.before, options.policies, options.enable, options.disable, options.packs)
    ):
        raise usage_error("no change is given", "Pass --base REVISION or --before PATH, or add a policy with a flag.")
    project = Project.load(options.project) if names or options.desired is None else None
    if project and options.observed and len(names or project.names) != 1:
        raise usage_error("--observed is the evidence of one environment", project.choices())
    if project and not names:
        names = [name for name in project.names if options.observed or project.environment(name).observed]
        skipped = [name for name in project.names if name not in names]
        if not names:
            raise usage_error("no environment has saved evidence", "Name one, and pass its snapshot as --observed.")
    folder = project.folder if project else Path()
    revision = None if arguments.base is None else Revision(arguments.base, folder)
    questions = []
    for name in dict.fromkeys(names or [None]):
        after = request_for(replace(options, environment=name))
        before = request_for(replace(options, environment=name, policies=None, packs=(), enable=(), disable=()))
        if revision:
            before = revision.request(before, project, arguments.policies or ())
        elif arguments.before:
            before = replace(before, policies=arguments.before)
        questions.append((before, after))
    return questions, skipped
