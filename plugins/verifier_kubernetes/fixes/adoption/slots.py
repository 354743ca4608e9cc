"""Places that hold settings, such as a release's values: in a file, or in a declared object."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol
from weakref import WeakKeyDictionary

from verifier.plugin import (
    ABSENT,
    Drafts,
    Edit,
    Entry,
    InputError,
    Item,
    Mismatch,
    Opaque,
    Problem,
    ResourceId,
    adopt_into,
    holds_opaque,
)
from verifier_kubernetes.nodes import Node, child

Steps = tuple[str | int, ...]


class Slot(Protocol):
    @property
    def carrier(self) -> tuple[ResourceId, Steps] | None:
        """The declared object and the part of it that change with this slot."""

    def get(self, drafts: Drafts) -> Any:
        """None if nothing is there. It must not be changed in place."""

    def put(self, drafts: Drafts, value: Any) -> None: ...


@dataclass(frozen=True)
class FileSlot:
    file: Path
    index: int = 0
    steps: Steps = ()
    carrier: None = None

    def get(self, drafts: Drafts) -> Any:
        return _below(drafts.value(self.file, self.index), self.steps)

    def put(self, drafts: Drafts, value: Any) -> None:
        holder = drafts.value(self.file, self.index)
        if self.steps:
            _set(holder, self.steps, value)
        else:
            holder.clear()
            holder.update(value)


@dataclass(frozen=True, repr=False)
class DeclaredObject:
    """A change to it is adopted as if it had been observed, so it lands in the overlay if one builds the object."""

    entry: Entry
    value: Node
    """With any secrets in the clear."""
    cause: Mismatch
    edits: Callable[[Mismatch], Iterator[Edit]]
    _states: WeakKeyDictionary[Drafts, Node] = field(default_factory=WeakKeyDictionary)

    def now(self, drafts: Drafts) -> Node:
        return self._states.get(drafts, self.value)

    def change(self, drafts: Drafts, steps: Steps, new: Any) -> None:
        for key, value in changes(_below(self.now(drafts), steps), new, steps):
            if holds_opaque(_below(self.entry.value, key)):
                raise InputError(Problem(f"the value to change in {self.entry.id} holds a secret", "Edit it by hand."))
            before, after = self.now(drafts), deepcopy(self.now(drafts))
            path = tuple(
                Item(step, step, _below(before, key[:depth]), {}) if isinstance(step, int) else step
                for depth, step in enumerate(key, 1)
            )
            old = child(_below(before, key[:-1])).get(str(key[-1]), ABSENT)
            sides = replace(self.entry, value=before), replace(self.entry, value=after)
            pair = replace(self.cause.pair, id=self.entry.id, desired=sides[0], observed=sides[1:])
            mismatch = Mismatch(self.cause.finding, pair, path, old, value)
            self._make(mismatch, drafts)
            adopt_into(after, mismatch)
            self._states[drafts] = after

    def _make(self, mismatch: Mismatch, drafts: Drafts) -> None:
        for edit in self.edits(mismatch):
            with suppress(LookupError):
                return edit.make(drafts)
        raise LookupError


@dataclass(frozen=True)
class ObjectSlot:
    holder: DeclaredObject
    steps: Steps

    @property
    def carrier(self) -> tuple[ResourceId, Steps]:
        return self.holder.entry.id, self.steps

    def get(self, drafts: Drafts) -> Any:
        return _below(self.holder.now(drafts), self.steps)

    def put(self, drafts: Drafts, value: Any) -> None:
        self.holder.change(drafts, self.steps, value)


def changes(old: Any, new: Any, key: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """Each value that differs, or ABSENT. Like Helm, it looks into maps, and takes everything else whole."""
    if isinstance(new, dict) and (isinstance(old, dict) or new):
        for name in child(old) | new:
            yield from changes(child(old).get(name, ABSENT), new.get(name, ABSENT), (*key, name))
    elif old != new or type(old) is not type(new):
        yield key, new


def _below(value: Any, steps: Steps) -> Any:
    for step in steps:
        if isinstance(value, Opaque):
            break
        value = child(value).get(step) if isinstance(step, str) else value[step]
    return value


def _set(holder: Any, steps: Steps, value: Any) -> None:
    for step in steps[:-1]:
        if isinstance(step, str) and holder.get(step) is None:
            holder[step] = {}
        holder = holder[step]
    holder[steps[-1]] = value
