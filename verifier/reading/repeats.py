"""Repeated keys. The last one wins, which is harmless unless it takes the place of something else."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from verifier.model.errors import Problem

if TYPE_CHECKING:
    from verifier.reading.document import KeyPlace

_IDENTIFYING = {"kind", "metadata", "name", "items"}


def losses(place: KeyPlace, file: str, *, objects_only: bool) -> list[Problem]:
    return sorted(set(_losses(place, file, objects_only, is_item=True)), key=lambda problem: problem.line or 0)


def _losses(place: KeyPlace, file: str, objects_only: bool, *, is_item: bool) -> Iterator[Problem]:
    children = place.children
    lost = {key: line for key, line, earlier in place.repeats if not _is_kept(earlier, children[key])}
    repeated = {key: line for key, line, _ in place.repeats}
    if is_item and "kind" in repeated and len(repeated) > 1 and _IDENTIFYING & lost.keys():
        message = "two objects are joined here, so the first would be lost"
        next_step = "Put a `---` line between documents, or a dash before each item of a list."
        yield Problem(message, next_step, file, min(repeated.values()))
        return
    for key, line, earlier in () if objects_only else place.repeats:
        # An item that lacks its dash repeats the first key of the one above it.
        if (key in lost and earlier.children) or (lost and is_item and key == next(iter(children))):
            message = f"a key of line {earlier.line} is repeated, so what stands there would be lost"
            yield Problem(message, "Merge the two, or add the missing dash or `---`.", file, line)
    for step, child in children.items():
        yield from _losses(child, file, objects_only, is_item=isinstance(step, int))


def _is_kept(earlier: KeyPlace, later: KeyPlace) -> bool:
    if not earlier.children:
        return earlier.text in ("", later.text)
    return all(
        step in later.children and _is_kept(each, later.children[step]) for step, each in earlier.children.items()
    )
