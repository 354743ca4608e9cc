"""The values of a difference, in the form in which an ignore rule can hold them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from verifier.engine.differ import Difference
from verifier.engine.normalize import identical, normalize
from verifier.engine.shown_sides import shown_sides
from verifier.engine.subject import Subject
from verifier.model.digest import digest_of_each
from verifier.model.opaque import Opaque, Sealed
from verifier.model.schema import ABSENT
from verifier.policy.formats import Pin
from verifier.policy.path import Item
from verifier.secrets.excerpt import excerpt
from verifier.secrets.masks import hides_something, shown_value


def pin_for(difference: Difference, subject: Subject) -> dict[str, Any] | None:
    """The values where they are short and may be shown, or else their digest. None if not even that can be had."""
    shown = _readable(difference)
    if shown and not _unnamed_items(difference) and all(excerpt(value) is value for value in shown.values()):
        return shown
    digest = _digest(difference, subject)
    return {"digest": digest} if digest else None


def has_values(pin: Pin, difference: Difference, subject: Subject) -> bool:
    if pin.digest:
        return pin.digest == _digest(difference, subject)
    shown = _readable(difference)
    return bool(shown) and identical([shown.get("desired"), shown.get("observed")], [pin.desired, pin.observed])


def holds_secrets(difference: Difference, subject: Subject) -> bool:
    """If so, its digest depends on the secret key."""
    return any(isinstance(leaf, Sealed) for leaf in _opaque_leaves(_sides(difference, subject)))


def items_digest(difference: Difference) -> str | None:
    """Tells apart the list items that could stand where the path gives only a position. No secret enters it."""
    items = _unnamed_items(difference)
    return digest_of_each(items) if items else None


def _readable(difference: Difference) -> dict[str, Any]:
    desired, observed = shown_sides(difference, whole=True)
    if hides_something([desired, observed]):
        return {}
    return {side: value for side, value in (("desired", desired), ("observed", observed)) if value is not None}


def _sides(difference: Difference, subject: Subject) -> list[Any]:
    if difference.code == "orphan-live" and subject.observed:
        return [None, normalize(subject.observed.value, subject.shape)]
    sides = difference.desired, difference.observed
    if difference.reordered:
        return list(sides)
    return [None if side is ABSENT else normalize(side, difference.shape) for side in sides]


def _digest(difference: Difference, subject: Subject) -> str | None:
    """A secret enters only through its HMAC, so the digest gives no way to test a guess without the key."""
    sides = _sides(difference, subject)
    keys = {leaf.key_id if isinstance(leaf, Sealed) and leaf.mac else None for leaf in _opaque_leaves(sides)}
    if None in keys or len(keys) > 1:
        return None
    if not keys and hides_something([*shown_sides(difference), shown_value(sides)]):
        return None
    return digest_of_each([*sides, *_unnamed_items(difference)], *keys)


def _unnamed_items(difference: Difference) -> list[Any]:
    """The declared list items around the difference that its path names only by their positions.

    Another item may come to stand there, and the same value in that one is another finding.
    """
    steps = (step for step in difference.path[:-1] if isinstance(step, Item))
    return [shown_value(step.sides[0]) for step in steps if step.sides and str(step) == f"[{step.index}]"]


def _opaque_leaves(value: Any) -> Iterator[Opaque]:
    if isinstance(value, Opaque):
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _opaque_leaves(inner)
