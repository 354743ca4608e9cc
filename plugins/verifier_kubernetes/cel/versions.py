"""Semantic versions. Each is held as its text without the build, which no comparison looks at."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from verifier_kubernetes.cel.values import content, order, typed

SEMVER = "kubernetes.Semver"

_WORDS = r"[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*"
_VERSION = re.compile(rf"([0-9]+)\.([0-9]+)\.([0-9]+)(?:-({_WORDS}))?(?:\+{_WORDS})?")


def _number(digits: str) -> int:
    if (digits.startswith("0") and digits != "0") or int(digits) >= 2**64:
        raise ValueError("a number has a leading zero or is too large")
    return int(digits)


def _precedence(text: str) -> tuple[Any, ...]:
    """A release follows its pre-releases, in which numbers come before words."""
    match = _VERSION.fullmatch(text)
    if not match:
        raise ValueError("not a semantic version")
    words = match[4].split(".") if match[4] else []
    pre_release = [(0, _number(word)) if word.isdigit() else (1, word) for word in words]
    return (*map(_number, match.group(1, 2, 3)), not words, pre_release)


def _normalized(text: str) -> str:
    """Drops a `v` and leading zeros, and fills in a missing minor or patch number."""
    parts = text.removeprefix("v").split(".", 2)
    for index, part in enumerate(parts):
        if len(part) > 1:
            part = part.lstrip("0")
            parts[index] = part if part[:1].isdigit() else f"0{part}"
    return ".".join([*parts, "0", "0"][:3])


def semver(text: Any, normalize: Any = False) -> dict[str, str]:
    written = _normalized(typed(text, str)) if typed(normalize, bool) else typed(text, str)
    _precedence(written)
    return {SEMVER: written.partition("+")[0]}


def _parts(value: Any) -> tuple[Any, ...]:
    return _precedence(content(value, SEMVER, str))


def compare(left: Any, right: Any) -> int:
    return order(_parts(left), _parts(right))


CALLS: dict[str, Callable[..., Any]] = {
    "semver": semver,
    ".major": lambda value: _parts(value)[0],
    ".minor": lambda value: _parts(value)[1],
    ".patch": lambda value: _parts(value)[2],
}
