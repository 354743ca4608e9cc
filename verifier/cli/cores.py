"""Lets a single verification use several cores."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise

from verifier.system.read_ahead import read_ahead
from verifier.system.workers import workers_allowed

_SIDES = ("--desired", "--observed")


@contextmanager
def several_cores(words: Sequence[str]) -> Iterator[None]:
    """The files are picked from the raw words, as parsing them takes most of the imports. A wrong pick costs time."""
    with workers_allowed():
        parts = [part for word in words for part in (word.split("=", 1) if word.startswith("--") else [word])]
        read_ahead([path for flag, path in pairwise(parts) if flag in _SIDES])
        yield
