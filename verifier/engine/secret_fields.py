"""Seal the fields that Normalization policies call secret."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from verifier.engine.shape import Normalizer
from verifier.model.digest import digest
from verifier.model.opaque import Opaque
from verifier.model.records import record
from verifier.model.sides import Declaration, Entry, ResourceId
from verifier.policy.matcher import fits_kind
from verifier.policy.path import Item, Path
from verifier.policy.pattern import Pattern, PatternStep, Reach
from verifier.secrets.names import field_name
from verifier.secrets.notes import put_sealed
from verifier.secrets.sealer import Sealer


@record(frozen=True, slots=True)
class _Spared:
    """Hides a value from the search for credentials."""

    value: Any


def seal_secret_fields(entries: Iterable[Entry], rules: Sequence[Normalizer], sealer: Sealer) -> None:
    entries = list(entries)
    for entry, patterns in _selected(entries, rules, lambda rule: rule.body.secret):
        put_sealed(entry, _replaced(entry.value, (), patterns, partial(seal_leaves, sealer=sealer)))
    own = [rule for rule in rules if rule.body.secret and not rule.policy.shipped]
    for entry, texts in _selected(entries, rules if own else (), lambda rule: list(rule.body.embedded)):
        # A secret field inside a text cannot be sealed by itself, so the whole text is.
        secrets = _patterns(entry.id, own, lambda rule: rule.body.secret)
        put_sealed(entry, _replaced(entry.value, (), texts, partial(seal_leaves, sealer=sealer), above=secrets))


def embedded_texts(entries: Sequence[Entry], rules: Sequence[Normalizer]) -> Iterator[tuple[Any, str]]:
    """The value of each field that a rule calls `embedded`, with its format."""
    for format in sorted({format for rule in rules for format in rule.body.embedded.values()}):
        found: list[Any] = []
        for entry, patterns in _selected(entries, rules, partial(_fields_in, format)):
            _replaced(entry.value, (), patterns, partial(_collected, found))
        yield from ((value, format) for value in found)


def _fields_in(format: str, rule: Normalizer) -> list[str]:
    return [field for field, named in rule.body.embedded.items() if named == format]


def _collected(found: list[Any], value: Any) -> Any:
    found.append(value)
    return value


def sealed_part(value: Any, path: Path, id: ResourceId, rules: Sequence[Normalizer], sealer: Sealer) -> Any:
    """Seal the secret fields in a value that stands at this path of an object."""
    return _replaced(
        value, path, _patterns(id, rules, lambda rule: rule.body.secret), partial(seal_leaves, sealer=sealer)
    )


@contextmanager
def readable_fields_spared(entries: Iterable[Entry], rules: Sequence[Normalizer]) -> Iterator[None]:
    selected = list(_selected(entries, rules, lambda rule: rule.body.readable))
    for entry, patterns in selected:
        entry.value = _replaced(entry.value, (), patterns, _Spared)
    yield
    for entry, _ in selected:
        entry.value = _unspared(entry.value)


@contextmanager
def digests_renewed(declaration: Declaration) -> Iterator[None]:
    """Recompute the digest of each render in which the enclosed code seals more fields.

    The earlier digest covers those fields in the clear, so it would let someone test guesses at them.
    """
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
    """Seal each scalar in the value. Keys stay visible, so that a finding can name the one that differs."""
    if isinstance(value, dict):
        return {key: seal_leaves(inner, sealer) for key, inner in value.items()}
    if isinstance(value, list):
        return [seal_leaves(item, sealer) for item in value]
    if value is None or isinstance(value, Opaque):
        return value
    return sealer.seal_scalar(value)


def _selected(
    entries: Iterable[Entry], rules: Sequence[Normalizer], fields: Callable[[Normalizer], list[str]]
) -> Iterator[tuple[Entry, list[Pattern]]]:
    rules = [rule for rule in rules if fields(rule)]
    by_kind: dict[tuple[str, str], list[Pattern]] = {}
    for entry in entries if rules else ():
        kind = entry.id.group, entry.id.kind
        if kind not in by_kind:
            by_kind[kind] = _patterns(entry.id, rules, fields)
        if by_kind[kind]:
            yield entry, by_kind[kind]


def _patterns(id: ResourceId, rules: Sequence[Normalizer], fields: Callable[[Normalizer], list[str]]) -> list[Pattern]:
    """The patterns for the `fields` of the rules that match this object's kind.

    Names and labels are not tested. They may differ between the sides, which would leave one side unsealed.
    """
    return [
        Pattern((*pattern.steps, PatternStep() if "*" in names else PatternStep(names=tuple(names))))
        for rule in rules
        if (names := fields(rule)) and fits_kind(rule.body.match, id.group, id.kind)
        for pattern in rule.patterns or [Pattern(())]
    ]


def _replaced(
    value: Any, path: Path, patterns: list[Pattern], replace: Callable[[Any], Any], above: list[Pattern] | None = None
) -> Any:
    """With `above`, only a text is replaced, and only if one of those patterns leads into it."""
    reaches = [(pattern, pattern.reach(path)) for pattern in patterns]
    if any(reach is Reach.COVERS for _, reach in reaches):
        is_meant = above is None or (type(value) is str and any(each.reach(path) is Reach.BELOW for each in above))
        return replace(value) if is_meant else value
    patterns = [pattern for pattern, reach in reaches if reach is Reach.BELOW]
    if patterns and isinstance(value, dict):
        result = dict(value)
        for key in value:
            for name in {key, field_name(value, key, key)}:  # A rule may also name a variable's value by the variable.
                result[key] = _replaced(result[key], (*path, name), patterns, replace, above)
        return result
    if patterns and isinstance(value, list):
        return [_replaced(item, (*path, Item(n, n)), patterns, replace, above) for n, item in enumerate(value)]
    return value


def _unspared(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _unspared(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_unspared(item) for item in value]
    return _unspared(value.value) if isinstance(value, _Spared) else value
