"""The places that give a Helm release its values, and how a new value is written into them."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from verifier.plugin import ABSENT, Drafts, InputError, Problem, parse
from verifier_kubernetes.fixes.adoption.slots import Slot, changes
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.sources.helm_flags import nested

Key = tuple[str, ...]


@dataclass(frozen=True, repr=False)
class ValueLayer:
    """Values that cannot be edited. `name` says where they come from."""

    name: str
    fixed: Node = field(default_factory=dict)
    takes_new: bool = False
    """Whether a key that it does not have may be added to it."""
    is_last_resort: bool = False
    note: str = ""

    def load(self, drafts: Drafts) -> Node:
        return self.fixed

    def store(self, drafts: Drafts, values: Node) -> None:
        raise InputError(Problem(f"the value comes from {self.name}, which cannot be edited", "Change it there."))


@dataclass(frozen=True, repr=False, kw_only=True)
class WrittenLayer(ValueLayer):
    """With `is_text`, the slot holds a text of YAML."""

    slot: Slot
    is_text: bool = False

    def load(self, drafts: Drafts) -> Node:
        written = self.slot.get(drafts)
        if self.is_text:
            return child(next((each.value for each in parse(text(written), self.name)), None))
        return child(written)

    def store(self, drafts: Drafts, values: Node) -> None:
        self.slot.put(drafts, drafts.embedded(text(self.slot.get(drafts)), values) if self.is_text else values)


@dataclass(frozen=True, repr=False, kw_only=True)
class FlagLayer(WrittenLayer):
    """Keys as `--set` takes them: a map, or a list of `name` and `value`."""

    def load(self, drafts: Drafts) -> Node:
        written = self.slot.get(drafts)
        listed = {text(each.get("name")): each["value"] for each in map(child, sequence(written)) if "value" in each}
        return child(reduce(_joined, (nested(*each) for each in (child(written) | listed).items()), {}))

    def store(self, drafts: Drafts, values: Node) -> None:
        before, written = self.load(drafts), deepcopy(self.slot.get(drafts))
        if isinstance(written, list):
            for each in map(child, list(written)):
                value = _at_flag(values, text(each.get("name"))) if "value" in each else None
                if value is ABSENT:
                    written.remove(each)
                elif value is not None and value != each["value"]:
                    each["value"] = as_text(value) if isinstance(each["value"], str) else value
        else:
            written = {key: value for key in child(written) if (value := _at_flag(values, key)) is not ABSENT}
            for key, value in changes(before, values):
                if value is not ABSENT and value_at(before, key) is ABSENT:
                    written[".".join(step.replace(".", "\\.") for step in key)] = value
        self.slot.put(drafts, written)


@dataclass(frozen=True)
class ValueStack:
    """The chart's defaults, and then the layers in the order in which they override each other."""

    defaults: Node
    layers: Sequence[ValueLayer]

    def given(self, drafts: Drafts) -> Node:
        return reduce(merged, (layer.load(drafts) for layer in self.layers), {})

    def effective(self, drafts: Drafts) -> Node:
        return child(merged(self.defaults, self.given(drafts)))

    def write(self, drafts: Drafts, key: Key, new: Any, into: int | None) -> None:
        """Each changed value goes into the layer `into`, or into the later one that would override it there."""
        for path, value in changes(value_at(self.effective(drafts), key), new, key):
            loaded = [layer.load(drafts) for layer in self.layers]
            holders = [index for index, values in enumerate(loaded) if value_at(values, path) is not ABSENT]
            if not (possible := [*holders, *([] if into is None else [into])]):
                message = f"the value `{'.'.join(path)}` would adopt it, but the release has no values file of its own"
                raise InputError(Problem(message, "Give it one. The chart is never edited."))
            index = max(possible)
            is_inherited = any(value_at(each, path) is not ABSENT for each in (self.defaults, *loaded[:index]))
            written = None if value is ABSENT and is_inherited else value
            self.layers[index].store(drafts, with_value(loaded[index], path, written))


def merged(lower: Any, upper: Any) -> Any:
    if not (isinstance(lower, dict) and isinstance(upper, dict)):
        return upper
    return lower | {key: merged(lower.get(key), value) for key, value in upper.items()}


def value_at(values: Any, key: Key) -> Any:
    return child(values, *key[:-1]).get(key[-1], ABSENT)


def with_value(values: Any, key: Key, value: Any) -> Node:
    """A copy that has this value at the key, or lacks the key."""
    inner = with_value(child(values).get(key[0]), key[1:], value) if key[1:] else deepcopy(value)
    return {name: each for name, each in (child(values) | {key[0]: inner}).items() if each is not ABSENT}


def as_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _joined(one: Any, other: Any) -> Any:
    """Unlike a file, a flag sets one item of a list and leaves the others."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one | {key: _joined(one.get(key), value) for key, value in other.items()}
    if isinstance(one, list) and isinstance(other, list):
        return [*map(_joined, one, other), *one[len(other) :], *other[len(one) :]]
    return one if other is None else other


def _at_flag(values: Any, flag: str) -> Any:
    shape: Any = nested(flag, ABSENT)
    while shape is not ABSENT:
        step = next(iter(shape), "") if isinstance(shape, dict) else len(shape) - 1
        try:
            shape, values = shape[step], values[step]
        except (LookupError, TypeError):
            return ABSENT
    return values
