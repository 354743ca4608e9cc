"""How a bundle stores secrets when the user gave no key.

Their digests cannot be stored. The bundle numbers the distinct values instead, and a replay puts a stand-in for each
number. The replay must therefore believe the bundle about which secrets are equal, but compares all else exactly.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from verifier.formats.bundle import Inputs
from verifier.model.opaque import Sealed
from verifier.model.report import full_name
from verifier.model.sides import Declaration, Observation, ResourceId
from verifier.policy.path import format_path

Field = tuple[ResourceId | None, tuple[str, ...]]
Spot = tuple[Field, Any, str | int]
"""A field, the map or list that holds a secret there, and its key or position."""


def marks_of(declaration: Declaration, observation: Observation) -> list[list[int] | None]:
    """For each secret, a number for the key that sealed it and one for its value. Null if it has no digest."""
    keys: dict[str | None, int] = {}
    values: dict[bytes, int] = {}
    marks: list[list[int] | None] = []
    for _, holder, step in _spots(declaration, observation):
        secret = holder[step]
        if secret.mac is None:
            marks.append(None)
        else:
            marks.append([keys.setdefault(secret.key_id, len(keys)), values.setdefault(secret.mac, len(values))])
    return marks


def put_stand_ins(declaration: Declaration, observation: Observation, inputs: Inputs) -> list[str]:
    """Replace each secret in place, and give the fields where two stand-ins may be compared. Raises ValueError."""
    found: dict[Field, int] = {}
    for (field, holder, step), mark in zip(
        list(_spots(declaration, observation)), inputs.secret_marks or [], strict=True
    ):
        if mark is not None:
            key = mark[0] if inputs.secret_marks_within == "bundle" else (field, mark[0])
            holder[step] = replace(holder[step], key_id=ascii(key), mac=b"%d" % mark[1])
            found[field] = found.get(field, 0) + 1
    return [f"{full_name(id) if id else 'details'} {format_path(keys)}" for (id, keys), n in found.items() if n > 1]


def _spots(declaration: Declaration, observation: Observation) -> Iterator[Spot]:
    observed = {entry.id for entry in observation.entries}
    for side in (declaration, observation):
        yield from _within(side.details, None, ())
        for entry in (*side.entries, *(observation.deployed if side is observation else ())):
            # A declared object gets the default namespace until the target says that its kind has none.
            bare = entry.id._replace(namespace="")
            id = bare if bare in observed else entry.id
            yield from _within(entry.value, id, ())
            yield from _within(entry.notes, id, ())


def _within(holder: Any, id: ResourceId | None, keys: tuple[str, ...]) -> Iterator[Spot]:
    """Positions are no part of a field, since a list's items may pair in any order."""
    steps: Sequence[Any] = sorted(holder) if isinstance(holder, dict) else range(len(holder))
    for step in steps:
        value, below = holder[step], (*keys, step) if isinstance(step, str) else keys
        if isinstance(value, Sealed):
            yield (id, below), holder, step
        elif isinstance(value, dict | list | tuple):
            yield from _within(value, id, below)
