"""The two sides of a difference, in the form that is safe to show."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any

from verifier.engine.differ import Difference
from verifier.engine.normalize import normalize
from verifier.model.opaque import MASK, Sealed, Unknowable
from verifier.model.schema import ABSENT
from verifier.policy.path import Item, Path, value_name
from verifier.secrets.masks import shown_value
from verifier.secrets.opposites import masked_like


def shown_sides(difference: Difference, *, whole: bool = False) -> tuple[Any, Any]:
    """The desired and the observed value. A text is cut down to the lines that differ, unless `whole` is set."""
    desired, observed, shape = difference.desired, difference.observed, difference.shape
    if difference.reordered and shape.keys:
        desired, observed = ([_named(item, shape.keys) for item in side] for side in (desired, observed))
    elif desired is ABSENT and type(observed) is dict:
        observed = normalize(observed, shape) or observed
    return shown_pair(desired, observed, difference.path, whole=whole)


def _named(item: Any, keys: tuple[str, ...]) -> Any:
    if not isinstance(item, dict):
        return item
    return item.get(keys[0]) if len(keys) == 1 else {key: item.get(key) for key in keys}


def shown_pair(desired: Any, observed: Any, path: Path, *, whole: bool = False) -> tuple[Any, Any]:
    name = (path[-1].flag if path and isinstance(path[-1], Item) else "") or value_name(path)
    left, right = _shown(desired, observed, name), _shown(observed, desired, name)
    if isinstance(left, str) and isinstance(right, str) and not whole:
        return _differing_lines(left, right)
    return left, right


def _shown(value: Any, opposite: Any, name: str) -> Any:
    """Mask the value. If the other side is a secret or a generated value, this one is probably secret too."""
    if value is ABSENT or isinstance(value, Unknowable) or (isinstance(value, Sealed) and not value.outline):
        return shown_value(value)
    if isinstance(opposite, Sealed) and opposite.outline:
        shown = shown_value(value, name)
        return masked_like(shown, opposite.outline) if isinstance(shown, str) else shown
    is_secret = isinstance(opposite, Sealed) or (isinstance(opposite, Unknowable) and opposite.may_be_secret)
    return shown_value(Sealed() if is_secret else value, name)


def _differing_lines(desired: str, observed: str) -> tuple[str, str]:
    """Replace each run of equal lines with a note. Masked lines stay, since what they hide may differ."""
    left, right = desired.split("\n"), observed.split("\n")
    if desired.endswith("\n") and observed.endswith("\n"):
        del left[-1], right[-1]
    if max(len(left), len(right)) < 2:
        return desired, observed
    kept: tuple[list[str], list[str]] = [], []
    done, first_equal = (0, 0), None
    for one, other in [*_equal_lines(left, right), (len(left), len(right))]:
        is_equal = one < len(left) and bool(MASK not in left[one] and (left[one] or one < len(left) - 1))
        if first_equal is not None and ((one, other) != done or not is_equal):
            for side in kept:
                side.append(_note(first_equal + 1, done[0]))
            first_equal = None
        kept[0].extend(left[done[0] : one + (not is_equal)])
        kept[1].extend(right[done[1] : other + (not is_equal)])
        if is_equal and first_equal is None:
            first_equal = one
        done = one + 1, other + 1
    end = "\n" if desired.endswith("\n") and observed.endswith("\n") else ""
    return "\n".join(kept[0]) + end, "\n".join(kept[1]) + end


def _note(first: int, last: int) -> str:
    return f"(line {first} is as declared)" if first == last else f"(lines {first} to {last} are as declared)"


def _equal_lines(left: list[str], right: list[str]) -> Iterator[tuple[int, int]]:
    """The positions of the lines that the two texts share. This takes one pass, where difflib may be quadratic.

    At two unequal lines, the one that turns up sooner in the other text is kept for a match, and the other is skipped.
    """
    ahead = [_positions(left), _positions(right)]

    def distance(line: str, side: int, position: int) -> float:
        places = ahead[side][line]
        while places and places[0] < position:
            places.popleft()
        return places[0] - position if places else float("inf")

    one = other = 0
    while one < len(left) and other < len(right):
        if left[one] == right[other]:
            yield one, other
            one, other = one + 1, other + 1
        elif left[one + 1 : one + 3] == right[other + 1 : other + 3]:  # One line replaces another.
            one, other = one + 1, other + 1
        elif distance(left[one], 1, other) < distance(right[other], 0, one):
            other += 1
        else:
            one += 1


def _positions(lines: list[str]) -> dict[str, deque[int]]:
    positions: dict[str, deque[int]] = defaultdict(deque)
    for position, line in enumerate(lines):
        positions[line].append(position)
    return positions
