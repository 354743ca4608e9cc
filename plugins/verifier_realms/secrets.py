"""Where one side has a secret, seal the value at the same place on the other side."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any

from verifier.plugin import Entry, Opaque, Sealed, Sealer, Withheld
from verifier_realms.references import PLACEHOLDER, SECRET, is_confidential, map_leaves, sealed

KeyPath = tuple[str, ...]
"""The keys that lead to a value. It has no list indexes, since a list's items may be in any order."""

_TELLING_LENGTH = 6
_WITHHELD = Withheld("the server never returns it", "Accept that with an ignore rule that has `codes: [write-only]`.")


def leaves(value: Any, place: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, (*place, key))
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, place)
    else:
        yield place, value


def secret_places(entry: Entry) -> set[KeyPath]:
    return {place for place, leaf in leaves(entry.value) if is_confidential(leaf) or _is_placeholder(leaf)}


def sealed_at(entry: Entry, where: set[KeyPath], sealer: Sealer, known: Collection[Sealed] = ()) -> Entry:
    """Seal the values at these places, and each copy of a `known` secret anywhere in `spec`."""
    above = {place[:end] for place in where for end in range(len(place))}  # The other side may have another shape.

    def walk(value: Any, place: KeyPath, hidden: bool) -> Any:
        hidden = hidden or place in where
        if isinstance(value, dict):
            return {key: walk(inner, (*place, key), hidden) for key, inner in value.items()}
        if isinstance(value, list):
            return [walk(item, place, hidden) for item in value]
        if value is None or isinstance(value, Opaque):
            return value
        is_copy = known and isinstance(value, str) and value and place[0] == "spec" and sealed(value, sealer) in known
        return sealed(value, sealer) if hidden or is_copy or place in above else value

    return replace(entry, value=walk(entry.value, (), False)) if where or known else entry


def without_quotes(entry: Entry, contents: Collection[str], sealer: Sealer) -> Entry:
    """Seals each text in `spec` that holds a file's content. A short content counts only as the whole text."""

    def hide(leaf: Any) -> Any:
        quotes = isinstance(leaf, str) and any(
            each in leaf if len(each) >= _TELLING_LENGTH else each and each == leaf.strip() for each in contents
        )
        return sealed(leaf, sealer) if quotes else leaf

    if not contents or "spec" not in entry.value:
        return entry
    return replace(entry, value=entry.value | {"spec": map_leaves(entry.value["spec"], hide)})


def secrets_of(entries: Iterable[Entry]) -> set[Sealed]:
    return {leaf for entry in entries for _, leaf in leaves(entry.value) if isinstance(leaf, Sealed)}


def conceal_pair(
    desired: Entry, observed: Entry, sealer: Sealer, code: bool, contents: Collection[str]
) -> tuple[Entry, Entry]:
    if not code:
        observed = replace(observed, value=_with_inner_placeholders(desired.value, observed.value))
    observed = without_quotes(observed, contents, sealer)
    where = secret_places(desired) | secret_places(observed)
    return sealed_at(desired, where, sealer), sealed_at(observed, where, sealer)


def _is_placeholder(leaf: Any) -> bool:
    return bool(leaf == PLACEHOLDER)


def _with_inner_placeholders(desired: Any, observed: Any) -> Any:
    """Treat an observed `ldap://admin:${secret:x}@host` as a placeholder if the declared text fits around it."""
    if isinstance(desired, dict) and isinstance(observed, dict):
        return {key: _with_inner_placeholders(desired.get(key), inner) for key, inner in observed.items()}
    if isinstance(desired, list) and isinstance(observed, list) and len(desired) == len(observed):
        return list(map(_with_inner_placeholders, desired, observed))
    if isinstance(observed, str) and desired != observed and SECRET.search(observed):
        form = ".*".join(map(re.escape, SECRET.split(observed)))
        if isinstance(desired, Sealed) or (isinstance(desired, str) and re.fullmatch(form, desired, re.DOTALL)):
            return PLACEHOLDER
    return observed


def for_comparison(desired: Entry, observed: Entry) -> tuple[Entry, Entry]:
    """Without the secrets that are not managed, and with the server's placeholders as write-only values."""
    left, right = _without_unmanaged(desired.value, observed.value)
    right = map_leaves(right, lambda leaf: _WITHHELD if _is_placeholder(leaf) else leaf)
    return replace(desired, value=left), replace(observed, value=right)


def _without_unmanaged(desired: Any, observed: Any) -> tuple[Any, Any]:
    if isinstance(desired, dict) and isinstance(observed, dict):
        left, right = dict(desired), dict(observed)
        for key, inner in desired.items():
            if _is_placeholder(inner):
                del left[key]
                right.pop(key, None)
            elif key in observed:
                left[key], right[key] = _without_unmanaged(inner, observed[key])
        return left, right
    if isinstance(desired, list) and isinstance(observed, list):
        both = [_without_unmanaged(*each) for each in zip(desired, observed, strict=False) if each[0] != PLACEHOLDER]
        rest = [item for item in desired[len(observed) :] if item != PLACEHOLDER]
        return [one for one, _ in both] + rest, [other for _, other in both] + observed[len(desired) :]
    return desired, observed
