"""`verifier audit`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from contextlib import AbstractContextManager
from pathlib import Path

from verifier.change.audit import EXIT_CODES
from verifier.change.signed_head import audit_with_heads
from verifier.cli import console
from verifier.cli.flags import add_file_flag, add_format_flag, add_project_flag
from verifier.cli.key_flag import add_key_flag, optional_key_from
from verifier.ledger.store import Ledger, LedgerError, open_ledger, project_ledger
from verifier.model.errors import InputError, Problem, usage_error
from verifier.output.change import render_audit
from verifier.project.file import Project


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "exit codes: 0 intact, 1 damaged, 2 refused, 3 incomplete, 70 internal error"
    which = parser.add_mutually_exclusive_group()
    add_project_flag(which)
    which.add_argument("--ledger", metavar="LOCATION", help="a file or a PostgreSQL URL, instead of the project's")
    parser.add_argument("--head", metavar="HEAD", help="a hash or a signed head's file; it must be in the chain")
    add_key_flag(parser, "signs the head")
    add_file_flag(parser, "for the signed head; one that is there is checked first")
    parser.add_argument("--trust", metavar="FILE", help="with --ledger: the keys that may sign a head")
    add_format_flag(parser)


def run(arguments: Namespace) -> int:
    if arguments.trust is not None and arguments.ledger is None:
        raise usage_error("--trust is only for --ledger", "Set `trust` in verifier.yaml.")
    key = optional_key_from(arguments)
    try:
        with _ledger(arguments) as ledger:
            found = audit_with_heads(
                ledger, arguments.head, ledger.trust_file or arguments.trust, key, arguments.output
            )
    except LedgerError as error:
        next_step = "Check the ledger's location, and that it can be reached. The first record creates it."
        raise InputError(Problem(str(error), next_step)) from None
    console.write_result(found, arguments.format, render_audit)
    return EXIT_CODES[found["result"]]


def _ledger(arguments: Namespace) -> AbstractContextManager[Ledger]:
    if arguments.ledger is not None:
        return open_ledger(arguments.ledger, Path())
    return project_ledger(Project.load(arguments.project))
