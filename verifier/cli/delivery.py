"""One report to standard output and to any number of files, for `verify` and `report`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from verifier.cli import console
from verifier.model.errors import InputError, Problem

if TYPE_CHECKING:
    from verifier.engine.evaluation import Case
    from verifier.model.report import Report

COMMANDS = ("verify", "report")
NOT_PERSISTED = 5


class Destination(NamedTuple):
    format: str
    file: str


def add_output_flags(parser: ArgumentParser) -> None:
    formats = "text (the default), json, junit, sarif, markdown, prometheus or html"
    parser.add_argument("--format", default="text", metavar="NAME", help=formats)
    parser.add_argument(
        "--output", action="append", default=[], metavar="FORMAT=FILE", help="also write a file, or exit 5; repeats"
    )


def destinations(arguments: Namespace, inputs: Iterable[str | None], bundle: str | None = None) -> list[Destination]:
    """Raises InputError, so that a typo is refused before any work is done."""
    from verifier.system.plugins import output

    output(arguments.format)
    found = [_destination(each) for each in arguments.output]
    taken = [each for each in inputs if each]
    for format, file in found + ([Destination("json", bundle)] if bundle else []):
        if _named_like_input(format, file):
            message = f"{file} is named like an input, and would be overwritten with {format}"
            raise InputError(Problem(message, "Name a file with another ending.", code="bad-usage"))
        if _is_among(file, taken):
            raise InputError(Problem(f"{file} is an input or another output", "Name another file.", code="bad-usage"))
        taken.append(file)
    return found


def deliver(report: Report, format: str, files: list[Destination], page: str | None = None) -> int:
    """Files come first: a closed pipe must not leave them stale."""
    written = _write(report, files, page)
    if page and format == "html":
        console.warn(report.warnings)
        console.write(page)
        code = report.verdict.exit_code
    else:
        code = console.show(report, format)
    if report.record_failure:
        console.note(f"error: evidence persistence failed: {report.record_failure}")
    return code if written and not report.record_failure else NOT_PERSISTED


def page_with_history(report: Report, arguments: Namespace, files: list[Destination]) -> str | None:
    """The HTML page with what the project knows of the report's environment, if a page is asked for."""
    if report.environment is None or "html" not in (arguments.format, *(each.format for each in files)):
        return None
    from verifier.cli.page_history import history_for
    from verifier.output.html import render_html
    from verifier.project.file import Project

    try:
        project = Project.load(arguments.project)
        history = history_for(project, report.environment)
        # A page is passed on, and the hint for a mistyped name lists every tenant's environments.
        message, hint = f"there is no environment `{report.environment}`", project.choices()
        findings = [
            replace(each, message=message, next_step="Check the name.") if each.next_step == hint else each
            for each in report.findings
        ]
        report = replace(report, findings=findings)
    except InputError as error:
        history = {"problems": [f"The project cannot be read: {each.message}" for each in error.problems]}
    return render_html(report, history)


def bundle(file: str, case: Case | None, report: Report) -> bool:
    """Whether it was written."""
    from verifier.gates.bundle import write_bundle
    from verifier.run.run import refusal

    try:
        write_bundle(file, case, report)
    except InputError as error:
        _note_unwritten(error)
        with suppress(InputError):  # If only its size was at fault, the earlier bundle can still be replaced.
            write_bundle(file, None, refusal(error))
        return False
    return True


def refuse(error: InputError, words: list[str]) -> int:
    from verifier.run.run import refusal

    format, files = _salvaged(words)
    return deliver(refusal(error), format, files)


def abandon(words: list[str]) -> None:
    """A run that ends with no verdict leaves no earlier one in its files."""
    from verifier.run.run import refusal

    problem = Problem("the run ended before its result was delivered", "See its log, and run it again.")
    report = refusal(InputError(problem))
    for destination in _salvaged(words)[1]:
        try:
            _write(report, [destination])
        except BaseException:  # Its format may be the very fault.
            _discard(destination.file)


def _discard(file: str) -> None:
    """An earlier verdict that cannot be replaced must not pass for this run's."""
    if os.path.isfile(file):
        with suppress(OSError):
            os.unlink(os.path.realpath(file))


def _note_unwritten(error: InputError) -> None:
    for problem in error.problems:
        console.note(f"error: {problem}. {problem.next_step}")


def _write(report: Report, files: list[Destination], page: str | None = None) -> bool:
    from verifier.system.files import write_atomically
    from verifier.system.plugins import output

    written = True
    for format, file in files:
        try:
            # Metrics hold no observed value, and an exporter reads them under its own account.
            write_atomically(
                file, page if page and format == "html" else output(format)(report), private=format != "prometheus"
            )
        except InputError as error:
            _note_unwritten(error)
            _discard(file)
            written = False
    return written


def _destination(text: str) -> Destination:
    from verifier.system.plugins import output

    format, _, file = text.partition("=")
    if file in ("", "-"):
        next_step = "Write it like `--output junit=report.xml`. For standard output, use --format."
        raise InputError(Problem(f"--output takes FORMAT=FILE, not `{text}`", next_step, code="bad-usage"))
    output(format)
    return Destination(format, file)


def _salvaged(words: list[str]) -> tuple[str, list[Destination]]:
    """What can be made out of a command line that may not parse. A file that it names otherwise is spared."""
    from verifier.system.plugins import outputs

    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    for flag in ("--format", "--output", "--bundle"):
        parser.add_argument(flag, action="append", nargs="?", default=[])
    flags, others = parser.parse_known_args(words[1:])
    others += [word.partition("=")[2] for word in others if word.startswith("--") and "=" in word]
    # In place of a bundle goes the refused report, which no gate allows.
    files = [Destination("json", file) for file in flags.bundle if file]
    asked = [Destination(*text.partition("=")[::2]) for text in flags.output if text]
    try:
        shown = written = set(outputs())
    except BaseException:  # A plugin is broken, so no format can be told from a typo.
        shown, written = {"json"}, {each.format for each in asked}
    files += [each for each in asked if each.format in written and each.file not in ("", "-")]
    format = flags.format[-1] if flags.format and flags.format[-1] in shown else "text"
    return format, [each for each in files if not _is_among(each.file, others) and not _named_like_input(*each)]


def _named_like_input(format: str, file: str) -> bool:
    """Projects, charts and folders bring inputs that the command line does not name. A plugin may write YAML."""
    return file.lower().endswith((".yaml", ".yml", ".lock")) and "yaml" not in format


def _is_among(file: str, others: list[str]) -> bool:
    if os.path.exists(file) and not os.path.isfile(file):  # A device takes any number of writes.
        return False
    return os.path.realpath(file) in map(os.path.realpath, others)
