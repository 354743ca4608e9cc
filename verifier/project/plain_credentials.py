"""Credentials that nothing seals. A snapshot or bundle must keep them, to compare them later."""

from __future__ import annotations

from collections.abc import Iterable

from verifier.model.path import Item, format_path
from verifier.model.sides import Entry
from verifier.secrets.masking import masked_paths

_MOST_PLACES = 10


def credential_warnings(holder: str, entries: Iterable[Entry]) -> list[str]:
    places = dict.fromkeys(
        f"{entry.id} {format_path(tuple(Item(step, step) if isinstance(step, int) else step for step in path))}"
        for entry in entries
        for path in masked_paths(entry.value, checksums=False)
    )
    lines = [f"{holder} holds what looks like a credential, in the clear: {each}" for each in places]
    if len(lines) > _MOST_PLACES:
        lines[_MOST_PLACES:] = [f"{holder} holds {len(lines) - _MOST_PLACES:,} more"]
    return [*lines, "Keep it private, or call these fields `secret` in a Normalization policy."] if lines else []
