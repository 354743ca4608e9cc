"""Lay one value over another: maps merge by field, keyed lists merge by item, and anything else is replaced whole.

Layers, upgrades, partial updates and policy tests all walk values with `by_key` and `lay_over`. They differ in what
they do where both sides have a value.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from verifier.engine import alignment
from verifier.engine.differ import Differ
from verifier.engine.normalize import frozen, identical
from verifier.engine.shape import Shape
from verifier.model.schema import ABSENT
from verifier.policy.path import Item, Path, format_path

PATCH = "$patch"
"""The key of the only directive that is understood, `$patch: delete`."""
_DIRECTIVE = re.compile(r"\$(patch$|retainKeys$|setElementOrder/|deleteFromPrimitiveList/)")

KeyOf = Callable[[Any], Hashable]
"""Gives the key that identifies an item of a list."""


def is_directive(key: object) -> bool:
    """Whether a map's key is an instruction of a strategic merge patch, rather than the name of a field."""
    return isinstance(key, str) and bool(_DIRECTIVE.match(key))


def deletes(patch: Any) -> bool:
    """A null deletes the field that holds it, and `$patch: delete` deletes the map or item that it stands in."""
    return patch is None or (isinstance(patch, dict) and patch.get(PATCH) == "delete")


def by_key(value: dict[str, Any] | list[Any], key_of: KeyOf = frozen) -> dict[Any, Any]:
    """A map's fields or a list's items, in order, each under the key by which it is matched with the other side."""
    return dict(value) if isinstance(value, dict) else {key_of(item): item for item in value}


def has_unique_keys(items: list[Any], key_of: KeyOf) -> bool:
    return len(by_key(items, key_of)) == len(items)


def lay_over(base: Any, patch: Any, combine: Callable[[Any, Any, Any], Any], key_of: KeyOf = frozen) -> Any:
    """Merge two maps, or two keyed lists, one level deep. The parts of `base` keep their order, and new ones follow.

    Each part of the patch becomes `combine(key, the base's part or ABSENT, the patch's part)`. If that is ABSENT, the
    part is left out.
    """
    merged = by_key(base, key_of)
    for key, part in by_key(patch, key_of).items():
        merged[key] = combine(key, merged.get(key, ABSENT), part)
    kept = {key: part for key, part in merged.items() if part is not ABSENT}
    return kept if isinstance(patch, dict) else list(kept.values())


def merge_patch(base: Any, patch: Any, *, null_deletes: bool = True) -> Any:
    """Apply a JSON merge patch (RFC 7386), which knows no keyed lists and no directives."""
    if not isinstance(patch, dict):
        return patch

    def combine(key: str, below: Any, part: Any) -> Any:
        return ABSENT if part is None and null_deletes else merge_patch(below, part, null_deletes=null_deletes)

    return lay_over(base if isinstance(base, dict) else {}, patch, combine)


class NotComparableError(Exception):
    """The versions of an object cannot be merged. The message is safe to show."""


@dataclass(frozen=True, slots=True)
class Clash:
    """A place where the new version of a value and the overlay disagree."""

    path: Path
    """Its list items hold their positions in the overlay."""
    old: Any
    new: Any
    overlay: Any
    """The value that results if the overlay is kept."""


def same(one: Any, other: Any, shape: Shape) -> bool:
    """Whether two values, either of which may be ABSENT, mean the same."""
    if one is ABSENT or other is ABSENT:
        return one is other
    return identical(one, other) or not Differ().compare(one, other, shape)


@dataclass(frozen=True, slots=True)
class OverlayMerge:
    """A three-way merge: a patch that was written for the old version of a value is laid over the new version."""

    settle: Callable[[Clash], Any]
    """Is called for each clash, and returns the value to use."""
    reopened: Callable[[Path], bool] = lambda path: False
    """Whether the overlay clashes at this path even if the two versions are the same there."""

    def value(self, old: Any, new: Any, patch: Any, shape: Shape, path: Path = ()) -> Any:
        """Raises NotComparableError."""
        if patch is ABSENT:
            return new
        if isinstance(patch, dict) and PATCH in patch and not deletes(patch):
            raise NotComparableError(f"{format_path(path)}: `{PATCH}` can only be `delete`")
        if not self.reopened(path) and not deletes(patch):
            # A map or list that the new version removed or replaced is not entered. It is judged as a whole, below.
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
        if deletes(patch):
            wanted = ABSENT
        elif unchanged or new is not ABSENT or not path or _patched(ABSENT, patch, shape) is not ABSENT:
            wanted = _patched(new if unchanged else old, patch, shape)
        else:
            return ABSENT  # The overlay only deletes parts of a value that the new version has removed anyway.
        if same(wanted, new, shape) or (unchanged and not self.reopened(path)):
            return wanted
        return self.settle(Clash(path, old, new, wanted))

    def _map(self, old: Any, new: Any, patch: dict[str, Any], shape: Shape, path: Path) -> Any:
        def combine(key: str, below: Any, part: Any) -> Any:
            return self.value(old.get(key, ABSENT), below, part, shape.child(key), (*path, key))

        return lay_over(new, patch, combine)

    def _list(self, old: Any, new: Any, patch: list[Any], keys: tuple[str, ...], shape: Shape, path: Path) -> Any:
        key_of = _key_of(shape)
        before, positions = by_key(old, key_of), {key_of(item): index for index, item in enumerate(patch)}

        def combine(key: Hashable, below: Any, item: Any) -> Any:
            named = item | {each: alignment.key_value(item, each, shape) for each in keys}
            step = Item(positions[key], None, named, keys=keys)
            return self.value(before.get(key, ABSENT), below, item, shape.items, (*path, step))

        return lay_over(new, patch, combine, key_of)


def _patched(base: Any, patch: Any, shape: Shape) -> Any:
    return OverlayMerge(lambda clash: clash.overlay).value(base, base, patch, shape)


def _key_of(shape: Shape) -> KeyOf:
    return lambda item: alignment.key_of(item, shape) if shape.keys else frozen(item["name"])


def _keys(old: Any, new: Any, patch: list[Any], shape: Shape, path: Path) -> tuple[str, ...]:
    """The fields that identify a list's items, or none if the list is replaced whole.

    A list that no schema describes is keyed by `name` if all its items have one.
    """
    items, keys = [*old, *new, *patch], shape.keys
    maps = all(isinstance(item, dict) for item in items)
    if not keys and shape.schema.items is None and maps and all("name" in item for item in items):
        keys = ("name",)
    if not (patch and keys):
        if any(isinstance(item, dict) and PATCH in item for item in patch):
            raise NotComparableError(f"{format_path(path)}: `{PATCH}` stands in a list without keys")
        return ()
    if not maps or any(all(item.get(key) is None for key in keys) for item in items):
        raise NotComparableError(f"{format_path(path)}: an item lacks its key ({', '.join(keys)})")
    if not all(has_unique_keys(side, _key_of(shape)) for side in (old, new, patch)):
        raise NotComparableError(f"{format_path(path)}: two items have one key ({', '.join(keys)})")
    return keys
