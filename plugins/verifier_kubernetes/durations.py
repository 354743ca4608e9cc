"""Durations in custom resources: which fields hold one, and one spelling for each length of time."""

from __future__ import annotations

import re
import warnings
from fractions import Fraction
from functools import lru_cache
from typing import Any

_SECOND = 10**9
_HOUR = 3600 * _SECOND
# Go's units, and the days and weeks that Prometheus and OpenAPI's `duration` add.
_UNITS = {"ns": 1, "us": 10**3, "\u00b5s": 10**3, "ms": 10**6, "s": _SECOND, "m": 60 * _SECOND, "h": _HOUR}
_UNITS |= {"d": 24 * _HOUR, "w": 7 * 24 * _HOUR}
_PART = re.compile(rf"([0-9]+(?:\.[0-9]+)?)({'|'.join(_UNITS)})")
_MAX_LENGTH = 100
_DURATIONS = ("1s", "1m", "1m30s")
_OTHER_TEXTS = ("1x", "1k", "1Mi", "a1s", "1s1x", "ms")


def canonical_duration(value: Any) -> Any:
    """Hours, minutes and seconds, as CEL's `duration()` reads them. Anything else comes back unchanged."""
    if not isinstance(value, str) or not 0 < len(value) <= _MAX_LENGTH or _PART.sub("", value):
        return value
    nanoseconds = sum(int(Fraction(number) * _UNITS[unit]) for number, unit in _PART.findall(value))
    hours, rest = divmod(nanoseconds, _HOUR)
    minutes, rest = divmod(rest, 60 * _SECOND)
    seconds = f"{rest // _SECOND}.{rest % _SECOND:09}".rstrip("0").rstrip(".")
    parts = zip((str(hours), str(minutes), seconds), "hms", strict=True)
    return "".join(number + unit for number, unit in parts if number != "0") or "0s"


def is_duration(node: dict[str, Any]) -> bool:
    """Whether a schema says so: by its format, a rule that parses the field, or a pattern that fits little else."""
    pattern, rules = node.get("pattern"), node.get("x-kubernetes-validations")
    return (
        node.get("format") == "duration"
        or (isinstance(pattern, str) and _fits_only_durations(pattern))
        or (isinstance(rules, list) and any(map(_parses_a_duration, rules)))
    )


def _parses_a_duration(rule: Any) -> bool:
    return isinstance(rule, dict) and "duration(self)" in str(rule.get("rule"))


@lru_cache(maxsize=1024)
def _fits_only_durations(pattern: str) -> bool:
    # Most patterns name no units, and compiling each would slow every run.
    if not {"m", "s"} <= set(pattern):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            fits = re.compile(pattern).search
    except (re.error, RecursionError, OverflowError):
        return False
    return all(map(fits, _DURATIONS)) and not any(map(fits, _OTHER_TEXTS))
