"""Find the objects in documents, and name them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from verifier.plugin import (
    ABSENT,
    Document,
    Entry,
    NormalizationRule,
    Place,
    Problem,
    ResourceId,
    field_of,
    items_of,
    sign_of_more_pages,
)

_DECLARE = "Give it `kind` and `name`, or declare its `identity` in a Normalization policy (docs/other-domains.md)."


@dataclass(slots=True)
class Found:
    entries: list[Entry] = field(default_factory=list)
    listed: set[str] = field(default_factory=set)
    """The kinds whose list was there, even if empty."""
    problems: list[Problem] = field(default_factory=list)
    unclaimed: list[Problem] = field(default_factory=list)
    """The fields beside the lists that no identity names."""
    unread: dict[str, str] = field(default_factory=dict)
    """Each kind whose list is misshapen, and how."""
    unnamed_lists: set[str] = field(default_factory=set)
    """Those of the unclaimed fields that hold objects."""


class Identities:
    """Identifies objects by the `identity` of Normalization rules. Of two rules for one kind, the later wins."""

    def __init__(self, rules: Iterable[NormalizationRule]) -> None:
        self._by_kind = {rule.identity.kind: rule.identity for rule in rules if rule.identity}
        self._lists: dict[str, list[str]] = {}
        self._claimed: set[str] = set()
        for kind, identity in self._by_kind.items():
            if identity.listed_in:
                self._lists.setdefault(identity.listed_in, []).append(kind)
                self._claimed.update(identity.beside, (identity.listed_in, identity.listed_in.partition(".")[0]))

    def find(self, documents: Iterable[Document], kind: str | None = None) -> Found:
        """With `kind`, every object is of that kind."""
        found = Found()
        for document in documents:
            found.problems += document.losses()
            if kind:
                self._add(_each(document), [kind], found, given=True)
            elif not self._add_lists(document, found):
                self._add(_each(document), list(self._by_kind), found)
        return found

    def as_document(self, kind: str, value: dict[str, Any]) -> dict[str, Any]:
        """What `find` reads back as an object of this kind."""
        identity = self._by_kind.get(kind)
        return {identity.listed_in: [value]} if identity and identity.listed_in else value

    def as_documents(self, objects: Iterable[tuple[ResourceId, dict[str, Any]]]) -> list[dict[str, Any]]:
        """All listed objects in one document, as a target imports them, and then each of the others."""
        lists: dict[str, Any] = {}
        others = []
        for id, value in objects:
            if (identity := self._by_kind.get(id.kind)) and identity.listed_in:
                *outer, name = identity.listed_in.split(".")
                reduce(lambda holder, key: holder.setdefault(key, {}), outer, lists).setdefault(name, []).append(value)
            else:
                others.append(value)
        return [lists, *others] if lists else others

    def list_lengths(self, document: Document) -> dict[str, int]:
        """Empty unless the document holds lists of objects, as `listedIn` describes."""
        return {name: len(items.value) for name, items in self._lists_in(document).items()}

    def sign_of_more(self, documents: Iterable[Document]) -> str | None:
        """A sign that a document with `listedIn` lists is one page, and that other pages are missing."""
        return sign_of_more_pages((each.value, self.list_lengths(each)) for each in documents)

    def _lists_in(self, document: Document) -> dict[str, Document]:
        lists = {name: items for name in self._lists if (items := items_of(document, name))}
        return {} if not lists or self._is_an_object(document.value) else lists

    def _add_lists(self, document: Document, found: Found) -> bool:
        value = document.value
        if not (lists := self._lists_in(document)):
            return False
        for name, items in lists.items():
            found.listed.update(self._lists[name])
            self._add(_each(items), self._lists[name], found, listed=True)
        for key in value:
            misshapen = key in self._lists and key not in lists
            if (misshapen or key not in self._claimed) and value[key] not in (None, [], {}):
                why = "is not a list" if misshapen else "is in no identity's `listedIn` or `beside`"
                next_step = "Make it a list that an `identity` names, or name it in `beside`."
                message = f"`{key}` {why}, so it is not compared"
                found.unclaimed.append(Problem(message, next_step, document.file, document.line_of([key])))
                if misshapen:
                    found.unread |= dict.fromkeys(self._lists[key], message)
                elif isinstance(value[key], list) and any(
                    isinstance(each, dict) and "rel" not in each for each in value[key]
                ):
                    found.unnamed_lists.add(str(key))
        return True

    def _is_an_object(self, value: dict[str, Any]) -> bool:
        """Whether this is itself an object. A team with a field `users` is not a list of users."""
        if isinstance(value.get("kind"), str) and "kind" not in self._claimed:
            return True
        return any(self._fits(kind, value) for kind, identity in self._by_kind.items() if not identity.listed_in)

    def _fits(self, kind: str, value: dict[str, Any]) -> bool:
        identity = self._by_kind[kind]
        return _part(field_of(value, identity.name[0])) is not None and all(
            field_of(value, name) == wanted for name, wanted in identity.where.items()
        )

    def _add(
        self, objects: Iterable[Document], kinds: Sequence[str], found: Found, given: bool = False, listed: bool = False
    ) -> None:
        for each in objects:
            try:
                if not isinstance(each.value, dict):
                    raise ValueError("this is not an object")
                kind = kinds[0] if given else self._kind(each.value, kinds, listed)
                found.entries.append(Entry(self._id(kind, each.value), each.value, each))
            except ValueError as error:
                found.problems.append(Problem(str(error), _DECLARE, each.file, each.line))

    def _kind(self, value: dict[str, Any], kinds: Sequence[str], listed: bool) -> str:
        own = value.get("kind")
        if not listed:
            kinds = [kind for kind in kinds if not self._by_kind[kind].listed_in]
            if isinstance(own, str) and own.strip():
                kinds = [kind for kind in kinds if "kind" in self._by_kind[kind].where and self._fits(kind, value)]
                if not kinds:
                    return own
        fitting = [kind for kind in kinds if self._fits(kind, value)]
        if len(fitting) > 1:
            raise ValueError(f"this object fits the identities {' and '.join(fitting)}; tell them apart with `where`")
        if not fitting:
            tried = f"it does not fit the identity of {', '.join(kinds)}" if kinds else "it has no `kind`"
            raise ValueError(f"this object cannot be identified: {tried}")
        return fitting[0]

    def _id(self, kind: str, value: dict[str, Any]) -> ResourceId:
        if identity := self._by_kind.get(kind):
            names, namespace = identity.name, identity.namespace
        elif field_of(value, "metadata.name") is not ABSENT:
            names, namespace = ["metadata.name"], "metadata.namespace"
        else:
            names, namespace = ["name"], "namespace"
        parts = [_part(field_of(value, name)) for name in names]
        if parts[0] is None:
            raise ValueError(f"this {kind} has no `{names[0]}`")
        # Escaped, so that two different sets of parts never give one name.
        escaped = ((part or "").replace("\\", "\\\\").replace(":", "\\:") for part in parts)
        name = parts[0] if len(parts) == 1 else ":".join(escaped).removesuffix(":" * _blank_tail(parts))
        return ResourceId("", kind, (namespace and _part(field_of(value, namespace))) or "", name)


def _blank_tail(parts: Sequence[str | None]) -> int:
    return next((count for count, part in enumerate(reversed(parts)) if part), len(parts) - 1)


def _each(document: Document) -> Iterator[Document]:
    if isinstance(document.value, list):
        yield from (document.child([index]) for index in range(len(document.value)))
    else:
        yield document


def _part(value: Any) -> str | None:
    if value is ABSENT or value in (None, [], {}):
        return None
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True, separators=(",", ":"))


def without_repeats(entries: Iterable[Entry], problems: list[Problem], *, allow_equal: bool) -> list[Entry]:
    kept: dict[ResourceId, Entry] = {}
    for entry in entries:
        first = kept.setdefault(entry.id, entry)
        if first is not entry and not (allow_equal and first.value == entry.value):
            assert first.origin and entry.origin
            message = f"{entry.id} is also at {Place(first.origin.file, first.origin.line)}"
            next_step = "Remove one, or add the field that tells them apart to the identity's `name`."
            problems.append(Problem(message, next_step, entry.origin.file, entry.origin.line))
    return list(kept.values())
