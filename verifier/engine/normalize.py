"""Bring values that mean the same into one form, so that they can be compared."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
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


def normalize(value: Any, shape: Shape, *, fill: bool = False) -> Any:
    """Drop blanks and fixed defaults, use canonical spellings, and sort lists whose order means nothing.

    With `fill` the result is for people's expressions: defaults are filled in, and the order is kept.
    """
    if isinstance(value, dict):
        return _normalize_map(value, shape, fill)
    if isinstance(value, list):
        items = [normalize(item, shape.items, fill=fill) for item in value]
        if shape.unordered and not (fill or shape.ordered or shape.ordered_when):
            items.sort(key=lambda item: _sort_key(_keys_of(item, shape.keys)))
        return items
    if value is None and shape.schema.zero is not ABSENT:
        return shape.schema.zero
    return shape.spell(value) if shape.spell and not isinstance(value, Opaque) else value


def _normalize_map(value: dict[str, Any], shape: Shape, fill: bool) -> dict[str, Any]:
    result = {}
    for key, inner in value.items():
        child = shape.child(key)
        if child.not_compared and not fill:
            continue
        inner = normalize(inner, child, fill=fill)
        if child.is_blank(inner):
            continue
        if fill or (default := child.fixed_default) is ABSENT or not identical(inner, normalize(default, child)):
            result[key] = inner
    for key in shape.fields_with_defaults() if fill else ():
        if key not in result and (default := shape.child(key).fixed_default) is not ABSENT:
            result[key] = normalize(default, shape.child(key), fill=True)
    return result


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
