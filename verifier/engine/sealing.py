"""Seal the fields that Normalization policies call secret."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from verifier.engine.shape import Normalizer
from verifier.model.digest import digest
from verifier.model.opaque import Opaque, Sealer
from verifier.model.path import Item, Path
from verifier.model.sides import Declaration, Entry, ResourceId
from verifier.policy.matching import fits_kind
from verifier.policy.pattern import Pattern, Reach, Step
from verifier.secrets.masking import shown_value


def seal_secret_fields(entries: Iterable[Entry], rules: Sequence[Normalizer], sealer: Sealer) -> None:
    """By kind alone: a name or label that differs between the sides must not leave one of them in the open."""
    rules = [rule for rule in rules if rule.body.secret]
    by_kind: dict[tuple[str, str], list[Pattern]] = {}
    for entry in entries if rules else ():
        kind = entry.id.group, entry.id.kind
        if kind not in by_kind:
            by_kind[kind] = [each for rule in rules if fits_kind(rule.body.match, *kind) for each in _patterns(rule)]
        before, entry.value = entry.value, _sealed_where(entry.value, (), by_kind[kind], sealer)
        if by_kind[kind] and entry.notes and (secrets := set(_newly_sealed(before, entry.value))):
            entry.notes = _without(entry.notes, secrets)


def sealed_part(value: Any, path: Path, id: ResourceId, rules: Sequence[Normalizer], sealer: Sealer) -> Any:
    """The same, for the value at one path of an object."""
    fitting = (rule for rule in rules if rule.body.secret and fits_kind(rule.body.match, id.group, id.kind))
    return _sealed_where(value, path, [each for rule in fitting for each in _patterns(rule)], sealer)


def renew_digests(declaration: Declaration, unsealed: Sequence[Any]) -> None:
    """A render's digest from before a field was sealed would let that field be guessed."""
    entries = declaration.entries
    telling = {each.cited.get("digest") for each, value in zip(entries, unsealed, strict=True) if each.value != value}
    for old in filter(None, telling):
        new = digest([shown_value(entry.value) for entry in entries if entry.cited.get("digest") == old])
        for citation in (*declaration.sources, *(entry.cited for entry in entries)):
            if citation.get("digest") == old:
                citation["digest"] = new


def seal_leaves(value: Any, sealer: Sealer) -> Any:
    """Keys stay visible, so that a finding can name the one that differs."""
    if isinstance(value, dict):
        return {key: seal_leaves(inner, sealer) for key, inner in value.items()}
    if isinstance(value, list):
        return [seal_leaves(item, sealer) for item in value]
    if value is None or isinstance(value, Opaque):
        return value
    return sealer.seal(json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value).encode())


def _newly_sealed(before: Any, after: Any) -> Iterator[Any]:
    if isinstance(before, dict):
        for key, inner in before.items():
            yield from _newly_sealed(inner, after[key])
    elif isinstance(before, list):
        for item, counterpart in zip(before, after, strict=True):
            yield from _newly_sealed(item, counterpart)
    elif isinstance(after, Opaque) and not isinstance(before, Opaque):
        yield before


def _without(notes: Any, secrets: set[Any]) -> Any:
    """Notes are stored and digested, and a record of owners names a list's items by their content."""
    if isinstance(notes, dict):
        return {key: _without(inner, secrets) for key, inner in notes.items() if not _quotes(key, secrets)}
    if isinstance(notes, list):
        return [_without(item, secrets) for item in notes]
    return None if isinstance(notes, str) and (notes in secrets or _quotes(notes, secrets)) else notes


def _quotes(text: str, secrets: set[Any]) -> bool:
    """Whether it is JSON that holds a secret, perhaps after a prefix, as in `k:{"name":"x"}`."""
    for part in (text, text.partition(":")[2]):
        with suppress(ValueError, RecursionError):
            return _holds(json.loads(part), secrets)
    return False


def _holds(value: Any, secrets: set[Any]) -> bool:
    if isinstance(value, dict | list):
        return any(_holds(inner, secrets) for inner in (value.values() if isinstance(value, dict) else value))
    return value in secrets


def _patterns(rule: Normalizer) -> list[Pattern]:
    last = Step() if "*" in rule.body.secret else Step(names=tuple(rule.body.secret))
    return [Pattern((*pattern.steps, last)) for pattern in rule.patterns or [Pattern(())]]


def _sealed_where(value: Any, path: Path, patterns: list[Pattern], sealer: Sealer) -> Any:
    reaches = [(pattern, pattern.reach(path)) for pattern in patterns]
    if any(reach is Reach.COVERS for _, reach in reaches):
        return seal_leaves(value, sealer)
    patterns = [pattern for pattern, reach in reaches if reach is Reach.BELOW]
    if patterns and isinstance(value, dict):
        return {key: _sealed_where(inner, (*path, key), patterns, sealer) for key, inner in value.items()}
    if patterns and isinstance(value, list):
        return [_sealed_where(item, (*path, Item(n, n)), patterns, sealer) for n, item in enumerate(value)]
    return value
