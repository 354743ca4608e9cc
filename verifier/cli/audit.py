"""`verifier audit`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from verifier.cli import console
from verifier.cli.flags import add_format_flag, add_project_flag
from verifier.model.errors import InputError, Problem

_SECTIONS = {
    "faults": "Damage",
    "missingEvidence": "Missing evidence",
    "unfinishedRuns": "Unfinished runs",
    "spooled": "In the spool",
    "recordedLate": "Recorded late",
    "supersessions": "Supersessions",
}


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "exit codes: 0 intact, 1 damaged, 2 refused, 3 incomplete, 70 internal error"
    which = parser.add_mutually_exclusive_group()
    add_project_flag(which)
    which.add_argument("--ledger", metavar="LOCATION", help="a file or a PostgreSQL URL, instead of the project's")
    parser.add_argument("--head", metavar="HASH", help="a head that was kept elsewhere; it must be in the chain")
    add_format_flag(parser)


def run(arguments: Namespace) -> int:
    from verifier.change.audit import EXIT_CODES, audit
    from verifier.ledger.store import LedgerError, open_ledger
    from verifier.output.json_report import dump_json
    from verifier.output.text import plain

    try:
        with open_ledger(*_location(arguments)) as ledger:
            found = audit(ledger, arguments.head)
    except LedgerError as error:
        next_step = "Check the ledger's location, and that it can be reached. The first record creates it."
        raise InputError(Problem(str(error), next_step)) from None
    if arguments.format == "json":
        console.write(dump_json(found))
    else:
        console.write("".join(plain(line) + "\n" for line in _lines(found)))
    return EXIT_CODES[found["result"]]


def _location(arguments: Namespace) -> tuple[str, Path]:
    from verifier.project.file import Project

    if arguments.ledger is not None:
        return arguments.ledger, Path()
    project = Project.load(arguments.project)
    if project.ledger is None:
        next_step = "Add `ledger: ledger.db` to it, or pass --ledger."
        raise InputError(Problem("the project has no ledger", next_step, project.file, code="bad-usage"))
    return project.ledger, project.folder


def _lines(found: dict[str, Any]) -> Iterator[str]:
    from verifier.output.text import counted

    for key, title in _SECTIONS.items():
        if found[key]:
            yield from (f"{title}:", *(f"  {entry['message']}" for entry in found[key]), "")
    yield f"{found['result']}: {counted(found['records'], 'record')} in {found['ledger']}"
    yield f"head: {found['head']}"
    if found["checkedHead"] is None:
        yield "Keep the head elsewhere, and pass it as --head next time: only that shows a rewritten or cut-off chain."
    elif not found["faults"]:
        yield "The given head is in the chain."
