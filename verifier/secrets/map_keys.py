"""Credentials that stand as the key of a map, such as a token that maps to its user.

A key cannot be sealed, so it is masked. A sealed copy of it is put beside it, so that a changed key is still drift.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from verifier.model.opaque import MASK
from verifier.model.sides import Entry, ResourceId
from verifier.secrets.forms import parts_of, spans_in
from verifier.secrets.masks import without
from verifier.secrets.names import looks_random
from verifier.secrets.sealer import Sealer

_SHORTEST_TOKEN = 16


def mask_keys(entries: Sequence[Entry], keys: Iterable[str], sealer: Sealer) -> None:
    """`keys` are those of all the maps in the entries. Most runs have no credential among them, and so no walk."""
    outlines = {key: outline for key in keys if (outline := _outline(key)) != key}
    # The layers of one object are numbered together, or the merge would take two different keys for one.
    by_id: dict[ResourceId, list[Entry]] = defaultdict(list)
    for entry in entries if outlines else ():
        by_id[entry.id].append(entry)
    for layers in by_id.values():
        if held := {key for entry in layers for key in _keys_in(entry.value) if key in outlines}:
            names = _numbered(held, outlines)
            for entry in layers:
                entry.value, entry.notes = _masked(entry.value, names, sealer), _renamed(entry.notes, names)


def with_keys_masked(layers: Sequence[dict[str, Any]], sealer: Sealer) -> list[dict[str, Any]]:
    """The same for the layers of a value that is no entry."""
    outlines = {key: outline for key in _keys_in(list(layers)) if (outline := _outline(key)) != key}
    names = _numbered(outlines, outlines)
    return [_masked(each, names, sealer) if names else each for each in layers]


def _outline(key: str) -> str:
    """Keys are often long names, so one that merely begins as a token does must also look random."""
    if MASK in key or (len(key) < _SHORTEST_TOKEN and ":" not in key):
        return key
    spans = spans_in(key)
    return without(key, spans) if ":" in key or any(map(looks_random, parts_of(key, spans))) else key


def _keys_in(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _keys_in(inner)


def _numbered(keys: Collection[str], outlines: Mapping[str, str]) -> dict[str, str]:
    """Keys with the same outline are numbered in their own order, which is the same on both sides."""
    names, seen = {}, Counter[str]()
    for key in sorted(keys):
        seen[outline := outlines[key]] += 1
        names[key] = outline if seen[outline] == 1 else f"{outline} {seen[outline]}"
    return names


def _masked(value: Any, names: Mapping[str, str], sealer: Sealer) -> Any:
    if isinstance(value, list):
        return [_masked(item, names, sealer) for item in value]
    if not isinstance(value, dict):
        return value
    result = {}
    for key, inner in value.items():
        result[names.get(key, key)] = _masked(inner, names, sealer)
        if key in names:  # A null removes the key, in a layer and on the target, and so must remove its copy too.
            result[f"{names[key]} (key)"] = None if inner is None else sealer.seal_scalar(key, _outline(key))
    return result


def _renamed(notes: Any, names: Mapping[str, str]) -> Any:
    """Notes quote keys too, as a record of field owners does."""
    if isinstance(notes, dict):
        return {_renamed(key, names): _renamed(inner, names) for key, inner in notes.items()}
    if isinstance(notes, list):
        return [_renamed(item, names) for item in notes]
    for key in sorted(names, key=len, reverse=True) if isinstance(notes, str) else ():
        notes = notes.replace(key, names[key])
    return notes
