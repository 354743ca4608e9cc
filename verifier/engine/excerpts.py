"""Two texts, cut down to the lines in which they differ."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator

from verifier.model.opaque import MASK


def excerpts(desired: str, observed: str) -> tuple[str, str]:
    """A note stands for each run of equal lines. Masked lines stay, since what they hide may differ."""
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
    """In one pass, where difflib may take quadratic time. Of two unequal lines, the one that recurs sooner waits."""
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
