"""Whether a stored text can have come from the template that rendered some others."""

from __future__ import annotations

import base64
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby, takewhile
from typing import Any

_TOKEN = re.compile(r"\w+|\W")
_WORD = re.compile(r"\w+")
_NUMBER = re.compile(r"\d+")
# Each hole of unknown length multiplies the ways in which a line can match.
_MOST_HOLES = 3


def fits(stored: Any, rendered: Sequence[Any], *, loose: bool, numbers: bool = True) -> bool:
    """What all renders share must stand in `stored` too, in its place.

    Unless `loose`, a generated part has the length that it has in every render. Without `numbers`, those on a line
    that varies do not count.
    """
    if not all(isinstance(each, str) for each in (stored, *rendered)):
        return True
    with suppress(ValueError):
        stored, *rendered = [base64.b64decode(each, validate=True).decode() for each in (stored, *rendered)]
    lines, texts = stored.split("\n"), [each.split("\n") for each in rendered]
    if len({len(each) for each in texts}) > 1:
        return _shares_lines(lines, texts)
    if len(lines) != len(texts[0]):
        # What `lookup` found may have several lines, but it is no reason for them in a text that already has.
        return loose and len(texts[0]) == 1 and _shares_words(stored, rendered)
    return all(_line_fits(line, forms, loose, numbers) for line, *forms in zip(lines, *texts, strict=True))


def _line_fits(line: str, forms: Sequence[str], loose: bool, numbers: bool) -> bool:
    if len(set(forms)) == 1:
        return line == forms[0]
    if not numbers:
        line, *forms = (_NUMBER.sub("0", each) for each in (line, *forms))
    tokens = [_TOKEN.findall(each) for each in forms]
    if len({len(each) for each in tokens}) > 1:
        start, end = _shared_start(tokens), _shared_start([each[::-1] for each in tokens])[::-1]
        has_length = loose or len(set(map(len, forms))) > 1 or len(line) == len(forms[0])
        ends = line.startswith("".join(start)) and line.endswith("".join(end))
        return has_length and ends and _shares_words(line, forms)
    parts = []
    for is_fixed, run in groupby(zip(*tokens, strict=True), key=lambda column: len(set(column)) == 1):
        fillings = ["".join(each) for each in zip(*run, strict=True)]
        is_exact = not loose and len(set(map(len, fillings))) == 1
        parts.append(re.escape(fillings[0]) if is_fixed else f".{{{len(fillings[0])}}}" if is_exact else ".*")
    if parts.count(".*") > _MOST_HOLES:
        return _is_subsequence(
            [column[0] for column in zip(*tokens, strict=True) if len(set(column)) == 1], _TOKEN.findall(line)
        )
    return bool(re.fullmatch("".join(parts), line))


def _shares_lines(lines: list[str], texts: Sequence[list[str]]) -> bool:
    """A generated part has several lines, so only what stands around it can be placed."""
    start, end = _shared_start(texts), _shared_start([each[::-1] for each in texts])
    shared = set(texts[0]).intersection(*texts[1:])
    ends = lines[: len(start)] == start and lines[::-1][: len(end)] == end
    in_order = _is_subsequence([line for line in texts[0] if line in shared and line.strip()], lines)
    return ends and in_order and _shares_words("\n".join(lines), ["\n".join(each) for each in texts])


def _shares_words(text: str, forms: Sequence[str]) -> bool:
    return set.intersection(*(set(_WORD.findall(each)) for each in forms)) <= set(_WORD.findall(text))


def _shared_start(sequences: Sequence[list[str]]) -> list[str]:
    return [column[0] for column in takewhile(lambda column: len(set(column)) == 1, zip(*sequences, strict=False))]


def _is_subsequence(wanted: Sequence[str], items: Sequence[str]) -> bool:
    remaining = iter(items)
    return all(each in remaining for each in wanted)
