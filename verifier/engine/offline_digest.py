"""A digest of the desired state that a render without the target can repeat.

The target can show a declared value to be secret. The value is then sealed, which changes the report's own digest.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from verifier.model.report import full_name
from verifier.model.sides import Declaration

Steps = Sequence[str | int]


@contextmanager
def sealed_by_target(declaration: Declaration) -> Iterator[None]:
    """Notes in the declaration which of its fields the block seals."""
    before = [(entry, entry.value) for entry in declaration.entries]
    yield
    for entry, value in before:
        if value is not entry.value:
            declaration.sealed_later.update(_replaced(value, entry.value, (full_name(entry.id),)))


def _replaced(before: Any, after: Any, place: Steps) -> Iterator[tuple[str | int, ...]]:
    if before is after:
        return
    if isinstance(before, dict) and isinstance(after, dict) and before.keys() == after.keys():
        for key in before:
            yield from _replaced(before[key], after[key], (*place, key))
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for index, item in enumerate(before):
            yield from _replaced(item, after[index], (*place, index))
    else:
        yield tuple(place)


def without_fields(declaration: Declaration, fields: Iterable[Steps]) -> Declaration:
    """Each of the `fields`, given as its object's full name and the steps into it, is set to null."""
    by_name: dict[str | int, list[Steps]] = {}
    for name, *steps in filter(None, fields):
        by_name.setdefault(name, []).append(steps)
    entries = [
        replace(each, value=_blank(each.value, by_name.get(full_name(each.id), []))) for each in declaration.entries
    ]
    return replace(declaration, entries=entries)


def _blank(value: Any, paths: list[Steps]) -> Any:
    if not paths:
        return value
    if not all(paths):
        return None
    below: dict[str | int, list[Steps]] = {}
    for first, *rest in paths:
        below.setdefault(first, []).append(rest)
    if isinstance(value, dict):
        return {key: _blank(inner, below.get(key, [])) for key, inner in value.items()}
    if isinstance(value, list):
        return [_blank(item, below.get(index, [])) for index, item in enumerate(value)]
    return value
