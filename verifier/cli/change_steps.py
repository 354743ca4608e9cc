"""What the `change` commands share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from verifier.cli import console
from verifier.cli.flags import add_format_flag, add_project_flag
from verifier.ledger.store import Ledger, LedgerError, project_ledger
from verifier.model.errors import Problem
from verifier.output.change import render_change
from verifier.project.file import Project

if TYPE_CHECKING:
    from verifier.change.runner import Outcome


def add_step_flags(parser: ArgumentParser, *, optional: bool = False) -> None:
    parser.add_argument("plan", metavar="PLAN", nargs="?" if optional else None, help="a plan's file or id")
    add_project_flag(parser)
    add_format_flag(parser)


def add_wait_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--wait", metavar="DURATION", help="read back until converged, for at most this long")


def ledger_of(project: Project) -> AbstractContextManager[Ledger]:
    """The ledger, for the commands that make and approve plans."""
    next_step = "Check the ledger's location, and that it can be reached."
    return project_ledger(project, unusable=lambda error: Problem(str(error), next_step))


@contextmanager
def opened(arguments: Namespace, consequence: str = "") -> Iterator[tuple[Project, Ledger]]:
    """The project and its ledger, for the commands that act on a recorded plan."""

    def unusable(error: LedgerError) -> Problem:
        return Problem(f"{consequence}{error}", "Restore the ledger, and try again.", code="ledger-unavailable")

    project = Project.load(arguments.project)
    with project_ledger(project, unusable=unusable) as ledger:
        yield project, ledger


def conclude(outcome: Outcome, format: str) -> int:
    try:
        console.write_result(outcome.change, format, render_change)
    finally:
        if outcome.notes:
            console.note(*outcome.notes)
    return outcome.exit_code
