"""The hunks of a unified diff, with no more context than may be shown."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from difflib import SequenceMatcher

_CONTEXT = 3
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


@dataclass(frozen=True, slots=True)
class Hunk:
    old_start: int
    """The number of lines above it."""
    new_start: int
    lines: list[str]
    """Each has its sign and its line ending."""
    is_anchored: bool
    """It ends with context or with the file. `git apply` takes no other hunk without `--unidiff-zero`."""


def hunks_between(old: str, new: str, old_hidden: Collection[int], new_hidden: Collection[int]) -> list[Hunk] | None:
    """None if a hidden line is among those that change. The hidden lines are given by their numbers, from 1."""
    before, after = _LINE.findall(old), _LINE.findall(new)
    groups: list[list[tuple[int, int, int, int]]] = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if tag == "equal":
            continue
        if _hides(old_hidden, start, end) or _hides(new_hidden, new_start, new_end):
            return None
        last = groups[-1][-1][1] if groups else None
        if last is None or start - last > 2 * _CONTEXT or _hides(old_hidden, last, start):
            groups.append([])
        groups[-1].append((start, end, new_start, new_end))
    return [_hunk(group, before, after, old_hidden) for group in groups]


def _hunk(
    changes: list[tuple[int, int, int, int]], before: list[str], after: list[str], hidden: Collection[int]
) -> Hunk:
    (first, _, new_first, _), last = changes[0], changes[-1][1]
    below = max(n for n in range(min(_CONTEXT, len(before) - last) + 1) if not _hides(hidden, last, last + n))
    ends_file = last + below == len(before)
    # `patch` expects a hunk with less context below than above at the end of the file.
    most = min(first, _CONTEXT if ends_file else below)
    above = max(n for n in range(most + 1) if not _hides(hidden, first - n, first))
    lines, done = [], first - above
    for start, end, new_start, new_end in changes:
        lines += [f" {line}" for line in before[done:start]]
        lines += [*(f"-{line}" for line in before[start:end]), *(f"+{line}" for line in after[new_start:new_end])]
        done = end
    lines += [f" {line}" for line in before[done : done + below]]
    return Hunk(first - above, new_first - above, lines, bool(below) or ends_file)


def _hides(hidden: Collection[int], start: int, end: int) -> bool:
    return any(index + 1 in hidden for index in range(start, end))
