"""A value read from a file. Where its parts stand is worked out only when someone asks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol

from verifier.model.errors import Problem
from verifier.reading.json_places import JsonSource

_IDENTIFYING = {"kind", "metadata", "name", "items"}


class KeyPlace(Protocol):
    """Where a key or a list item is written."""

    @property
    def line(self) -> int: ...

    @property
    def children(self) -> Mapping[str | int, KeyPlace]: ...

    @property
    def text(self) -> str:
        """A scalar as it is written. Empty for a map or a list."""

    @property
    def repeats(self) -> Sequence[tuple[str, int, KeyPlace]]:
        """Each repetition of a key of this map, with its line and the place that it overrides."""

    def duplicate_keys(self) -> Iterator[tuple[str, int]]:
        """Each repetition of a key at or below this place, with its line."""


class Source(Protocol):
    """The text of one document."""

    @property
    def line(self) -> int: ...

    @property
    def comment(self) -> str: ...

    @property
    def root(self) -> KeyPlace: ...

    @property
    def may_repeat_keys(self) -> bool: ...


class Document:
    """One YAML document or JSON value, or a view of a part of one.

    `value` holds only dict (with string keys), list, str, int (64 bits), finite float, bool and None.
    Each use of a YAML alias is a separate copy. `named` is false for a file that was found in a folder.
    `namespace` is the one that its source gives to objects that name none.
    """

    __slots__ = ("_path", "_source", "file", "named", "namespace", "value")

    def __init__(
        self, value: Any, file: str, source: Source, path: tuple[str | int, ...] = (), named: bool = True
    ) -> None:
        self.value = value
        self.file = file
        self.named = named
        self.namespace: str | None = None
        self._source = source
        self._path = path

    def __repr__(self) -> str:
        return f"<Document in {self.file}>"  # The value may be a secret.

    @property
    def line(self) -> int:
        """The first line of the content, counted from 1."""
        return self.line_of(())

    @property
    def comment(self) -> str:
        """The comment lines above the content, each with its `#`. A child gives those of the whole document."""
        return self._source.comment

    @property
    def duplicate_keys(self) -> list[tuple[str, int]]:
        """Each repetition of a key, with its line. The last one wins."""
        if not self._source.may_repeat_keys:
            return []
        return sorted(self._nearest(self._path).duplicate_keys(), key=lambda duplicate: duplicate[1])

    def losses(self, *, objects_only: bool = False) -> list[Problem]:
        """The places where a repeated key overwrites a whole object, an item of a list, or a map's or list's content.

        With `objects_only`, only whole objects count. Any other repeated key is harmless: the last one wins.
        """
        if not self._source.may_repeat_keys:
            return []
        found = set(_losses(self._nearest(self._path), self.file, objects_only, is_item=True))
        return sorted(found, key=lambda problem: problem.line or 0)

    @property
    def source(self) -> Source:
        """The text of the whole document."""
        return self._source

    @property
    def steps(self) -> tuple[str | int, ...]:
        """Where this part is in the whole document."""
        return self._path

    @property
    def is_json(self) -> bool:
        return isinstance(self._source, JsonSource)

    def line_of(self, path: Sequence[str | int]) -> int:
        """The line of a key or list item, or of its nearest ancestor that exists."""
        whole_path = (*self._path, *path)
        return self._nearest(whole_path).line if whole_path else self._source.line

    def file_of(self, path: Sequence[str | int]) -> str:
        """Differs from `file` only in a document that was merged from several."""
        return getattr(self._nearest((*self._path, *path)), "file", self.file)

    def child(self, path: Sequence[str | int]) -> Document:
        """A view of the value at `path`, which must exist."""
        value = self.value
        for step in path:
            value = value[step]
        part = Document(value, self.file, self._source, (*self._path, *path), self.named)
        part.namespace = self.namespace
        return part

    def _nearest(self, path: Sequence[str | int]) -> KeyPlace:
        place = self._source.root
        for step in path:
            child = place.children.get(step)
            if child is None:
                break
            place = child
        return place


def _losses(place: KeyPlace, file: str, objects_only: bool, *, is_item: bool) -> Iterator[Problem]:
    children = place.children
    lost = {key: line for key, line, earlier in place.repeats if not _is_kept(earlier, children[key])}
    repeated = {key: line for key, line, _ in place.repeats}
    if is_item and "kind" in repeated and len(repeated) > 1 and _IDENTIFYING & lost.keys():
        message = "two objects are joined here, so the first would be lost"
        next_step = "Put a `---` line between documents, or a dash before each item of a list."
        yield Problem(message, next_step, file, min(repeated.values()))
        return
    for key, line, earlier in () if objects_only else place.repeats:
        # An item that lacks its dash repeats the first key of the one above it.
        if (key in lost and earlier.children) or (lost and is_item and key == next(iter(children))):
            message = f"a key of line {earlier.line} is repeated, so what stands there would be lost"
            yield Problem(message, "Merge the two, or add the missing dash or `---`.", file, line)
    for step, child in children.items():
        yield from _losses(child, file, objects_only, is_item=isinstance(step, int))


def _is_kept(earlier: KeyPlace, later: KeyPlace) -> bool:
    if not earlier.children:
        return earlier.text in ("", later.text)
    return all(
        step in later.children and _is_kept(each, later.children[step]) for step, each in earlier.children.items()
    )
