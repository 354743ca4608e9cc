"""Merge all the layers of one object, and record which layer set each field."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from typing import Any

from verifier.engine.merge import by_key, deletes, has_unique_keys, is_directive
from verifier.engine.normalize import frozen
from verifier.engine.shape import Shape
from verifier.layers.fields import Claim, Field, LayerSetting, Wording, covered, leaves
from verifier.model.errors import InputError, Problem
from verifier.model.schema import ABSENT
from verifier.policy.formats import Level, Precedence
from verifier.policy.path import Item, Path, format_path
from verifier.secrets.masks import shown_value

IDENTITY = [("apiVersion",), ("kind",), ("name",), ("namespace",), ("metadata", "name"), ("metadata", "namespace")]


@dataclass(slots=True)
class Cited:
    """The file and line that each part of a merged value came from. A `Document` uses it to cite places."""

    file: str
    line: int
    children: dict[str | int, Cited] = field(default_factory=dict)
    comment = text = ""
    repeats = ()
    may_repeat_keys = False

    @property
    def root(self) -> Cited:
        return self

    def duplicate_keys(self) -> Iterator[tuple[str, int]]:
        return iter(())


@dataclass(slots=True)
class Merged:
    value: Any = field(repr=False)
    shown: Any
    cited: Cited


class Merge:
    """Maps merge by key, and keyed lists by item. Anything else is replaced whole, and a null deletes."""

    def __init__(self, name: str, policy: Precedence, *, identified: bool) -> None:
        self.name = name
        self.fields: list[Field] = []
        self.conflicts: list[Problem] = []
        self.unresolved: list[Problem] = []
        self._identified = identified
        self._wording = Wording(policy)
        self._levels = {level.name: level for level in policy.rules}

    def merged(self, claims: Sequence[Claim], shape: Shape, path: Path = ()) -> Merged:
        """Merge the claims, which come lowest layer first. The value is ABSENT if a layer deletes it."""
        claims = [self._directed(claim, path, is_lowest=not index) for index, claim in enumerate(claims)]
        start = len(claims)
        while start and _merges(claims[start - 1].value, claims[-1].value, shape):
            start -= 1
        if not any(claim.value for claim in claims[start:]):
            return self._leaf(claims, shape, path)
        replaced, live = claims[:start], claims[start:]
        if replaced:
            contested = self._contested(claims, shape, path)
            earlier = [self._wording.setting(claim, path) for claim in reversed(replaced)]
        first = len(self.fields)
        result = self._map(live, shape, path) if isinstance(live[-1].value, dict) else self._list(live, shape, path)
        for each in self.fields[first:] if replaced else ():
            each.overrode += earlier
            if contested:
                each.overrode[:0] = filter(None, [each.winner])
                each.state, each.winner = "conflict", None
        return result

    def _directed(self, claim: Claim, path: Path, *, is_lowest: bool) -> Claim:
        """Turn `$patch: delete` into a null for the item, map or object that it stands in. Refuse other directives."""
        if claim.literal or not isinstance(claim.value, dict) or not any(map(is_directive, claim.value)):
            return claim
        if not deletes(claim.value):
            raise self._misplaced(claim, path, "has a patch directive other than `$patch: delete`")
        if is_lowest:
            raise self._misplaced(claim, path, "has `$patch: delete`, but no lower layer sets it")
        return replace(claim, value=None, sealed=None)

    def _misplaced(self, claim: Claim, path: Path, fault: str) -> InputError:
        next_step = "Use `$patch: delete` on an object, a map or an item of a keyed list that a lower layer has."
        return InputError(Problem(f"{self.name} {format_path(path)} {fault}", next_step, *claim.place))

    def _map(self, claims: Sequence[Claim], shape: Shape, path: Path) -> Merged:
        result = Merged({}, {}, _cited(claims[0]))
        for key, inner in _parts(claims, shape).items():
            names_it = self._is_identity((*path, key)) or (path and isinstance(path[-1], Item) and key in path[-1].keys)
            if names_it and all(each.value == inner[0].value for each in inner):
                inner = inner[:1]
            part = self.merged(inner, shape.child(key), (*path, key))
            result.cited.children[key] = part.cited
            if part.value is not ABSENT:
                result.value[key], result.shown[key] = part.value, part.shown
        for key in shape.fixed_defaults:
            child = shape.child(key)
            if key not in result.value:
                rule = next(each.label for each in child.defaults if not each.allocated)
                setting = LayerSetting(shown_value(child.fixed_default, key), rule, None, None)
                self.fields.append(Field((*path, key), "default", setting, cost=child.cost))
        return result

    def _list(self, claims: Sequence[Claim], shape: Shape, path: Path) -> Merged:
        result = Merged([], [], _cited(claims[0]))
        for index, inner in enumerate(_parts(claims, shape).values()):
            keys = tuple(key for key in shape.keys if key in inner[0].value)
            hidden = any(self._wording.shown(inner[0].child(key), (*path, key)) != inner[0].value[key] for key in keys)
            step = Item(index, None, inner[0].value, keys=keys)
            part = self.merged(
                inner, shape.items, (*path, _Unnamed(index, None, step.desired, keys=keys) if hidden else step)
            )
            if part.value is not ABSENT:
                result.cited.children[len(result.value)] = part.cited
                result.value.append(part.value)
                result.shown.append(part.shown)
        return result

    def _leaf(self, claims: Sequence[Claim], shape: Shape, path: Path) -> Merged:
        winner = claims[-1]
        if not winner.literal and _holds_directive(winner.value):
            raise self._misplaced(winner, path, "is replaced whole, so a patch directive has no meaning in it")
        settings = [self._wording.setting(claim, path) for claim in reversed(claims)]
        deleted = winner.value is None and (len(claims) > 1 or winner.rank > (0, 0))
        state = "deleted" if deleted else self._wording.state(winner, path)
        if self._contested(claims, shape, path):
            self.fields.append(Field(path, "conflict", None, settings, shape.cost))
        else:
            self.fields.append(Field(path, state, settings[0], settings[1:], shape.cost))
        if state == "unresolved":
            self.unresolved.append(unresolved(self.name, path, winner))
        return Merged(ABSENT if deleted else winner.value, settings[0].value, _cited(winner, deep=True))

    def _is_identity(self, path: Path) -> bool:
        return self._identified and path in IDENTITY

    def _contested(self, claims: Sequence[Claim], shape: Shape, path: Path) -> bool:
        """Record the conflicts among claims that do not all merge, and return whether there were any."""
        before, where = len(self.conflicts), f"{self.name} {format_path(path)}"
        pairs = [(a, b) for a, b in combinations(claims, 2) if a.rank == b.rank]
        for first, second in pairs:
            if not _merges(first.value, second.value, shape) or _overlap(first.value, second.value):
                file, line = first.place
                message = f"{where} has two owners at the level {second.level}; the other is {file}:{line}"
                next_step = "Set it in one of them, or put them at different levels."
                self.conflicts.append(Problem(message, next_step, *second.place, "layer-conflict"))
        for index, claim in enumerate(claims):
            level = self._levels.get(claim.level)
            if level is None or (self._is_identity(path) and not index):
                continue
            if path and isinstance(item := path[-2 if len(path) > 1 else -1], Item) and path[-1] in item.keys:
                continue
            # Replacing or deleting a value changes all that was in it.
            wiped = [each for each in claims[:index] if not _merges(each.value, claim.value, shape)]
            if not all(_may_set(level, at) for each in (claim, *wiped) for at, _ in leaves(each.value, path)):
                message = f"{where} is outside the remit of the level {level.name}"
                next_step = "Move it to a level that may set it, or change the Precedence policy."
                self.conflicts.append(Problem(message, next_step, *claim.place, "layer-conflict"))
        return len(self.conflicts) > before


class _Unnamed(Item):
    """A list item whose key is a secret, so paths name it by its position."""

    def __str__(self) -> str:
        return f"[{self.index}]"


def unresolved(name: str, path: Path, claim: Claim) -> Problem:
    message = f"{name} {format_path(path)} holds an unresolved expression"
    next_step = "Set it in a higher layer, or list the path under `literal` in a Precedence policy."
    return Problem(message, next_step, *claim.place, "unresolved-expression")


def _parts(claims: Sequence[Claim], shape: Shape) -> dict[Any, list[Claim]]:
    """The claims on each field of these maps, or on each item of these keyed lists, in order of first appearance."""
    parts: dict[Any, list[Claim]] = {}
    for claim in claims:
        for index, key in enumerate(by_key(claim.value, partial(_key, shape=shape))):
            parts.setdefault(key, []).append(claim.child(key if isinstance(claim.value, dict) else index))
    return parts


def _holds_directive(value: Any) -> bool:
    return any(is_directive(step) for path, _ in leaves(value) for step in path)


def _may_set(level: Level, path: Path) -> bool:
    return (level.paths is None or covered(level.paths, path)) and not covered(level.excepted, path)


def _overlap(first: Any, second: Any) -> bool:
    if isinstance(first, dict) and isinstance(second, dict):
        return any(_overlap(first[key], second[key]) for key in first.keys() & second.keys())
    return True


def _merges(lower: Any, upper: Any, shape: Shape) -> bool:
    if isinstance(lower, dict) and isinstance(upper, dict):
        return True
    return _is_keyed(lower, shape) and _is_keyed(upper, shape)


def _is_keyed(value: Any, shape: Shape) -> bool:
    """Whether the value is a list that merges by item. An empty list is not, so it clears the lower layers' items."""
    if not (shape.keys and isinstance(value, list) and value):
        return False
    named = all(isinstance(item, dict) and item.keys() & set(shape.keys) for item in value)
    return named and has_unique_keys(value, partial(_key, shape=shape))


def _key(item: dict[str, Any], shape: Shape) -> Hashable:
    return tuple(frozen(item.get(key, shape.items.child(key).fixed_default)) for key in shape.keys)


def _cited(claim: Claim, *, deep: bool = False) -> Cited:
    file, line = claim.place
    cited = Cited(file, line or 1)
    if deep and isinstance(claim.value, dict | list):
        steps = claim.value if isinstance(claim.value, dict) else range(len(claim.value))
        cited.children = {step: _cited(claim.child(step), deep=True) for step in steps}
    return cited
