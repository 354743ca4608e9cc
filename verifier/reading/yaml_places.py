"""Finds where a YAML document's parts stand, by reading again a text that is known to be valid."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from yaml import AliasEvent, CollectionEndEvent, MappingStartEvent, ScalarEvent

from verifier.model.records import record
from verifier.reading.collector import collector_paused
from verifier.reading.scalars import as_key, is_merge_key, resolve
from verifier.reading.yaml_values import event_reader

_PREAMBLE = re.compile(r"(?:---(?=\s)[ \t]*+(?:#.*)?)?((?:\s++|#.*)*+)")
_NO_CHILDREN: dict[str | int, YamlPlace] = {}


@record(slots=True)
class YamlPlace:
    line: int
    children: dict[str | int, YamlPlace]
    repeats: tuple[tuple[str, int, YamlPlace], ...] = ()
    is_alias: bool = False
    text: str = ""
    start: int = 0
    """The offset of the value in the document's text, with its anchor and tag. An inherited key has no offsets."""
    end: int = 0
    key_start: int = 0
    key_end: int = 0

    def duplicate_keys(self) -> Iterator[tuple[str, int]]:
        yield from (each[:2] for each in self.repeats)
        for child in self.children.values():
            if not child.is_alias:
                yield from child.duplicate_keys()


class YamlSource:
    """One document's text, from its `---` marker if it has one."""

    def __init__(self, text: str, first_line: int, may_repeat_keys: bool) -> None:
        self.text = text
        self.first_line = first_line
        self.may_repeat_keys = may_repeat_keys

    @property
    def line(self) -> int:
        return self.first_line + self.text.count("\n", 0, content_start(self.text))

    @property
    def comment(self) -> str:
        lines = map(str.strip, self.text[: content_start(self.text)].split("\n"))
        return "\n".join(line for line in lines if line.startswith("#"))

    @cached_property
    def root(self) -> YamlPlace:
        with collector_paused():
            root = _PlaceReader(self.text, self.first_line).read()
        root.line = self.line
        return root


def content_start(text: str) -> int:
    """The offset after a document's marker, leading comments and blank lines."""
    preamble = _PREAMBLE.match(text)
    return preamble.end() if preamble else 0


class _PlaceReader:
    def __init__(self, text: str, first_line: int) -> None:
        self._next_event = event_reader(text)
        self._first_line = first_line
        self._anchored_places: dict[str, YamlPlace] = {}
        self._anchored_scalars: dict[str, Any] = {}
        self._end = 0

    def read(self) -> YamlPlace:
        self._next_event()  # The stream's start.
        self._next_event()  # The document's start.
        return self._place(self._next_event())

    def _place(self, event: Any) -> YamlPlace:
        place = YamlPlace(self._first_line + event.start_mark.line, _NO_CHILDREN)
        place.start = event.start_mark.index
        place.end = self._end = event.end_mark.index
        kind = type(event)
        if kind is AliasEvent:
            anchored = self._anchored_places[event.anchor]
            place.children, place.text, place.is_alias = anchored.children, anchored.text, True
            return place
        if event.anchor is not None:
            self._anchored_places[event.anchor] = place
            self._anchored_scalars[event.anchor] = event
        if kind is MappingStartEvent:
            self._read_mapping(place)
        elif kind is ScalarEvent:
            place.text = event.value
        else:
            place.children = {index: self._place(item) for index, item in enumerate(self._until_end())}
        place.end = self._end
        return place

    def _read_mapping(self, place: YamlPlace) -> None:
        place.children = {}
        written_keys = set()
        repeats = []
        for event in self._until_end():
            kind, named = type(event), self._place(event)
            scalar = self._anchored_scalars[event.anchor] if kind is AliasEvent else event
            written = scalar.value, scalar.tag, not scalar.style
            child = self._place(self._next_event())
            if is_merge_key(*written):
                for merged in reversed(child.children.values()) if 0 in child.children else (child,):
                    for name, inherited in merged.children.items():
                        place.children[name] = YamlPlace(inherited.line, inherited.children, (), True, inherited.text)
                continue
            key = as_key(resolve(*written))
            if key in written_keys:
                repeats.append((key, named.line, place.children[key]))
            written_keys.add(key)
            child.line, child.key_start, child.key_end = named.line, named.start, named.end
            place.children[key] = child
        place.repeats = tuple(repeats)

    def _until_end(self) -> Iterator[Any]:
        while not isinstance(event := self._next_event(), CollectionEndEvent):
            yield event
        # Only a closing bracket has a width. A block ends with its last value, before any comments that follow.
        closing: Any = event
        if closing.end_mark.index > closing.start_mark.index:
            self._end = closing.end_mark.index
