"""Seal the fields that Normalization policies call secret."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from verifier.engine.shape import Normalizer
from verifier.model.digest import digest
from verifier.model.opaque import Opaque, Sealer
from verifier.model.path import Item, Path
from verifier.model.sides import Declaration, Entry, ResourceId
from verifier.policy.matching import fits_kind
from verifier.policy.pattern import Pattern, Reach, Step
from verifier.secrets.notes import put_sealed


def seal_secret_fields(entries: Iterable[Entry], rules: Sequence[Normalizer], sealer: Sealer) -> None:
    """By kind alone: a name or label that differs between the sides must not leave one of them in the open."""
    rules = [rule for rule in rules if rule.body.secret]
    by_kind: dict[tuple[str, str], list[Pattern]] = {}
    for entry in entries if rules else ():
        kind = entry.id.group, entry.id.kind
        if kind not in by_kind:
            by_kind[kind] = [each for rule in rules if fits_kind(rule.body.match, *kind) for each in _patterns(rule)]
        put_sealed(entry, _sealed_where(entry.value, (), by_kind[kind], sealer))


def sealed_part(value: Any, path: Path, id: ResourceId, rules: Sequence[Normalizer], sealer: Sealer) -> Any:
    """The same, for the value at one path of an object."""
    fitting = (rule for rule in rules if rule.body.secret and fits_kind(rule.body.match, id.group, id.kind))
    return _sealed_where(value, path, [each for rule in fitting for each in _patterns(rule)], sealer)


@contextmanager
def digests_renewed(declaration: Declaration) -> Iterator[None]:
    """Around the sealing of more fields: a render's digest from before would let them be guessed."""
    entries = declaration.entries
    before = [entry.value for entry in entries]
    yield
    changed = {each.cited.get("digest") for each, value in zip(entries, before, strict=True) if each.value != value}
    renders: dict[str | None, list[Any]] = {old: [] for old in changed if old}
    for entry in entries:
        renders.get(entry.cited.get("digest"), []).append(entry.value)
    new = {old: digest(sorted(map(digest, values))) for old, values in renders.items()}
    for citation in (*declaration.sources, *(entry.cited for entry in entries)):
        if citation.get("digest") in new:
            citation["digest"] = new[citation["digest"]]


def seal_leaves(value: Any, sealer: Sealer) -> Any:
    """Keys stay visible, so that a finding can name the one that differs."""
    if isinstance(value, dict):
        return {key: seal_leaves(inner, sealer) for key, inner in value.items()}
    if isinstance(value, list):
        return [seal_leaves(item, sealer) for item in value]
    if value is None or isinstance(value, Opaque):
        return value
    return sealer.seal_scalar(value)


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
