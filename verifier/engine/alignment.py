"""Decide which item of a declared list is which item of the observed one."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from verifier.engine.normalize import frozen, normalize
from verifier.engine.shape import Shape
from verifier.model.opaque import Opaque
from verifier.model.schema import ABSENT

Alignment = list[tuple[int | None, int | None]]
"""Positions in the declared and the observed list; None where an item has no partner."""

# These limit the work on huge lists. Beyond them, a changed item may be reported as removed and added.
_MAX_SEQUENCE_CELLS = 250_000
_MAX_CANDIDATES = 24


def by_identity(declared: Sequence[Hashable], observed: Sequence[Hashable]) -> Alignment:
    """Items with the same identity are paired in their order."""
    if declared == observed:
        return [(position, position) for position in range(len(declared))]
    waiting: dict[Hashable, deque[int]] = {}
    for position, identity in enumerate(observed):
        waiting.setdefault(identity, deque()).append(position)
    alignment: Alignment = [
        (position, queue.popleft() if (queue := waiting.get(identity)) else None)
        for position, identity in enumerate(declared)
    ]
    return alignment + [(None, position) for position in sorted(each for queue in waiting.values() for each in queue)]


def key_of(item: dict[str, Any], shape: Shape) -> tuple[Hashable, ...]:
    """The values of the fields that identify this item. `shape` describes the list, not the item."""
    return tuple(frozen(key_value(item, key, shape)) for key in shape.keys)


def key_value(item: dict[str, Any], key: str, shape: Shape) -> Any:
    field = shape.items.child(key)
    value = item.get(key, ABSENT)
    if value and type(value) is str and not field.spell:
        return value
    value = field.fixed_default if field.is_blank(value) else value
    return None if value is ABSENT else normalize(value, field)


def as_multiset(
    declared: list[Any], observed: list[Any], shape: Shape, equivalent: Callable[[Any, Any], bool]
) -> Alignment:
    """Pair equal items first, then maps that share at least half their fields."""
    left, right = ([normalize(item, shape.items) for item in side] for side in (declared, observed))
    alignment = by_identity([frozen(item) for item in left], [frozen(item) for item in right])
    partner = {one: other for one, other in alignment if one is not None and other is not None}
    free = {other: _features(right[other]) for one, other in alignment if one is None and other is not None}
    having: dict[Hashable, list[int]] = {}
    for other, features in free.items():
        for feature in features:
            having.setdefault(feature, []).append(other)
    unpaired = {one: _features(left[one]) for one, other in alignment if other is None and one is not None}
    for exact in (True, False):
        for one, features in unpaired.items():
            if one in partner:
                continue
            for other, shared in _most_alike(one, features, having, free):
                alike = 2 * shared >= max(len(features), len(free[other]), 1) or _is_opaque(left[one], right[other])
                if equivalent(declared[one], observed[other]) if exact else alike:
                    partner[one] = other
                    del free[other]
                    break
    return [*((one, partner.get(one)) for one in range(len(declared))), *((None, other) for other in free)]


def as_sequence(declared: Sequence[Hashable], observed: Sequence[Hashable]) -> Alignment:
    """Pair items in their order, in such a way that one inserted item does not make all later ones differ."""
    if len(declared) == len(observed):
        return [(position, position) for position in range(len(declared))]
    shorter = min(len(declared), len(observed))
    head = next((n for n in range(shorter) if declared[n] != observed[n]), shorter)
    tail = next((n for n in range(shorter - head) if declared[-1 - n] != observed[-1 - n]), shorter - head)
    left, right = declared[head : len(declared) - tail], observed[head : len(observed) - tail]
    blocks = [(0, len(left), 0, len(right))]
    if len(left) * len(right) <= _MAX_SEQUENCE_CELLS:
        blocks = [opcode[1:] for opcode in SequenceMatcher(None, left, right).get_opcodes()]
    alignment: Alignment = [(position, position) for position in range(head)]
    for start, end, other_start, other_end in blocks:
        alignment += zip_longest(range(head + start, head + end), range(head + other_start, head + other_end))
    return alignment + [(len(declared) - n, len(observed) - n) for n in range(tail, 0, -1)]


def is_reordered(alignment: Alignment) -> bool:
    order = [other for one, other in alignment if one is not None and other is not None]
    return order != sorted(order)


def _features(item: Any) -> set[Hashable]:
    return {(key, frozen(value)) for key, value in item.items()} if isinstance(item, dict) else set()


def _most_alike(
    position: int, features: set[Hashable], having: dict[Hashable, list[int]], free: dict[int, set[Hashable]]
) -> list[tuple[int, int]]:
    candidates = {
        other for each in features if len(having.get(each, ())) <= _MAX_CANDIDATES for other in having.get(each, ())
    }
    candidates |= set(free) if len(free) <= _MAX_CANDIDATES else {position}
    shared = Counter({other: len(features & free[other]) for other in sorted(candidates) if other in free})
    return shared.most_common(_MAX_CANDIDATES)


def _is_opaque(*values: Any) -> bool:
    return any(isinstance(value, Opaque) for value in values)
