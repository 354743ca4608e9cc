"""A value read from a file. Where its parts stand is worked out only when someone asks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol

from verifier.model.errors import Problem
from verifier.reading.json_places import JsonSource
from verifier.reading.repeats import losses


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
        """Each repetition of one of its own keys, with its line and the place that it overrides."""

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
    """

    __slots__ = ("_path", "_source", "file", "named", "value")

    def __init__(
        self, value: Any, file: str, source: Source, path: tuple[str | int, ...] = (), named: bool = True
    ) -> None:
        self.value = value
        self.file = file
        self.named = named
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
        """The comment lines above the content, each with its `#`. A child has its document's."""
        return self._source.comment

    @property
    def duplicate_keys(self) -> list[tuple[str, int]]:
        """Each repetition of a key, with its line. The last one wins."""
        if not self._source.may_repeat_keys:
            return []
        return sorted(self._nearest(self._path).duplicate_keys(), key=lambda duplicate: duplicate[1])

    def losses(self, *, objects_only: bool = False) -> list[Problem]:
        """Where a repeated key drops a whole object, or else a list's item or what a map or a list held."""
        if not self._source.may_repeat_keys:
            return []
        return losses(self._nearest(self._path), self.file, objects_only=objects_only)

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
        return Document(value, self.file, self._source, (*self._path, *path), self.named)

    def _nearest(self, path: Sequence[str | int]) -> KeyPlace:
        place = self._source.root
        for step in path:
            child = place.children.get(step)
            if child is None:
                break
            place = child
        return place
