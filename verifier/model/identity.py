"""The one rule for whether evidence is of the target that is meant.

An observed target says what it is, how that was proven (`proof`), and whether the question had `pinned` it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from verifier.model.finding import Finding
from verifier.model.verdict import Verdict

_PLACEHOLDER = re.compile(
    r"^(todo|tbd|fixme|(change|replace)[-_ ]?me|placeholder|x{3,}|[-0.?_ ]*|\$\w+)$|<.*>|\$[{(]|\{\{", re.IGNORECASE
)
_ABOUT_THE_READ = ("proof", "pinned", "problem", "user")


def check_pins(
    declared: Mapping[str, Any],
    observed: Mapping[str, str],
    pins: Iterable[str],
    how_to_prove: str | Callable[[str], str],
    canonical: Callable[[str, str], str | None] = lambda key, value: value,
) -> list[Finding]:
    """Why the observed target is not shown to be the one that the declared `pins` name.

    `canonical` gives one spelling of a pin's value, or None for a malformed one.
    """
    findings = []
    for key in filter(declared.__contains__, pins):
        written, seen, path = declared[key], observed.get(key), f"$.target.{key}"
        is_real = isinstance(written, str) and not _PLACEHOLDER.search(written.strip())
        pinned = canonical(key, written) if is_real else None
        if pinned is None:
            message = f"target.{key} is a placeholder or malformed"
            next_step = "Pin the real value, which `verifier observe` prints."
            findings.append(Finding("placeholder-identity", Verdict.REFUSED, message, next_step, path))
        elif not seen:
            otherwise = "the observation does not show it" if observed else "a dump does not say where it came from"
            why = observed.get("problem", otherwise)
            message = f"target.{key} is pinned to {written}, but could not be confirmed: {why}"
            next_step = how_to_prove if isinstance(how_to_prove, str) else how_to_prove(key)
            findings.append(Finding("unproven-target", Verdict.UNKNOWN, message, next_step, path, written))
        elif pinned != (canonical(key, seen) or seen):
            message = f"this is not the declared target: its {key} is {seen}, and {written} is pinned"
            next_step = f"Read the right target or snapshot. If the change was intended, update target.{key}."
            findings.append(Finding("wrong-target", Verdict.REFUSED, message, next_step, path, written, seen))
    return [each for each in findings if each.verdict is Verdict.REFUSED] or findings


def identity_of(observed: Mapping[str, str]) -> dict[str, str]:
    """The keys that tell this target from others: the one that proved its identity, or else all that describe it."""
    if (proof := observed.get("proof", "")) in observed:
        return {proof: observed[proof]}
    return {key: value for key, value in observed.items() if key not in _ABOUT_THE_READ}


def has_identity(observed: Mapping[str, Any], identity: Mapping[str, str]) -> bool:
    return all(observed.get(key) == value for key, value in identity.items())


def unpinned(declared: Mapping[str, Any], observed: Mapping[str, str]) -> list[Finding]:
    """A finding if the target's identity is unproven or not pinned, since a name alone may lead to any target."""
    if not observed.get("proof"):
        next_step = "Verify the live target, with verified TLS or the right to read its identity."
        message = "the evidence does not prove which target was read"
        return [Finding("unidentified-target", Verdict.UNKNOWN, message, next_step)]
    identity = identity_of(observed)
    # A snapshot may have been taken before its target was pinned.
    if observed.get("pinned") == "yes" or (identity and has_identity(declared, identity)):
        return []
    message = "nothing pins the target, so the evidence may be of another one"
    next_step = "Pin its identity under `target` in verifier.yaml, and verify again."
    return [Finding("unpinned-target", Verdict.UNKNOWN, message, next_step)]
