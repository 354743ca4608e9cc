"""Bring values that mean the same into one form, so that they can be compared."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

from verifier.engine.shape import Normalizer, Shape
from verifier.model.opaque import Opaque, Sealed
from verifier.model.schema import ABSENT, Schema
from verifier.model.sides import Entry


def identical(left: Any, right: Any) -> bool:
    """Provably equal as JSON. Python alone would call `True` equal to `1`, and two unknown values equal."""
    return bool(left == right) and truly_equal(left, right)


def truly_equal(left: Any, right: Any) -> bool:
    """The rest of the test for `identical`, for values that `==` has already found equal."""
    kind = type(left)
    if kind is dict:
        for key, value in left.items():  # noqa: SIM110 - a generator is slower on this hot path
            if type(value) is not str and not truly_equal(value, right[key]):
                return False
        return True
    if kind is list:
        for position, value in enumerate(left):
            if type(value) is not str and not truly_equal(value, right[position]):
                return False
        return True
    if isinstance(left, Opaque):
        return isinstance(left, Sealed) and left.same_as(right) is True
    return (kind is bool) == (type(right) is bool)


def normalize(value: Any, shape: Shape) -> Any:
    """Drop blanks and fixed defaults, use canonical spellings, and sort lists whose order means nothing."""
    if isinstance(value, dict):
        return _normalize_map(value, shape)
    if isinstance(value, list):
        items = [normalize(item, shape.items) for item in value]
        if shape.unordered and not (shape.ordered or shape.ordered_when):
            items.sort(key=lambda item: _sort_key(_keys_of(item, shape.keys)))
        return items
    if value is None and shape.schema.zero is not ABSENT:
        return shape.schema.zero
    return shape.spell(value) if shape.spell and not isinstance(value, Opaque) else value


def _normalize_map(value: dict[str, Any], shape: Shape) -> dict[str, Any]:
    result = {}
    for key, inner in value.items():
        child = shape.child(key)
        if child.not_compared:
            continue
        inner = normalize(inner, child)
        if child.is_blank(inner):
            continue
        if (default := child.fixed_default) is ABSENT or not identical(inner, normalize(default, child)):
            result[key] = inner
    return result


class Filled(Mapping[str, Any]):
    """A map for people's expressions: without blanks, in canonical spellings, and with its defaults filled in.

    An expression reads few fields, so each is made when it is read.
    """

    __slots__ = ("_keys", "_made", "_shape", "_value")

    def __init__(self, value: dict[str, Any], shape: Shape) -> None:
        self._value, self._shape = value, shape
        self._made: dict[str, Any] = {}
        self._keys: dict[str, Any] | None = None

    def __getitem__(self, key: str) -> Any:
        field = self._written(key)
        return _filled(self._shape.fixed_defaults[key], self._shape.child(key)) if field is ABSENT else field

    def __iter__(self) -> Iterator[str]:
        return iter(self._all_keys())

    def __len__(self) -> int:
        return len(self._all_keys())

    def __bool__(self) -> bool:
        return bool(self._shape.fixed_defaults) or any(self._written(key) is not ABSENT for key in self._value)

    def _all_keys(self) -> dict[str, Any]:
        if self._keys is None:
            written = {key: None for key in self._value if self._written(key) is not ABSENT}
            self._keys = written | self._shape.fixed_defaults
        return self._keys

    def _written(self, key: str) -> Any:
        if key not in self._made and key in self._value:
            shape = self._shape.child(key)
            field = _filled(self._value[key], shape)
            self._made[key] = ABSENT if shape.is_blank(field) else field
        return self._made.get(key, ABSENT)


def _filled(value: Any, shape: Shape) -> Any:
    if isinstance(value, dict):
        return Filled(value, shape)
    return [_filled(item, shape.items) for item in value] if isinstance(value, list) else normalize(value, shape)


def frozen(value: Any) -> Hashable:
    """A hashable form of the value. Two of these are equal exactly when the values are `identical`."""
    if type(value) is str:
        return value
    if isinstance(value, dict):
        return frozenset((key, frozen(inner)) for key, inner in value.items())
    if isinstance(value, list):
        return tuple(map(frozen, value))
    if isinstance(value, bool):
        return (bool, value)
    if isinstance(value, Opaque) and not (isinstance(value, Sealed) and value.mac):
        return object()
    return value  # type: ignore[no-any-return]


def _keys_of(item: Any, keys: tuple[str, ...]) -> Any:
    """What an item is sorted by. Using only its keys leaves items that share them in their original order."""
    return [item.get(key) for key in keys] if keys and isinstance(item, dict) else item


def _sort_key(value: Any) -> tuple[int, Any]:
    if isinstance(value, dict):
        return 5, sorted((key, _sort_key(inner)) for key, inner in value.items())
    if isinstance(value, list):
        return 4, [_sort_key(item) for item in value]
    if isinstance(value, str | bool):
        return 3 if isinstance(value, str) else 1, value
    if isinstance(value, int | float):
        return 2, value
    return 0, (value.mac or b"") if isinstance(value, Sealed) else b""


def stable_form(entry: Entry, rules: Sequence[Normalizer]) -> dict[str, Any]:
    shape = Shape.root(Schema(), rules)
    form: dict[str, Any] = normalize(_steady(entry.value, shape), shape)
    return form


def _steady(value: Any, shape: Shape) -> Any:
    """Drop write-only fields and the digests of secrets. Both change between reads, and would affect the order."""
    if isinstance(value, dict):
        kept = (key for key in value if not shape.child(key).write_only)
        return {key: _steady(value[key], shape.child(key)) for key in kept}
    if isinstance(value, list):
        return [_steady(item, shape.items) for item in value]
    return Sealed() if isinstance(value, Sealed) else value
