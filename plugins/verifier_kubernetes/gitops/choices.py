"""Choices such as `{a,b}` in a pattern."""

from __future__ import annotations

import re

from verifier.plugin import InputError, Problem

_INNERMOST_CHOICE = re.compile(r"\{([^{}]*)\}")
_MOST_ALTERNATIVES = 1000


def alternatives(pattern: str) -> list[str]:
    """The patterns that `{a,b}` stands for."""
    done, waiting = [], [pattern]
    for _ in range(2 * _MOST_ALTERNATIVES):
        each = waiting.pop()
        if choice := _INNERMOST_CHOICE.search(each):
            parts = reversed(choice[1].split(","))
            waiting += [each[: choice.start()] + part + each[choice.end() :] for part in parts]
        else:
            done.append(each)
        if not waiting:
            return done
    raise InputError(Problem(f"a pattern has more than {_MOST_ALTERNATIVES:,} alternatives", "Shorten it."))
