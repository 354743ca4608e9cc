"""`verifier policy lock`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from verifier.authoring.lock_update import update_lock
from verifier.cli import console
from verifier.cli.question import add_policy_set_flags, options_from
from verifier.output.policy import lock_update_to_json, render_lock_update


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="policies, with --lock; the default is the project's")
    add_policy_set_flags(parser)
    parser.add_argument("--check", action="store_true", help="write nothing, and exit with 1 if the lock is outdated")
    parser.epilog = "exit codes: 0 done, 1 --check found the lock outdated, 2 refused, 70 internal error"


def run(arguments: Namespace) -> int:
    options = replace(options_from(arguments), policies=arguments.paths + (arguments.policies or []))
    update = update_lock(options, check=arguments.check)
    if arguments.format == "json":
        console.write_json(lock_update_to_json(update))
    else:
        console.write(render_lock_update(update))
    return int(update.state == "outdated")
