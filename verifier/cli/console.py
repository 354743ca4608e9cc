"""Standard output for results, standard error for the rest."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from verifier.output.text import plain, wants_colour

if TYPE_CHECKING:
    from verifier.model.errors import InputError
    from verifier.model.report import Report


class OutputError(Exception):
    """Standard output is closed or full."""


def write(text: str) -> None:
    if sys.stdout is None:
        raise OutputError("standard output is closed")
    try:
        encoding = sys.stdout.encoding or "utf-8"
        if isinstance(raw := getattr(sys.stdout, "buffer", None), io.RawIOBase):
            # With PYTHONUNBUFFERED, Python drops what a write leaves over. A buffered stream goes on, or fails.
            with open(raw.fileno(), "w", encoding=encoding, errors="backslashreplace", closefd=False) as stream:
                stream.write(text)
        else:
            sys.stdout.write(text if text.isascii() else text.encode(encoding, "backslashreplace").decode(encoding))
            sys.stdout.flush()
    except OSError as error:
        # Python flushes again as it exits, and would fail again.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise OutputError(error.strerror) from None


def write_json(data: dict[str, Any], *, one_line: bool = False) -> None:
    from verifier.output.json_report import dump_json, json_line

    write(json_line(data) if one_line else dump_json(data))


def note(*lines: str) -> None:
    if sys.stderr is not None:
        with suppress(OSError):
            print(*map(plain, lines), sep="\n", file=sys.stderr, flush=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        note(f"warning: {warning}")


def colour() -> bool:
    return wants_colour(sys.stdout)


def show(report: Report, format: str) -> int:
    """Gives the exit code of the report's verdict."""
    warn(report.warnings)
    if format == "text":
        from verifier.output.terminal import render_report

        write(render_report(report, colour=colour()))
    elif format == "json":
        from verifier.output.json_report import render_json

        write(render_json(report))
    else:
        from verifier.system.plugins import output

        write(output(format)(report))
    return report.verdict.exit_code


def refuse(error: InputError, format: str) -> int:
    from verifier.run.run import refusal

    return show(refusal(error), format)
