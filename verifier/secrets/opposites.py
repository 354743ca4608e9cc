"""Masks a line where the other side has a credential, since it is likely the old or new value of that one."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable

from verifier.model.opaque import MASK
from verifier.secrets.names import is_no_value

_ONE_WORD = re.compile(r"\s*[^\s=-][^\s=]*=*\s*")
_MOST_STARTS = 256


def masker_like(theirs: Counter[str], ours: Counter[str]) -> Callable[[str], str]:
    """Given each side's lines in one field, a function that masks our lines that start like their masked ones."""
    starts = sorted({line.partition(MASK)[0] for line in theirs - ours if MASK in line})
    if len(starts) > _MOST_STARTS:  # Trying each on every line would take quadratic time.
        starts = [""]
    # A wholly masked line would match any line. If other lines differ too, it masks only lines of one word.
    is_all_that_differs = all(MASK in line for line in theirs - ours)

    def fits(line: str, start: str) -> bool:
        is_one_word = bool(_ONE_WORD.fullmatch(line))
        return line.startswith(start) and line != start and (bool(start.strip()) or is_all_that_differs or is_one_word)

    def masked(line: str) -> str:
        if line in theirs or not line.strip():
            return line
        start = next((each for each in starts if fits(line, each)), None)
        return line if start is None else start + MASK

    return lambda text: "\n".join(map(masked, text.split("\n"))) if starts and not is_no_value(text) else text


def masked_like(text: str, outline: str) -> str:
    return masker_like(Counter(outline.split("\n")), Counter(text.split("\n")))(text)
