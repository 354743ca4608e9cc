"""The two sides of a difference, in the form that is safe to show."""

from __future__ import annotations

from typing import Any

from verifier.engine.differ import Difference
from verifier.engine.excerpts import excerpts
from verifier.engine.normalize import normalize
from verifier.model.opaque import Sealed, Unknowable
from verifier.model.schema import ABSENT
from verifier.policy.path import Item, Path, value_name
from verifier.secrets.masks import shown_value
from verifier.secrets.opposites import masked_like


def shown_sides(difference: Difference, *, whole: bool = False) -> tuple[Any, Any]:
    """Of a text, only the lines that differ, unless it is wanted `whole`."""
    desired, observed, shape = difference.desired, difference.observed, difference.shape
    if difference.reordered and shape.keys:
        desired, observed = ([_named(item, shape.keys) for item in side] for side in (desired, observed))
    elif desired is ABSENT and type(observed) is dict:
        observed = normalize(observed, shape) or observed
    return shown_pair(desired, observed, difference.path, whole=whole)


def _named(item: Any, keys: tuple[str, ...]) -> Any:
    if not isinstance(item, dict):
        return item
    return item.get(keys[0]) if len(keys) == 1 else {key: item.get(key) for key in keys}


def shown_pair(desired: Any, observed: Any, path: Path, *, whole: bool = False) -> tuple[Any, Any]:
    name = (path[-1].flag if path and isinstance(path[-1], Item) else "") or value_name(path)
    left, right = _shown(desired, observed, name), _shown(observed, desired, name)
    return excerpts(left, right) if isinstance(left, str) and isinstance(right, str) and not whole else (left, right)


def _shown(value: Any, opposite: Any, name: str) -> Any:
    """What stands opposite a secret, or a generated value, is likely to be one."""
    if value is ABSENT or isinstance(value, Unknowable) or (isinstance(value, Sealed) and not value.outline):
        return shown_value(value)
    if isinstance(opposite, Sealed) and opposite.outline:
        shown = shown_value(value, name)
        return masked_like(shown, opposite.outline) if isinstance(shown, str) else shown
    is_secret = isinstance(opposite, Sealed) or (isinstance(opposite, Unknowable) and opposite.may_be_secret)
    return shown_value(Sealed() if is_secret else value, name)
