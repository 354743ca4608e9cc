"""Finds the name that a misspelt word was meant to be."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from difflib import get_close_matches


def did_you_mean(word: str, choices: Collection[str]) -> str:
    close = get_close_matches(word, sorted(choices), n=1)
    return f"; did you mean `{close[0]}`?" if close else ""


def near_miss(word: str, names: Iterable[str]) -> str | None:
    """The one among `names` that was most likely meant, if any is close."""
    by_form, word = {name.lower(): name for name in sorted(names)}, word.lower()
    # difflib misses two swapped letters in a short word, so look for those first.
    close = [each for each in by_form if sorted(each) == sorted(word)] or get_close_matches(word, by_form, cutoff=0.75)
    return by_form[close[0]] if close else None
