"""What Kubernetes does not let go back."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from verifier.plugin import Pair
from verifier_kubernetes.declaration import CRD
from verifier_kubernetes.openapi import child, sequence, text
from verifier_kubernetes.spellings import quantity_value

_CLAIM = ("", "PersistentVolumeClaim")
_HOLD_DATA = (_CLAIM, CRD, ("", "PersistentVolume"), ("", "Namespace"))

Object = dict[str, Any]


def one_way(pair: Pair, *, back: bool) -> list[tuple[str, str]]:
    kind = pair.id[:2]
    if pair.desired is None:
        return [("lost-data", "removing it may delete data that no plan restores")] if kind in _HOLD_DATA else []
    if not pair.observed:
        return []
    sides = pair.desired.value, pair.observed[0].value
    old, new = sides if back else sides[::-1]
    if kind == _CLAIM:
        return list(_grown(old, new))
    if kind == CRD:
        return list(_stored(old, new))
    return list(_frozen(old, new)) if kind in (("", "ConfigMap"), ("", "Secret")) else []


def _grown(old: Object, new: Object) -> Iterator[tuple[str, str]]:
    before, after = (child(each, "spec", "resources", "requests").get("storage") for each in (old, new))
    if 0 < _size(before) < _size(after):
        yield "grown-volume", f"a volume cannot shrink from {after} to {before}"


def _size(quantity: Any) -> Fraction | int:
    try:
        return quantity_value(quantity)
    except ValueError:
        return 0


def _stored(old: Object, new: Object) -> Iterator[tuple[str, str]]:
    def versions(crd: Object) -> list[Object]:
        return [each for each in sequence(child(crd, "spec").get("versions")) if isinstance(each, dict)]

    stored = {text(each.get("name")) for each in versions(new) if each.get("storage") is True}
    stored |= set(map(text, sequence(child(new, "status").get("storedVersions"))))
    for version in sorted(stored - {text(each.get("name")) for each in versions(old)}):
        yield "stored-version", f"objects may be stored as {version}, which the earlier definition lacks"


def _frozen(old: Object, new: Object) -> Iterator[tuple[str, str]]:
    if new.get("immutable") is True and any(
        (old.get(key) or None) != (new.get(key) or None) for key in ("immutable", "data", "binaryData")
    ):
        yield "immutable-field", "it is marked immutable, so it must be deleted to go back"
