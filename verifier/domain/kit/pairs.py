"""Pair the two sides by id, and notice a typo in a scope that would hide an orphan."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

from verifier.model.coverage import Gap
from verifier.model.finding import Finding
from verifier.model.near_misses import near_miss
from verifier.model.schema import Schema
from verifier.model.sides import Declaration, Entry, Observation, Pair, ResourceId
from verifier.model.verdict import Verdict

_SCHEMA = Schema()


def pair_by_id(
    declaration: Declaration,
    observation: Observation,
    *,
    in_scope: Callable[[ResourceId], bool] = lambda id: True,
    labels: Callable[[Entry], Mapping[str, Any]] = lambda entry: {},
    gap: Callable[[str, str, str, str], Gap | None] | None = None,
) -> list[Pair]:
    """A pair for each declared object, then one for each undeclared object that is in scope.

    `gap` says why the evidence might not show a declared object. By default the observation's `Coverage.gap` does.
    """
    observed, gap = {entry.id: entry for entry in observation.entries}, gap or observation.coverage.gap
    pairs = []
    for entry in declaration.entries:
        if found := observed.pop(entry.id, None):
            pairs.append(Pair(entry.id, entry, (found,), _SCHEMA, labels(entry)))
        else:
            pairs.append(Pair(entry.id, entry, (), _SCHEMA, labels(entry), gap=gap(*entry.id)))
    orphans = (observed[id] for id in sorted(observed) if in_scope(id))
    return pairs + [Pair(entry.id, None, (entry,), _SCHEMA, labels(entry)) for entry in orphans]


def scope_slips(
    what: str, globs: Iterable[str], known: Collection[str], left_out: Collection[str], fits: Callable[[str, str], bool]
) -> Iterator[Finding]:
    """A finding for each of a scope's `globs` that fits no name, but is nearly the name of something left out.

    `known` are the names that objects have, and `left_out` those of the undeclared objects that no glob selects.
    """
    for glob in dict.fromkeys(globs):
        if not any(fits(name, glob) for name in known) and (meant := near_miss(glob.replace("*", ""), left_out)):
            message = f"the scope names the {what} {glob}, which no object has, and leaves out objects of {meant}"
            next_step = f"Correct the name. If it is right, add {meant} to the scope and exclude its objects."
            yield Finding("scope-not-listed", Verdict.UNKNOWN, message, next_step, f"$['{glob}']")
