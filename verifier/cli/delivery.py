"""Write one report to standard output and to any number of files, for `verify` and `report`.

The HTML page and the bundle need modules that are slow to load, so those are imported on use.
"""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from verifier.cli import console
from verifier.model.errors import InputError, Problem
from verifier.model.verdict import NOT_PERSISTED, Verdict
from verifier.output.view import USUAL, View
from verifier.system.files import write_atomically

if TYPE_CHECKING:
    from verifier.engine.evaluation import Case
    from verifier.model.report import Report

from verifier.run.entry import refusal
from verifier.system import plugins


class Destination(NamedTuple):
    format: str
    file: str


def add_output_flags(parser: ArgumentParser) -> None:
    formats = "text (the default), json, junit, sarif, markdown, prometheus or html"
    parser.add_argument("--format", default="text", metavar="NAME", help=formats)
    parser.add_argument(
        "--output",
        "-o",
        action="append",
        default=[],
        metavar="FORMAT=FILE",
        help="also write a file, or exit 5; repeats",
    )


def add_view_flags(parser: ArgumentParser) -> None:
    shown = parser.add_argument_group("what text and Markdown show; the exit code stays the same")
    shown.add_argument("--verbose", "-v", action="store_true", help="also digests, versions and every name")
    verdicts = [each.value for each in Verdict if each is not Verdict.CONVERGED]
    shown.add_argument("--show-verdict", action="append", choices=verdicts, help="only such findings; repeats")
    for name, what in (("namespace", "in it"), ("kind", "of this kind"), ("manager", "that this manager wrote")):
        shown.add_argument(f"--show-{name}", action="append", metavar="GLOB", help=f"only findings {what}; repeats")


def view_from(arguments: Namespace) -> View:
    filters = (arguments.show_verdict, arguments.show_namespace, arguments.show_kind, arguments.show_manager)
    return View(arguments.verbose, *(each or () for each in filters))


def destinations(arguments: Namespace, inputs: Iterable[str | None], bundle: str | None = None) -> list[Destination]:
    """The files to write. They are checked first, so that a typo raises InputError before any work is done."""
    plugins.output(arguments.format)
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


def deliver(
    report: Report,
    format: str,
    files: list[Destination],
    page: str | None = None,
    text: str | None = None,
    view: View = USUAL,
) -> int:
    """The files are written first, so that a closed standard output cannot leave old results in them.

    `page` and `text` take the place of the usual HTML, and of the usual text on standard output.
    """
    written = _write(report, files, page, view)
    if view.filters and {"text", "markdown"}.isdisjoint([format, *(each.format for each in files)]):
        console.warn([f"a filter applies only to text and Markdown, so the {format} output is complete"])
    if ready := {"html": page, "text": text}.get(format):
        console.warn(report.warnings)
        console.write(ready)
        code = report.verdict.exit_code
    else:
        code = console.show(report, format, view)
    if report.record_failure:
        console.note(f"error: evidence persistence failed: {report.record_failure}")
    return code if written and not report.record_failure else NOT_PERSISTED


def page_with_history(report: Report, arguments: Namespace, files: list[Destination]) -> str | None:
    """The HTML page with what the project knows of the report's environment, if a page is asked for."""
    if report.environment is None or "html" not in (arguments.format, *(each.format for each in files)):
        return None
    from verifier.output.html.history import render_with_history

    return render_with_history(report, arguments.project)


def bundle(file: str, case: Case | None, report: Report) -> bool:
    """Writes the bundle, and returns whether that worked."""
    from verifier.gates.bundle import write_bundle

    try:
        write_bundle(file, case, report)
    except InputError as error:
        _note_unwritten(error)
        with suppress(InputError):  # If it was only too large, a refusal can still replace the earlier bundle.
            write_bundle(file, None, refusal(error))
        return False
    return True


def refuse(error: InputError, words: list[str]) -> int:
    format, files = _salvaged(words)
    return deliver(refusal(error), format, files)


def abandon(words: list[str]) -> None:
    """Overwrites the output files of a run that ended with no verdict, so that no earlier verdict stays in them."""
    problem = Problem("the run ended before its result was delivered", "See its log, and run it again.")
    report = refusal(InputError(problem))
    for destination in _salvaged(words)[1]:
        try:
            _write(report, [destination])
        except BaseException:  # Rendering this format may be what ended the run.
            _discard(destination.file)


def _discard(file: str) -> None:
    """Removes a file that could not be overwritten, so that its old verdict is not taken for a new one."""
    if os.path.isfile(file):
        with suppress(OSError):
            os.unlink(os.path.realpath(file))


def _note_unwritten(error: InputError) -> None:
    for problem in error.problems:
        console.note(f"error: {problem}. {problem.next_step}")


def _write(report: Report, files: list[Destination], page: str | None = None, view: View = USUAL) -> bool:
    written = True
    for format, file in files:
        try:
            # Metrics hold no observed value, and an exporter reads them under its own account.
            write_atomically(
                file,
                page if page and format == "html" else console.rendered(report, format, view),
                private=format != "prometheus",
            )
        except InputError as error:
            _note_unwritten(error)
            _discard(file)
            written = False
    return written


def _destination(text: str) -> Destination:
    format, _, file = text.partition("=")
    if file in ("", "-"):
        raise InputError(Problem(f"--output takes FORMAT=FILE, not `{text}`", _how_to_write(format), code="bad-usage"))
    plugins.output(format)
    return Destination(format, file)


def _how_to_write(word: str) -> str:
    """`word` is a format alone, as kubectl's -o takes it, or a file alone, as the other commands' -o does."""
    formats, ending = plugins.outputs(), word.rpartition(".")[2]
    if word in formats:
        return f"Write `--format {word}` for standard output, or `--output {word}=FILE` for a file."
    example = f"{ending}={word}" if ending in formats else "junit=report.xml"
    return f"Write it like `--output {example}`. For standard output, use --format."


def _salvaged(words: list[str]) -> tuple[str, list[Destination]]:
    """The format and the output files of a command line that may not parse.

    A file that the line also names for another purpose may be an input, and is left out.
    """
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    for names in (["--format"], ["--output", "-o"], ["--bundle"]):
        parser.add_argument(*names, action="append", nargs="?", default=[])
    flags, others = parser.parse_known_args(words[1:])
    others += [word.partition("=")[2] for word in others if word.startswith("--") and "=" in word]
    # The bundle is overwritten with the refused report, which no gate allows.
    files = [Destination("json", file) for file in flags.bundle if file]
    asked = [Destination(*text.partition("=")[::2]) for text in flags.output if text]
    try:
        shown = written = set(plugins.outputs())
    except BaseException:  # A plugin is broken, so the formats are not known and each one is accepted.
        shown, written = {"json"}, {each.format for each in asked}
    files += [each for each in asked if each.format in written and each.file not in ("", "-")]
    format = flags.format[-1] if flags.format and flags.format[-1] in shown else "text"
    return format, [each for each in files if not _is_among(each.file, others) and not _named_like_input(*each)]


def _named_like_input(format: str, file: str) -> bool:
    """Such a file may be an input that a project or a folder brings in. Only a YAML format may overwrite it."""
    return file.lower().endswith((".yaml", ".yml", ".lock")) and "yaml" not in format


def _is_among(file: str, others: list[str]) -> bool:
    if os.path.exists(file) and not os.path.isfile(file):  # A device such as /dev/null may be named many times.
        return False
    return os.path.realpath(file) in map(os.path.realpath, others)
