"""The two sides of a difference, in the form that is safe to show."""

from __future__ import annotations

from typing import Any

from verifier.engine.differ import Difference
from verifier.engine.normalize import normalize
from verifier.model.opaque import Opaque, Sealed, Unknowable
from verifier.model.path import Item, Path, value_name
from verifier.model.schema import ABSENT
from verifier.secrets.masking import shown_value


def shown_sides(difference: Difference) -> tuple[Any, Any]:
    desired, observed, shape = difference.desired, difference.observed, difference.shape
    if difference.reordered and shape.keys:
        desired, observed = ([_named(item, shape.keys) for item in side] for side in (desired, observed))
    elif desired is ABSENT and type(observed) is dict:
        observed = normalize(observed, shape) or observed
    return shown_pair(desired, observed, difference.path)


def _named(item: Any, keys: tuple[str, ...]) -> Any:
    if not isinstance(item, dict):
        return item
    return item.get(keys[0]) if len(keys) == 1 else {key: item.get(key) for key in keys}


def shown_pair(desired: Any, observed: Any, path: Path) -> tuple[Any, Any]:
    harmless = any(isinstance(side, Unknowable) and not side.may_be_secret for side in (desired, observed))
    if isinstance(desired, Opaque) != isinstance(observed, Opaque) and not harmless:
        # What stands opposite a secret, or a generated value, is likely to be one.
        desired, observed = (
            side if side is ABSENT or isinstance(side, Opaque) else Sealed() for side in (desired, observed)
        )
    name = (path[-1].flag if path and isinstance(path[-1], Item) else "") or value_name(path)
    return shown_value(desired, name), shown_value(observed, name)
