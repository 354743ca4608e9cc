"""Wildcard patterns as Go reads them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fnmatch import translate
from functools import lru_cache

from verifier_kubernetes.gitops.choices import alternatives

_DIFFERENT = re.compile(r"\\(.)|\[(\^?)((?:\\.|[^]\\])+)]", re.DOTALL)
_WELL_FORMED = re.compile(r"(?:\\.|\[(?:\\.|[^]\\])++]|[^[\\])*+", re.DOTALL)


def fits(pattern: str, name: str) -> bool:
    """Whether the whole name fits. Unlike Python, Go escapes with a backslash and negates a class with `^`."""
    return bool((compiled := _compiled(pattern)) and compiled.match(name))


def fits_path(pattern: str, path: str) -> bool:
    """Here `*` stays within one name, `**` stands for any number of names, and `{a,b}` is a choice."""
    return any(_fits_names(each.split("/"), path.split("/")) for each in alternatives(pattern))


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> re.Pattern[str] | None:
    """None for a malformed pattern, which fits nothing."""
    return re.compile(translate(_DIFFERENT.sub(_for_python, pattern))) if _WELL_FORMED.fullmatch(pattern) else None


def _fits_names(patterns: Sequence[str], names: Sequence[str]) -> bool:
    reached = {0}
    for pattern in patterns:
        if pattern == "**":
            reached = set(range(min(reached), len(names) + 1)) if reached else reached
        else:
            reached = {at + 1 for at in reached if at < len(names) and fits(pattern, names[at])}
    return len(names) in reached


def _for_python(part: re.Match[str]) -> str:
    if part[1]:
        return f"[{part[1]}]" if part[1] in "*?[" else part[1]
    members = re.sub(r"\\(.)", r"\1", part[3])
    if part[2]:
        return f"[!{members}]"
    return "!" if members == "!" else f"[{members[1:]}!]" if members.startswith("!") else f"[{members}]"
