"""Decide, once and at load, which plain values are credentials, and seal them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from verifier.model.opaque import Sealed
from verifier.model.sides import Entry, Observation, ResourceId
from verifier.secrets.copies import Copies
from verifier.secrets.forms import parts_of
from verifier.secrets.map_keys import mask_keys
from verifier.secrets.masks import MASK, credentials_in, without
from verifier.secrets.names import Hint, field_name, hint_of, item_name, looks_random, may_rename
from verifier.secrets.notes import put_sealed
from verifier.secrets.opposites import masker_like
from verifier.secrets.sealer import Sealer

Field = tuple[str, ...]
"""A path that gives a list's item by its name, or as `*`, since the two sides may order items differently."""
Leaf = str | Sealed

# These fields link objects and appear in paths and citations, so copies of secrets are not looked for in them.
_STRUCTURE = frozenset(
    {"apiVersion", "apiGroup", "group", "kind", "name", "namespace", "generateName", "uid", "resourceVersion"}
    | {"type", "key", "mountPath", "topologyKey", "ip", "containerID", "imageID", "image", "targetPort"}
)
_SELECTORS = frozenset({"labels", "matchLabels", "selector", "nodeSelector"})
_FREE_TEXT = frozenset({"value", "data", "args", "command", "env", "environment", "config"})
_SHORTEST_FOLLOWED = 8


class Credentials:
    """Serves one run. Each method replaces the `value` of the entries in which it seals something."""

    def __init__(self, sealer: Sealer, defaults: Iterable[str] = ()) -> None:
        """`defaults` are values that policies give to undeclared fields."""
        self._sealer = sealer
        self._plain: dict[str, set[str]] = defaultdict(set)
        """For each field name, the texts that are known to hold no credential."""
        self._outlines: set[str] = set()
        self._found: set[str] = set()
        self._names: set[str] = set()
        self._defaults = set(defaults)
        self._named: set[str] = set()
        """The values that were sealed for the name of their field alone."""
        self._holders: set[ResourceId] = set()
        self._met_sealed = False
        self._keys: set[str] = set()

    def seal_declared(self, entries: Sequence[Entry]) -> None:
        self._names |= {part for entry in entries for part in entry.id}
        self._seal_by_name_and_form(entries, {})
        self._seal_copies(entries)

    def seal_observed(self, observation: Observation, declared: Sequence[Entry]) -> None:
        """A value that is sealed on one side is sealed on the other too, so that equal values stay equal."""
        entries, declared = observation.entries, [*declared, *observation.deployed]
        self._seal_by_name_and_form(observation.deployed, {})
        self._seal_opposites(declared, self._seal_by_name_and_form(entries, observation.details))
        self._seal_copies([*declared, *entries])
        self._seal_opposites(entries, [entry for entry in declared if entry.id in self._holders])

    def _seal_by_name_and_form(self, entries: Sequence[Entry], details: dict[str, Any]) -> list[Entry]:
        """Returns the entries that already held sealed values, such as Secrets and those from a snapshot."""
        self._map(details, "")  # This collects the defaults of any schemas in the details.
        self._keys.clear()
        values, already = [], []
        for entry in entries:
            self._met_sealed = False
            values.append(self._whole(entry))
            if self._met_sealed:
                already.append(entry)
                self._holders.add(entry.id)
        if not self._named.isdisjoint(self._defaults):
            # A schema's default is public, and an undeclared field must be comparable with it.
            self._named.clear()
            values = list(map(self._whole, entries))
        for entry, value in zip(entries, values, strict=True):
            self._put(entry, value)
        mask_keys(entries, self._keys, self._sealer)
        return already

    def _whole(self, entry: Entry) -> dict[str, Any]:
        """In an object such as a variable or an output, the field `value` is judged by the object's name."""
        return self._map(entry.value, entry.id.name if "value" in entry.value else "")

    def _put(self, entry: Entry, value: dict[str, Any]) -> None:
        if value is not entry.value:
            self._holders.add(entry.id)
            put_sealed(entry, value)

    def _map(self, value: dict[str, Any], outer: str) -> dict[str, Any]:
        """The same object, unless something in it is sealed. This runs for every field of both sides."""
        result, plain, renamed = value, self._plain, may_rename(outer)
        self._keys.update(value)
        for key, inner in value.items():
            name = field_name(value, key, outer) if renamed is None or key in renamed else key
            kind = type(inner)
            if kind is str:
                if name == "default" and "type" in value:
                    self._defaults.add(inner)
                if inner in plain[name]:
                    continue
                sealed: Any = self._text(inner, name, is_field=name == key)
            elif kind is dict:
                sealed = self._map(inner, name)
            elif kind is bool or inner is None:
                continue
            elif key == "args" and kind is list and type(command := value.get("command")) is list:
                joined = [*command, *inner]  # The program and its last flag say what the arguments are.
                sealed = inner if (both := self._other(joined, name)) is joined else both[len(command) :]
            else:
                sealed = self._other(inner, name)
            if sealed is not inner:
                result = dict(value) if result is value else result
                result[key] = sealed
        return result

    def _other(self, value: Any, name: str) -> Any:
        kind = type(value)
        if kind is list:
            result = value
            for index, item in enumerate(value):
                sealed = (
                    self._map(item, name) if type(item) is dict else self._other(item, item_name(value, index, name))
                )
                if sealed is not item:
                    result = list(value) if result is value else result
                    result[index] = sealed
            return result
        if kind is str:
            return value if value in self._plain[name] else self._text(value, name, is_field=False)
        if kind is Sealed and (outline := _readable(value)):
            self._outlines.add(outline)
            self._met_sealed = True
        elif kind is int and hint_of(name) >= Hint.TOKEN and credentials_in(str(value), name):
            return self._sealer.seal_scalar(value, MASK)
        return value

    def _text(self, text: str, name: str, *, is_field: bool) -> Leaf:
        is_reference = text in self._names and hint_of(name) is not Hint.PASSWORD
        is_default = is_field and text in self._defaults
        spans = credentials_in(text, "" if is_reference or is_default else name)
        if not spans:
            if not is_default:
                self._plain[name].add(text)
            return text
        if is_field and not is_default:
            self._named.add(text)
        if hint_of(name) is not Hint.HASH:
            parts = parts_of(text, spans)
            self._found.update(part for part in parts if len(part) >= _SHORTEST_FOLLOWED and looks_random(part))
        self._outlines.add(outline := without(text, spans))
        return self._sealer.seal_scalar(text, outline)

    def _seal_copies(self, entries: Sequence[Entry]) -> None:
        copies = Copies(
            self._sealer.secrets | {each.encode(errors="replace") for each in self._found}, self._names | self._defaults
        )
        texts = self._outlines.union(*(each for name, each in self._plain.items() if name not in _STRUCTURE))
        if not copies.may_be_in(texts):
            return
        holding = {text for text in texts if copies.may_be_in([text])}

        def hidden(text: str, field: Field) -> str:
            if (
                text not in holding
                or field[-1] in _STRUCTURE
                or field[-1].endswith("Name")
                or not _SELECTORS.isdisjoint(field)
            ):
                return text
            return without(text, copies.spans_in(text, words=not _FREE_TEXT.isdisjoint(field)))

        for entry in entries:
            self._put(entry, self._hiding(entry.value, (), hidden))

    def _seal_opposites(self, entries: Sequence[Entry], others: Sequence[Entry]) -> None:
        named: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
        for other in others:
            named[other.id.kind, other.id.name, other.id.namespace].append(other)
            named[other.id.kind, other.id.name].append(other)
        for entry in entries if named else ():
            # A declared object has the default namespace until the target says that its kind has none.
            _, kind, namespace, name = entry.id
            for key in [(kind, name, namespace), (kind, name, "")] if namespace else [(kind, name)]:
                for other in named.get(key, ()):
                    self._seal_opposite(entry, other)

    def _seal_opposite(self, entry: Entry, other: Entry) -> None:
        maskers = {
            field: masker_like(theirs, ours)
            for field, ours, theirs in _unequal_lines(entry.value, other.value, ())
            if any(MASK in line for line in theirs - ours)
        }
        if maskers:
            self._put(entry, self._hiding(entry.value, (), lambda text, field: maskers.get(field, str)(text)))

    def _hiding(self, value: Any, field: Field, hidden: Callable[[str, Field], str]) -> Any:
        """The value with each text sealed in which `hidden` masks something. Outlines are masked further."""
        if isinstance(value, dict | list):
            parts = [(step, inner, self._hiding(inner, (*field, step), hidden)) for step, inner in _steps(value)]
            if all(old is new for _, old, new in parts):
                return value
            return {step: new for step, _, new in parts} if isinstance(value, dict) else [new for *_, new in parts]
        is_whole_secret = isinstance(value, Sealed) and not value.outline
        if is_whole_secret or not (text := _readable(value)) or (outline := hidden(text, field)) == text:
            return value
        self._outlines.add(outline)
        return (
            replace(value, outline=outline) if isinstance(value, Sealed) else self._sealer.seal_scalar(value, outline)
        )


def _unequal_lines(ours: Any, theirs: Any, field: Field) -> Iterator[tuple[Field, Counter[str], Counter[str]]]:
    """The lines of both sides, for each field that they have and in which they may differ."""
    if ours == theirs:
        return
    if isinstance(ours, dict | list) and type(ours) is type(theirs):
        left, right = dict(_steps(ours)), dict(_steps(theirs))
        if len(left) == len(ours) and len(right) == len(theirs):  # Each step leads to one value.
            for step in left.keys() & right.keys():
                yield from _unequal_lines(left[step], right[step], (*field, step))
            return
    own, others = _lines(ours, field), _lines(theirs, field)
    yield from ((each, own[each], others[each]) for each in own.keys() & others.keys())


def _lines(value: Any, field: Field) -> dict[Field, Counter[str]]:
    found: dict[Field, Counter[str]] = defaultdict(Counter)
    pending = [(field, value)]
    while pending:
        field, value = pending.pop()
        if isinstance(value, dict | list):
            pending += (((*field, step), inner) for step, inner in _steps(value))
        elif text := _readable(value):
            found[field].update(text.split("\n"))
    return found


def _steps(holder: dict[str, Any] | list[Any]) -> Iterator[tuple[str, Any]]:
    if isinstance(holder, dict):
        return iter(holder.items())
    names = (item.get("name") if isinstance(item, dict) else None for item in holder)
    return zip((f"[{name}]" if isinstance(name, str) else "*" for name in names), holder, strict=True)


def _readable(value: Any) -> str | None:
    if isinstance(value, Sealed):
        return value.outline or (MASK if value.mac else None)
    return value if isinstance(value, str) else None
