"""Merge a declared object with Helm's stored copy, which fills the places that the files leave open.

A stored value is taken only where the record's chart and values render the same as the files do, with the same
stand-ins. So a password that was given by hand, or a certificate for another name, is not taken.
"""

from __future__ import annotations

import base64
import re
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from enum import Enum
from itertools import groupby, takewhile
from typing import Any, NamedTuple

from verifier.plugin import ABSENT

UNTRIED = object()
"""The value of `remade` if the record's chart could not be rendered for this trial."""

_TOKEN = re.compile(r"\w+|\W")
_WORD = re.compile(r"\w+")
_NUMBER = re.compile(r"\d+")
# Each hole of unknown length multiplies the ways in which a line can match.
_MOST_HOLES = 3


class TrialPlace(NamedTuple):
    """The value that one trial gives at one place of the object: from the files, and from the record's chart."""

    files: Any
    remade: Any
    """What the record's chart and values give in the same trial."""
    repeats: bool = False
    is_loose: bool = False


class RecordTrust(Enum):
    TEXT = "the record may lack the template, so a stored text must also fit the rendered ones"
    REMAKE = "the record has the template"
    BLIND = "the record has the template, and a place may vary although all rows agree"


class Undecided(Exception):
    """Nothing shows that the stored value follows from the files."""


def merged(rows: Sequence[TrialPlace], stored: Any, trust: RecordTrust, *, keys_vary: bool = False) -> Any:
    """The declared value at one place, given a row for each trial. Raises Undecided."""
    first, blind = rows[0].files, trust is RecordTrust.BLIND
    if all(row.files == first for row in rows) and (first == stored or not (blind or (keys_vary and first is ABSENT))):
        return first
    holding = [row for row in rows if row.files is not ABSENT]
    if stored is ABSENT and len(holding) == len(rows) and not blind:
        return first
    chosen = [row for row in rows if row.remade is not ABSENT and row.remade is not UNTRIED]
    if holding and (not chosen or any(row.files is not ABSENT for row in chosen)):
        values = [stored, *(row.files for row in holding)]
        if all(isinstance(each, dict) for each in values):
            return _parts(holding, stored, lambda value: value if isinstance(value, dict) else {}, trust)
        if all(isinstance(each, list) for each in values) and (by := _alignment(values)):
            return list(_parts(holding, stored, by, trust).values())
    return _whole(rows, stored, trust)


def _parts(
    rows: Sequence[TrialPlace], stored: Any, by: Callable[[Any], dict[Any, Any]], trust: RecordTrust
) -> dict[Any, Any]:
    kept = by(stored)
    tables = [(row, by(row.files), by(row.remade)) for row in rows]
    keys_vary = any(files.keys() != tables[0][1].keys() for _, files, _ in tables)
    found = {}
    for key in dict.fromkeys([*kept, *(key for _, files, _ in tables for key in files)]):
        inner = [
            row._replace(
                files=files.get(key, ABSENT), remade=UNTRIED if row.remade is UNTRIED else remade.get(key, ABSENT)
            )
            for row, files, remade in tables
        ]
        if (value := merged(inner, kept.get(key, ABSENT), trust, keys_vary=keys_vary)) is not ABSENT:
            found[key] = value
    # The files also decide the order of a list, unless it differs between the trials.
    orders = {tuple(files) for _, files, _ in tables if files.keys() == found.keys()}
    return {key: found[key] for key in orders.pop()} if len(orders) == 1 else found


def _alignment(lists: Sequence[list[Any]]) -> Callable[[Any], dict[Any, Any]] | None:
    def by_name(items: Any) -> dict[Hashable, Any]:
        named = (item for item in items if isinstance(item, dict)) if isinstance(items, list) else ()
        return {item["name"]: item for item in named if isinstance(item.get("name"), str)}

    def by_position(items: Any) -> dict[Hashable, Any]:
        return dict(enumerate(items)) if isinstance(items, list) else {}

    names = [by_name(each).keys() for each in lists]
    same_length = len({len(each) for each in lists}) == 1
    if all(len(keys) == len(each) for keys, each in zip(names, lists, strict=True)):
        # Items whose names are generated keep their positions.
        return by_position if same_length and any(keys != names[1] for keys in names[2:]) else by_name
    return by_position if same_length else None


def _whole(rows: Sequence[TrialPlace], stored: Any, trust: RecordTrust) -> Any:
    first, texts = rows[0].files, [row.files for row in rows]
    if any(row.repeats and row.files != first for row in rows):
        # Two identical renders differ, so the cause is outside the chart. It may be a date, whose numbers can agree in
        # both renders and still differ from the stored ones.
        return stored if fits(stored, texts, loose=True, numbers=False) else first
    compared = [row for row in rows if row.remade is not UNTRIED]
    if chosen := [row.files for row in compared if row.remade == stored]:
        return next((each for each in chosen if each != stored), stored)
    if stored is not ABSENT and stored in texts:
        return stored
    if not compared:
        raise Undecided
    loose = any(row.is_loose and row.files != first for row in rows)
    confirmed = trust is not RecordTrust.TEXT or fits(stored, texts, loose=loose)
    return next((row.files for row in compared if row.files != row.remade), stored if confirmed else first)


def fits(stored: Any, rendered: Sequence[Any], *, loose: bool, numbers: bool = True) -> bool:
    """Whether the stored text can have come from the template that gave the rendered ones.

    What all renders share must be in `stored` too, in the same place. Unless `loose` is set, a generated part must have
    the length that it has in every render. If `numbers` is false, numbers on a line that varies are ignored.
    """
    if not all(isinstance(each, str) for each in (stored, *rendered)):
        return True
    with suppress(ValueError):
        stored, *rendered = [base64.b64decode(each, validate=True).decode() for each in (stored, *rendered)]
    lines, texts = stored.split("\n"), [each.split("\n") for each in rendered]
    if len({len(each) for each in texts}) > 1:
        return _shares_lines(lines, texts)
    if len(lines) != len(texts[0]):
        # A value from `lookup` may span several lines. That is accepted only if the renders have a single line.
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
    """For renders with different numbers of lines: the lines that they share must be in the stored text, in order."""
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
