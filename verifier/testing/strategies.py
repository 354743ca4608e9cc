"""Hypothesis strategies for changes to an observed object."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Literal

from hypothesis import strategies as st

from verifier.policy.path import Item, Path, format_path
from verifier.policy.pattern import Pattern, Reach, parse_pattern

Action = Literal["changed", "removed", "added"]

_WORDS = st.text("abcxyz", min_size=1, max_size=6)


@dataclass(frozen=True, repr=False)
class Change:
    """One edit to an observed object. It prints without values, which may be secret."""

    action: Action
    path: str
    before: dict[str, Any]
    after: dict[str, Any]

    def __repr__(self) -> str:
        return f"<{self.action} {self.path}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))


def changes(observed: Mapping[str, Any], *, outside: str | Iterable[str] = ()) -> st.SearchStrategy[Change]:
    """A value changed, or a field or list item removed or added, anywhere but at or below the JSONPaths `outside`."""
    before = deepcopy(dict(observed))
    spared = [parse_pattern(text) for text in ([outside] if isinstance(outside, str) else outside)]
    edits = [(action, path) for path, value in _places(before) for action in _actions(path, value, spared)]
    if not edits:
        raise ValueError("`outside` leaves nothing to change")

    def change(index: int, word: str, number: int) -> Change:
        return _edited(before, *edits[index], word, number)

    # A closure, because Hypothesis prints a strategy's arguments.
    drawn = st.tuples(st.sampled_from(range(len(edits))), _WORDS, st.integers(-9, 9).filter(bool))
    return drawn.map(lambda choice: change(*choice))


def _places(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    yield path, value
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _places(inner, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _places(item, (*path, Item(index, index, item, item)))


def _actions(path: Path, value: Any, spared: list[Pattern]) -> Iterator[Action]:
    def is_spared(place: Path) -> bool:
        return any(pattern.reach(place) is Reach.COVERS for pattern in spared)

    if is_spared(path):
        return
    if not isinstance(value, dict | list):
        yield "changed"
    elif not is_spared((*path, "added" if isinstance(value, dict) else Item(None, len(value), observed="added"))):
        yield "added"
    if path and not any(is_spared(place) for place, _ in _places(value, path)):
        yield "removed"


def _edited(before: dict[str, Any], action: Action, path: Path, word: str, number: int) -> Change:
    after = deepcopy(before)
    steps = [step if isinstance(step, str) else step.index for step in path]
    holder: Any = after
    for step in steps if action == "added" else steps[:-1]:
        holder = holder[step]
    if action == "removed":
        del holder[steps[-1]]
    elif action == "changed":
        holder[steps[-1]] = _other(holder[steps[-1]], word, number)
    elif isinstance(holder, dict):
        key = word
        while key in holder:
            key += word
        holder[key], path = word, (*path, key)
    else:
        path = (*path, Item(None, len(holder)))
        holder.append(_other(holder[-1], word, number) if holder else word)
    return Change(action, format_path(path), before, after)


def _other(value: Any, word: str, number: int) -> Any:
    """A different value of the same shape. All of an item's own scalars differ, so its key does too."""
    match value:
        case bool():
            return not value
        case int() | float():
            return value + number
        case str():
            return value + word
        case dict():
            return {
                key: each if isinstance(each, dict | list) else _other(each, word, number)
                for key, each in value.items()
            }
        case list():
            return [*value, word]
    return word
