"""Lay an overlay on the new version of one object, and find where the two disagree."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from verifier.engine import alignment
from verifier.engine.differ import Differ
from verifier.engine.normalize import frozen, identical
from verifier.engine.shape import Shape
from verifier.model.schema import ABSENT
from verifier.policy.path import Item, Path, format_path

DIRECTIVE = "$patch"


class NotComparableError(Exception):
    """The text is safe to show."""


@dataclass(frozen=True, slots=True)
class Clash:
    path: Path
    """Its items hold their position in the overlay."""
    old: Any
    new: Any
    overlay: Any
    """What the customer gets by keeping the overlay."""


def same(one: Any, other: Any, shape: Shape) -> bool:
    if one is ABSENT or other is ABSENT:
        return one is other
    return identical(one, other) or not Differ().compare(one, other, shape)


def patched(base: Any, patch: Any, shape: Shape) -> Any:
    return OverlayMerge(lambda clash: clash.overlay).value(base, base, patch, shape)


@dataclass(frozen=True, slots=True)
class OverlayMerge:
    settle: Callable[[Clash], Any]
    """Gives the value that stands."""
    reopened: Callable[[Path], bool] = lambda path: False
    """Where the overlay clashes even with a standard that did not change."""

    def value(self, old: Any, new: Any, patch: Any, shape: Shape, path: Path = ()) -> Any:
        if patch is ABSENT:
            return new
        if not self.reopened(path) and not _deletes(patch, path):
            # A container that the standard removed or replaced is judged whole, below.
            kept = type(new) is type(patch) or (old is new and type(old) is not type(patch))
            before, after = (side if type(side) is type(patch) else type(patch)() for side in (old, new))
            if kept and isinstance(patch, dict):
                merged = self._map(before, after, patch, shape, path)
                return ABSENT if new is ABSENT and patch and not merged else merged
            if kept and isinstance(patch, list) and (keys := _keys(before, after, patch, shape, path)):
                items = self._list(before, after, patch, keys, shape, path)
                return ABSENT if new is ABSENT and not items else items
            if old is new:
                return patch
        unchanged = same(old, new, shape)
        if _deletes(patch, path):
            wanted = ABSENT
        elif unchanged or new is not ABSENT or not path or patched(ABSENT, patch, shape) is not ABSENT:
            wanted = patched(new if unchanged else old, patch, shape)
        else:
            return ABSENT  # The overlay only deletes, inside what the standard removed.
        if same(wanted, new, shape) or (unchanged and not self.reopened(path)):
            return wanted
        return self.settle(Clash(path, old, new, wanted))

    def _map(self, old: Any, new: Any, patch: dict[str, Any], shape: Shape, path: Path) -> dict[str, Any]:
        merged = dict(new)
        for key, inner in patch.items():
            merged[key] = self.value(old.get(key, ABSENT), new.get(key, ABSENT), inner, shape.child(key), (*path, key))
        return {key: value for key, value in merged.items() if value is not ABSENT}

    def _list(self, old: Any, new: Any, patch: list[Any], keys: tuple[str, ...], shape: Shape, path: Path) -> list[Any]:
        before, merged, patches = ({_key(item, shape): item for item in side} for side in (old, new, patch))
        for index, (key, item) in enumerate(patches.items()):
            named = item | {each: alignment.key_value(item, each, shape) for each in keys}
            step = Item(index, None, named, keys=keys)
            merged[key] = self.value(before.get(key, ABSENT), merged.get(key, ABSENT), item, shape.items, (*path, step))
        return [item for item in merged.values() if item is not ABSENT]


def _deletes(patch: Any, path: Path) -> bool:
    if isinstance(patch, dict) and DIRECTIVE in patch:
        if patch[DIRECTIVE] != "delete":
            raise NotComparableError(f"{format_path(path)}: `{DIRECTIVE}` can only be `delete`")
        return True
    return patch is None


def _key(item: dict[str, Any], shape: Shape) -> Hashable:
    return alignment.key_of(item, shape) if shape.keys else frozen(item["name"])


def _keys(old: Any, new: Any, patch: list[Any], shape: Shape, path: Path) -> tuple[str, ...]:
    """Empty for a list that is one value. Where no schema describes the list, items that all have names are keyed."""
    items, keys = [*old, *new, *patch], shape.keys
    maps = all(isinstance(item, dict) for item in items)
    if not keys and shape.schema.items is None and maps and all("name" in item for item in items):
        keys = ("name",)
    if not (patch and keys):
        if any(isinstance(item, dict) and DIRECTIVE in item for item in patch):
            raise NotComparableError(f"{format_path(path)}: `{DIRECTIVE}` stands in a list without keys")
        return ()
    if not maps or any(all(item.get(key) is None for key in keys) for item in items):
        raise NotComparableError(f"{format_path(path)}: an item lacks its key ({', '.join(keys)})")
    if any(len({_key(item, shape) for item in side}) < len(side) for side in (old, new, patch)):
        raise NotComparableError(f"{format_path(path)}: two items have one key ({', '.join(keys)})")
    return keys
