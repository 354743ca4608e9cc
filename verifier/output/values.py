"""Values as lines of text, shortened so that what differs stays in view. The lines are not yet `plain`."""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from verifier.model.opaque import Sealed, Unknowable
from verifier.secrets.masks import MASK

WIDTH = 100
MAX_LINES = 24
_LEAD = 30
_CONTEXT = 2
_MAX_MATCHED_LINES = 3000

_PLACEHOLDERS = (MASK, str(Sealed()), str(Unknowable("", "")))
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)


class ValueFormatter:
    """Formats values, in full or not, and remembers whether it left anything out."""

    def __init__(self, *, full: bool) -> None:
        self.full = full
        self.was_cut = False

    def lines(self, value: Any) -> list[str]:
        """Written as JSON where one line holds it, so `"1"` is not `1`."""
        if _is_text_block(value):
            return self._limited([f"| {self._cut(_edged(line))}" for line in value.removesuffix("\n").split("\n")])
        return self._limited([self._cut(line) for line in _block(value)])

    def pair(self, desired: Any, observed: Any) -> tuple[str, str]:
        """The two values, each on one line."""
        left, right = _json(desired), _json(observed)
        if left != right and unicodedata.normalize("NFKC", left) == unicodedata.normalize("NFKC", right):
            left, right = json.dumps(desired, default=str), json.dumps(observed, default=str)
        return self._cut(left, right), self._cut(right, left)

    def diff(self, desired: Any, observed: Any) -> list[str]:
        """A line diff. Empty where the values are better shown as they are."""
        if isinstance(desired, str) and isinstance(observed, str) and "\n" in desired + observed:
            if not (_is_text_block(desired) or _is_text_block(observed)):
                return []
            ends_differ = desired.endswith("\n") != observed.endswith("\n")
            sides = [_text_lines(side, ends_differ) for side in (desired, observed)]
        elif type(desired) is type(observed) and isinstance(desired, dict | list) and not fit(desired, observed):
            sides = [_expanded(desired), _expanded(observed)]
        else:
            return []
        return self._limited(list(self._hunks(*sides))[1:])

    def _hunks(self, left: list[str], right: list[str]) -> Iterator[str]:
        if left == right:
            return
        start = max(_shared_start(left, right) - _CONTEXT, 0)
        end = max(_shared_start(left[start:][::-1], right[start:][::-1]) - _CONTEXT, 0)
        left, right = left[start : len(left) - end], right[start : len(right) - end]
        if len(left) + len(right) > _MAX_MATCHED_LINES:  # Matching takes quadratic time.
            shared = _shared_start(left, right)
            yield "..."
            yield from self._replacement(left[shared:], right[shared:])
            return
        for group in SequenceMatcher(None, left, right).get_grouped_opcodes(_CONTEXT):
            yield "..."
            for tag, left_from, left_to, right_from, right_to in group:
                if tag == "equal":
                    yield from (f"| {self._cut(line)}" for line in left[left_from:left_to])
                else:
                    yield from self._replacement(left[left_from:left_to], right[right_from:right_to])

    def _replacement(self, left: list[str], right: list[str]) -> Iterator[str]:
        for sign, own, other in (("-", left, right), ("+", right, left)):
            pairs = zip_longest(own, other[: len(own)], fillvalue="")
            lines = [f"{sign} {self._cut(_edged(line), opposite)}" for line, opposite in pairs]
            yield from self._limited(lines, MAX_LINES // 3)

    def _cut(self, text: str, opposite: str = "") -> str:
        """Shortens the text, but keeps the place where it first differs from the other side's."""
        if self.full or len(text) <= WIDTH:
            return text
        self.was_cut = True
        departure = _shared_start(text, opposite)
        start = departure - _LEAD if departure > WIDTH - _LEAD else 0
        return ("..." if start else "") + text[start : start + WIDTH] + ("..." if start + WIDTH < len(text) else "")

    def _limited(self, lines: list[str], limit: int = MAX_LINES) -> list[str]:
        if self.full or len(lines) <= limit + 1:
            return lines
        self.was_cut = True
        return [*lines[:limit], f"... {len(lines) - limit:,} more lines"]


def fit(*values: Any) -> bool:
    return all(len(_json(value)) <= WIDTH for value in values)


def _json(value: Any) -> str:
    return str(value) if value in _PLACEHOLDERS else _ENCODER.encode(value)


def _is_text_block(value: Any) -> bool:
    return isinstance(value, str) and "\n" in value.removesuffix("\n")


def _text_lines(text: str, mark_end: bool) -> list[str]:
    lines = text.removesuffix("\n").split("\n")
    return [*lines, "(no newline at the end)"] if mark_end and not text.endswith("\n") else lines


def _edged(line: str) -> str:
    """Makes a trailing space visible."""
    return line[:-1] + r"\x20" if line.endswith(" ") else line


def _shared_start(left: Sequence[str], right: Sequence[str]) -> int:
    departures = (index for index, (one, other) in enumerate(zip(left, right, strict=False)) if one != other)
    return next(departures, min(len(left), len(right)))


def _block(value: Any) -> list[str]:
    return _expanded(value) if isinstance(value, dict | list) and not fit(value) else [_json(value)]


def _expanded(value: dict[str, Any] | list[Any]) -> list[str]:
    """Laid out like YAML."""
    lines = []
    if isinstance(value, list):
        for first, *rest in map(_block, value):
            lines += [f"- {first}", *(f"  {line}" for line in rest)]
        return lines
    for key, inner in value.items():
        if isinstance(inner, dict | list) and not fit(inner):
            lines += [f"{key}:", *(f"  {line}" for line in _expanded(inner))]
        else:
            lines.append(f"{key}: {_json(inner)}")
    return lines
