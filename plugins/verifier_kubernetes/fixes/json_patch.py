"""A JSON patch that undoes some differences of one object, and that first tests all that it relies on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from verifier.plugin import ABSENT, Mismatch, Path, holds_opaque, shown_value
from verifier_kubernetes.fixes.companions import below
from verifier_kubernetes.nodes import Node

Operation = dict[str, Any]
Steps = tuple[str | int, ...]


class _Items(list[Any]):
    """A list whose items remember which they are, while others are put in, taken out and moved."""

    def __init__(self, items: Sequence[Any]) -> None:
        super().__init__(items)
        self.marks: list[int] = list(range(len(items)))
        """An item's observed position, or for one that was put back, `~` of its declared position."""
        self.declared: dict[int, int] = {}
        """The mark for each declared position. It is filled when an item is first put back."""


class Patcher:
    """Keeps the object as it would be after the patches so far, so that a second patch can follow the first."""

    def __init__(self, desired: Node, observed: Node) -> None:
        self._desired, self._value = desired, _marked(observed)
        self._tests: dict[Steps, Any] = {}
        self._lengths: dict[Steps, int] = {}
        self._changes: list[Operation] = []

    def patch(self, mismatches: Sequence[Mismatch]) -> list[Operation]:
        self._tests, self._lengths, self._changes = {("metadata", "uid"): self._value["metadata"]["uid"]}, {}, []
        mismatches = _outermost(mismatches)
        for each in mismatches:
            self._guard(each)
        # Lists are put in order first, so that an item which comes back finds its place.
        for each in sorted(mismatches, key=lambda each: not each.reordered):
            self._undo(each)
        return [*self._guards(), *self._changes]

    def _guards(self) -> Iterator[Operation]:
        for steps, value in self._tests.items():
            if not any(steps[:end] in self._tests for end in range(1, len(steps))):
                yield _operation("test", steps, value=value)
        for steps, length in self._lengths.items():
            # A patch cannot ask for a length, but it can append a mark and test where that has landed.
            yield _operation("add", (*steps, "-"), value="end")
            yield _operation("test", (*steps, length), value="end")
            yield _operation("remove", (*steps, length))

    def _guard(self, mismatch: Mismatch) -> None:
        """The API server passes a test for null if the field is absent."""
        value, declared = self._value, self._desired
        steps: Steps = ()
        for step in mismatch.path:
            if value is None:
                break
            if isinstance(step, str):
                value, declared, steps = value.get(step), below(declared, step), (*steps, step)
            elif step.observed_index is None:
                return self._guard_list(steps, value, declared, step.keys)
            else:
                at = value.marks.index(step.observed_index)
                if not step.keys:
                    self._guard_list(steps, value, declared, ())
                self._guard_keys((*steps, at), value[at], step.keys)
                value, declared, steps = value[at], below(declared, step.desired_index), (*steps, at)
        if mismatch.reordered:
            self._guard_list(steps, value, declared, ())
        elif value is None or not mismatch.secret:
            self._tests[steps] = _plain(value)
        return None

    def _guard_list(self, steps: Steps, items: _Items, declared: Any, keys: Sequence[str]) -> None:
        """Test that the list has the same items in the same places, as far as that shows no secret."""
        if steps in self._tests or steps in self._lengths:
            return
        shown = shown_value(items, next(step for step in reversed(steps) if isinstance(step, str)))
        # What stands opposite a declared secret may be that secret, even if nothing else gives it away.
        showable = [item == shown[at] for at, item in enumerate(items)] if not holds_opaque(declared) else []
        if not items or (showable and all(showable) and not keys):
            self._tests[steps] = _plain(items)
            return
        self._lengths[steps] = len(items)
        for at, item in enumerate(items):
            if showable and showable[at] and not keys:
                self._tests[*steps, at] = _plain(item)
            else:
                self._guard_keys((*steps, at), item, keys or ("name",))

    def _guard_keys(self, steps: Steps, item: Any, keys: Sequence[str]) -> None:
        for key in keys if isinstance(item, dict) else ():
            if shown_value(item.get(key), key) == item.get(key):
                self._tests[*steps, key] = _plain(item.get(key))

    def _undo(self, mismatch: Mismatch) -> None:
        if mismatch.reordered:
            return self._reorder(*self._reach(mismatch.path, []), mismatch)
        last = mismatch.path[-1]
        steps, parent = self._reach(mismatch.path[:-1], {} if isinstance(last, str) else [])
        if isinstance(last, str):
            self._set(steps, parent, last, mismatch.desired)
        elif last.observed_index is None:
            self._insert(steps, parent, last.desired_index or 0, mismatch)
        else:
            # An item that differs from an item of a default list has no declared value, but it has a place.
            wanted = mismatch.desired if mismatch.desired is not ABSENT or last.desired_index is None else last.desired
            self._set(steps, parent, parent.marks.index(last.observed_index), wanted)
        return None

    def _reach(self, path: Path, empty: Any) -> tuple[Steps, Any]:
        """The map or list at this path. What is missing on the way there is added."""
        value: Any = self._value
        steps: Steps = ()
        for depth, step in enumerate(path, 1):
            at = step if isinstance(step, str) else value.marks.index(step.observed_index)
            if isinstance(at, str) and value.get(at) is None:
                holder = empty if depth == len(path) else {} if isinstance(path[depth], str) else []
                self._set(steps, value, at, holder)
            value, steps = value[at], (*steps, at)
        return steps, value

    def _set(self, steps: Steps, parent: Any, at: str | int, value: Any) -> None:
        exists = isinstance(at, int) or at in parent
        if value is not ABSENT:
            self._changes.append(_operation("replace" if exists else "add", (*steps, at), value=value))
            parent[at] = _marked(value)
        elif exists:
            self._changes.append(_operation("remove", (*steps, at)))
            del parent[at]
            if isinstance(at, int):
                del parent.marks[at]

    def _insert(self, steps: Steps, items: _Items, position: int, mismatch: Mismatch) -> None:
        """The item goes behind the nearest of those that are declared before it."""
        if not items.declared:
            items.declared = {
                one: ~one if other is None else other for one, other in mismatch.partners if one is not None
            }
        earlier = (items.declared[each] for each in reversed(range(position)))
        at = next((items.marks.index(mark) + 1 for mark in earlier if mark in items.marks), 0)
        self._changes.append(_operation("add", (*steps, at), value=mismatch.desired))
        items.insert(at, _marked(mismatch.desired))
        items.marks.insert(at, ~position)

    def _reorder(self, steps: Steps, items: _Items, mismatch: Mismatch) -> None:
        """Moving an item does not print it, so this works for secrets too. Undeclared items keep their places."""
        paired = sorted((one, other) for one, other in mismatch.partners if one is not None and other is not None)
        places = sorted(items.marks.index(mark) for _, mark in paired)
        wanted = list(items.marks)
        for place, (_, mark) in zip(places, paired, strict=True):
            wanted[place] = mark
        for to, mark in enumerate(wanted):
            if (at := items.marks.index(mark)) != to:
                self._changes.append(_operation("move", (*steps, to)) | {"from": _pointer((*steps, at))})
                items.insert(to, items.pop(at))
                items.marks.insert(to, items.marks.pop(at))


def _place_of(path: Path) -> tuple[Any, ...]:
    """The path in a form that can be hashed."""
    return tuple(step if isinstance(step, str) else (step.desired_index, step.observed_index) for step in path)


def _outermost(mismatches: Sequence[Mismatch]) -> list[Mismatch]:
    """What lies inside a value that is removed or replaced goes with it."""
    whole = {_place_of(each.path) for each in mismatches if not each.reordered}
    return [
        each for each in mismatches if not any(_place_of(each.path[:end]) in whole for end in range(len(each.path)))
    ]


def _marked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _marked(inner) for key, inner in value.items()}
    return _Items(list(map(_marked, value))) if isinstance(value, list) else value


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else value


def _operation(op: str, steps: Steps, **more: Any) -> Operation:
    return {"op": op, "path": _pointer(steps), **more}


def _pointer(steps: Steps) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)
