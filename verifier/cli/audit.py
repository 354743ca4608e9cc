"""`verifier audit`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from verifier.change.audit import EXIT_CODES, audit
from verifier.cli import console
from verifier.cli.flags import add_format_flag, add_project_flag
from verifier.ledger.store import LedgerError, open_ledger
from verifier.model.errors import InputError, Problem
from verifier.output.change import render_audit
from verifier.project.file import Project


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "exit codes: 0 intact, 1 damaged, 2 refused, 3 incomplete, 70 internal error"
    which = parser.add_mutually_exclusive_group()
    add_project_flag(which)
    which.add_argument("--ledger", metavar="LOCATION", help="a file or a PostgreSQL URL, instead of the project's")
    parser.add_argument("--head", metavar="HASH", help="a head that was kept elsewhere; it must be in the chain")
    add_format_flag(parser)


def run(arguments: Namespace) -> int:
    try:
        with open_ledger(*_location(arguments)) as ledger:
            found = audit(ledger, arguments.head)
    except LedgerError as error:
        next_step = "Check the ledger's location, and that it can be reached. The first record creates it."
        raise InputError(Problem(str(error), next_step)) from None
    console.write_result(found, arguments.format, render_audit)
    return EXIT_CODES[found["result"]]


def _location(arguments: Namespace) -> tuple[str, Path]:
    if arguments.ledger is not None:
        return arguments.ledger, Path()
    project = Project.load(arguments.project)
    if project.ledger is None:
        next_step = "Add `ledger: ledger.db` to it, or pass --ledger."
        raise InputError(Problem("the project has no ledger", next_step, project.file, code="bad-usage"))
    return project.ledger, project.folder
