"""Text that is safe to print to a terminal or a CI log, and its colours."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

# GitHub Actions obeys `::` after any indentation. It, Azure Pipelines and TeamCity obey `##word[` anywhere in a line.
_LEADING_COMMAND = re.compile(r"^( *):(?=:)")
_INLINE_COMMAND = re.compile(r"(##[A-Za-z]*)\[")

_STYLES = {
    "bold": "1",
    "dim": "2",
    "red": "31",
    "green": "32",
    "converged": "1;32",
    "pending": "1;36",
    "unknown": "1;33",
    "drift": "1;31",
    "refused": "1;35",
}


def plain(text: str) -> str:
    """One line in which nothing is invisible, moves the cursor or commands a CI runner."""
    if not text.isprintable():
        text = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    if "##" in text:
        text = _INLINE_COMMAND.sub(r"\1\\x5b", text)
    return _LEADING_COMMAND.sub(r"\1\\x3a", text) if "::" in text else text


def paint(text: str, style: str | None, colour: bool) -> str:
    """`plain(text)` in a style: a verdict, bold, dim, red or green."""
    return f"\x1b[{_STYLES[style]}m{plain(text)}\x1b[0m" if colour and style and text else plain(text)


def wants_colour(stream: TextIO | None) -> bool:
    return not os.environ.get("NO_COLOR") and is_terminal(stream)


def is_terminal(stream: TextIO | None) -> bool:
    if os.environ.get("TERM") == "dumb":
        return False
    try:
        return stream is not None and stream.isatty()
    except (AttributeError, ValueError):
        return False


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[:width]}... ({len(text) - width:,} more characters)"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def plain_lines(lines: Iterable[str]) -> str:
    """The lines as one text, each made safe by `plain`."""
    return "".join(f"{plain(line)}\n" for line in lines)


def padded(rows: Sequence[Sequence[str]]) -> list[list[str]]:
    """The cells of a table, each as wide as the widest in its column."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [list(map(str.ljust, row, widths)) for row in rows]


def table_lines(rows: Sequence[Sequence[str]], indent: str = "") -> list[str]:
    return [(indent + "  ".join(cells)).rstrip() for cells in padded(rows)]
