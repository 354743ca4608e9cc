"""Results go to standard output, and everything else to standard error.

`verifier --help` loads this module, so what only some commands need is imported on use.
"""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from verifier.output.text import is_terminal, plain, wants_colour

if TYPE_CHECKING:
    from verifier.model.errors import InputError
    from verifier.model.report import Report
    from verifier.output.view import View


class OutputError(Exception):
    """Standard output is closed or full."""


def write(text: str) -> None:
    if sys.stdout is None:
        raise OutputError("standard output is closed")
    try:
        encoding = sys.stdout.encoding or "utf-8"
        if isinstance(raw := getattr(sys.stdout, "buffer", None), io.RawIOBase):
            # With PYTHONUNBUFFERED, a partial write loses the rest in silence. A buffered stream writes all or fails.
            with open(raw.fileno(), "w", encoding=encoding, errors="backslashreplace", closefd=False) as stream:
                stream.write(text)
        else:
            sys.stdout.write(text if text.isascii() else text.encode(encoding, "backslashreplace").decode(encoding))
            sys.stdout.flush()
    except OSError as error:
        # Python flushes standard output as it exits. Pointing it at the null device avoids a second error.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise OutputError(error.strerror) from None


def write_exactly(text: str) -> None:
    """For a program to read, such as a diff. A terminal gets nothing that could move its cursor."""
    if is_terminal(sys.stdout):
        text = "\n".join("\t".join(map(plain, line.removesuffix("\r").split("\t"))) for line in text.split("\n"))
    elif isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    write(text)


def write_json(data: dict[str, Any], *, one_line: bool = False) -> None:
    from verifier.output.json_report import dump_json, json_line

    write(json_line(data) if one_line else dump_json(data))


def write_result(
    document: dict[str, Any], format: str, render: Callable[[dict[str, Any]], str], *, one_line: bool = False
) -> None:
    """Writes the document as JSON, or as the text that `render` makes of it."""
    if format == "json":
        write_json(document, one_line=one_line)
    else:
        write(render(document))


def note(*lines: str) -> None:
    if sys.stderr is not None:
        with suppress(OSError):
            print(*map(plain, lines), sep="\n", file=sys.stderr, flush=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        note(f"warning: {warning}")


def colour() -> bool:
    return wants_colour(sys.stdout)


def is_interactive() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def ask_passphrase() -> str:
    from getpass import getpass

    try:
        return getpass("Passphrase or PIN for the key: ")
    except EOFError:
        return ""


def show(report: Report, format: str, view: View | None = None) -> int:
    """Prints the report, and returns the exit code of its verdict."""
    warn(report.warnings)
    write(rendered(report, format, view, colour=colour()))
    return report.verdict.exit_code


def rendered(report: Report, format: str, view: View | None, *, colour: bool = False) -> str:
    """Text and JSON need no plugin, so a broken one can still be reported."""
    from verifier.output.view import USUAL

    if format == "text":
        from verifier.output.terminal import render_report

        return render_report(report, colour=colour, view=view or USUAL)
    if format == "markdown":
        from verifier.output.markdown import render_markdown

        return render_markdown(report, view or USUAL)
    if format == "json":
        from verifier.output.json_report import render_json

        return render_json(report)
    from verifier.system.plugins import output

    return output(format)(report)


def show_aside(report: Report) -> int:
    """For a command whose output a program runs or reads, and which would take the report for that output."""
    note(*rendered(report, "text", None).splitlines())
    return report.verdict.exit_code


def refuse_aside(error: InputError, format: str = "text") -> int:
    from verifier.run.entry import refusal

    return show_aside(refusal(error))


def refuse(error: InputError, format: str) -> int:
    from verifier.run.entry import refusal

    return show(refusal(error), format)
