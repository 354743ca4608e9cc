"""`verifier policy lock`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from verifier.cli import console
from verifier.cli.question import add_policy_set_flags, question_arguments

if TYPE_CHECKING:
    from verifier.run.run import Request


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="policies, with --lock; the default is the project's")
    add_policy_set_flags(parser)
    parser.add_argument("--check", action="store_true", help="write nothing, and exit with 1 if the lock is outdated")


def run(arguments: Namespace) -> int:
    from verifier.authoring.new_lock import lock_changes, lock_content, lock_text, relocked
    from verifier.output.json_report import dump_json
    from verifier.output.text import plain
    from verifier.policy.lock import read_lock
    from verifier.reading import read_file
    from verifier.system.files import write_atomically

    file, requests, whole_project = _what_to_lock(arguments)
    old = read_lock(read_file(file), file) if os.path.lexists(file) else None
    content = relocked(requests, old, whole_project=whole_project)
    changes = list(lock_changes(lock_content(old), content))
    outdated = bool(changes and arguments.check)
    if changes and not outdated:
        write_atomically(file, lock_text(content))
    if arguments.format == "json":
        state = "outdated" if outdated else "written" if changes else "current"
        console.write(dump_json({"format": "verifier.locking/v1", "file": file, "state": state, "changes": changes}))
    else:
        heading = f"Wrote {file}" if changes else f"{file} is up to date"
        if outdated:
            heading = f"{file} is {'outdated' if old else 'missing'}; run `verifier policy lock`"
        console.write("".join(plain(line) + "\n" for line in [heading, *(f"  {each}" for each in changes)]))
    return int(outdated)


def _what_to_lock(arguments: Namespace) -> tuple[str, list[Request], bool]:
    from verifier.project.file import Project
    from verifier.run.options import Options, policy_request, usage_error

    options = Options(**question_arguments(arguments) | {"policies": arguments.paths + (arguments.policies or [])})
    if arguments.lock in ("", "-"):
        raise usage_error("the lock must be a file", "Pass --lock FILE.")
    if any((options.policies, options.packs, options.enable, options.disable, options.domain, options.cel)):
        if arguments.lock is None or options.project is not None:
            next_step = "Leave them out to lock the project, or pass --lock FILE and no --project."
            raise usage_error("a project's lock holds what its file says, not paths or flags", next_step)
        return arguments.lock, [policy_request(options, use_project=False)], False
    project = Project.load(options.project)
    requests = [project.request(name) for name in project.names] or [policy_request(options)]
    return arguments.lock or project.lock_file, requests, True
