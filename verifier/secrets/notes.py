"""A domain's notes on an entry are stored and digested, so they must not quote what was sealed in it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from verifier.model.opaque import Opaque
from verifier.model.sides import Entry

_WORD = re.compile(r"[A-Za-z0-9]+")
_MOST_SEARCHED = 32


def put_sealed(entry: Entry, value: dict[str, Any]) -> None:
    """Replaces the entry's value by one in which more is sealed, and removes the new secrets from its notes."""
    before, entry.value = entry.value, value
    if value is not before and entry.notes and (secrets := set(_newly_sealed(before, value))):
        # No escaping changes a secret's first word, and searching for that is far quicker than the walk.
        written, words = repr(entry.notes).lower(), (_WORD.search(str(each)) for each in secrets)
        if len(secrets) > _MOST_SEARCHED or any(word is None or word[0].lower() in written for word in words):
            entry.notes = _without(entry.notes, secrets)


def _newly_sealed(before: Any, after: Any) -> Iterator[Any]:
    if before is after:
        return
    if isinstance(before, dict):
        for key, inner in before.items():
            yield from _newly_sealed(inner, after[key])
    elif isinstance(before, list):
        for item, counterpart in zip(before, after, strict=True):
            yield from _newly_sealed(item, counterpart)
    elif isinstance(after, Opaque) and not isinstance(before, Opaque):
        yield before


def _without(notes: Any, secrets: set[Any]) -> Any:
    """Keys are searched too, because a record of field owners names a list's items by their content."""
    if isinstance(notes, dict):
        return {key: _without(inner, secrets) for key, inner in notes.items() if not _quotes(key, secrets)}
    if isinstance(notes, list):
        return [_without(item, secrets) for item in notes]
    return None if isinstance(notes, str) and (notes in secrets or _quotes(notes, secrets)) else notes


def _quotes(text: str, secrets: set[Any]) -> bool:
    """Whether it is JSON that holds a secret, perhaps after a prefix, as in `k:{"name":"x"}`."""
    for part in (text, text.partition(":")[2]):
        if part and not part[0].isalpha():
            with suppress(ValueError, RecursionError):
                return _holds(json.loads(part), secrets)
    return False


def _holds(value: Any, secrets: set[Any]) -> bool:
    if isinstance(value, dict | list):
        return any(_holds(inner, secrets) for inner in (value.values() if isinstance(value, dict) else value))
    return value in secrets
