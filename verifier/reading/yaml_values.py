"""Builds values from libyaml's events. It reads every document that `yaml_lines.py` does not."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from yaml import (
    AliasEvent,
    DocumentStartEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
    StreamEndEvent,
)
from yaml._yaml import CParser

from verifier.model.errors import InputError, Problem
from verifier.reading import limits
from verifier.reading.scalars import ScalarError, as_key, as_value, is_merge_key, resolve

# What the open collection expects next. A mapping that expects a value holds that value's key instead.
_KEY, _ITEM, _MERGE = object(), object(), object()


def event_reader(text: str) -> Callable[[], Any]:
    """A function that returns the next event."""
    return CParser(text).get_event


class ValueBuilder:
    """Builds the documents of one file, which share a scalar cache and an allowance for aliases."""

    sees_every_scalar = False
    """Whether `_scalar` is also asked about quoted text, which is otherwise taken as it is."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._plain_keys: dict[str, object] = {}
        self._plain_values: dict[str, object] = {}
        self._anchors: dict[str, Any] = {}
        self._first_line = 1
        self.alias_allowance = limits.MAX_ALIAS_VALUES

    def build(self, text: str, first_line: int) -> tuple[Any, bool]:
        """The value of one document, and whether a key was set twice. Raises InputError or YAMLError."""
        self._first_line = first_line
        anchors = self._anchors = {}
        plain_keys, plain_values = self._plain_keys, self._plain_values
        next_event, sees_every_scalar = event_reader(text), self.sees_every_scalar
        roots: list[Any] = []
        parents: list[tuple[Any, Any, Any]] = []
        collection: Any = roots
        expected: Any = _ITEM
        value: Any
        repeats_keys = False
        while True:
            event = next_event()
            kind = type(event)
            if kind is ScalarEvent:
                if event.tag is not None or event.anchor is not None or sees_every_scalar:
                    if event.anchor is not None:
                        anchors[event.anchor] = event
                    value = self._scalar(event, expected is _KEY)
                elif event.style:
                    value = event.value
                else:
                    cache = plain_keys if expected is _KEY else plain_values
                    try:
                        value = cache[event.value]
                    except KeyError:
                        value = cache[event.value] = self._scalar(event, expected is _KEY)
            elif kind is MappingStartEvent or kind is SequenceStartEvent:
                if expected is _KEY:
                    raise self._collection_as_key(event)
                parents.append((collection, expected, event))
                if len(parents) > limits.MAX_DEPTH:
                    raise InputError(limits.too_deep(self._file, self._line(event)))
                if kind is MappingStartEvent:
                    collection, expected = {}, _KEY
                else:
                    collection, expected = [], _ITEM
                if event.anchor is not None:
                    anchors[event.anchor] = event
                continue
            elif kind is MappingEndEvent or kind is SequenceEndEvent:
                value = collection
                collection, expected, event = parents.pop()
                if anchors and event.anchor in anchors and anchors[event.anchor] is event:
                    anchors[event.anchor] = value
            elif kind is AliasEvent:
                value = self._expand(event, expected is _KEY, len(parents))
            elif kind is StreamEndEvent:
                return (roots[0] if roots else None), repeats_keys
            elif kind is DocumentStartEvent and roots:
                raise self._error(event, "a document starts after an unusual line break", "Use plain line endings.")
            else:
                continue

            if expected is _KEY:
                if value in collection:
                    repeats_keys = True
                expected = value
            elif expected is _ITEM:
                collection.append(value)
            elif expected is _MERGE:
                self._merge(collection, value, event)
                expected = _KEY
            else:
                collection[expected] = value
                expected = _KEY

    def _scalar(self, event: Any, is_key: bool) -> object:
        written = event.value, event.tag, not event.style
        try:
            if not is_key:
                return as_value(resolve(*written))
            return _MERGE if is_merge_key(*written) else as_key(resolve(*written))
        except ScalarError as error:
            raise self._error(event, *error.args) from None

    def _expand(self, alias: Any, is_key: bool, depth: int) -> object:
        target = self._anchors.get(alias.anchor)
        if target is None:
            next_step = "Define the anchor earlier in the same document, or quote a value that starts with `*`."
            raise self._error(alias, "an alias refers to an anchor that is not defined", next_step)
        if type(target) is ScalarEvent:
            self._spend(len(target.value), alias)
            return self._scalar(target, is_key)
        if not isinstance(target, dict | list):
            raise self._error(alias, "an alias refers to a value that contains it", "Remove the alias.")
        if is_key:
            raise self._collection_as_key(alias)
        return self._copy(target, depth, alias)

    def _copy(self, value: Any, depth: int, alias: Any) -> Any:
        kind = type(value)
        if kind is not dict and kind is not list:
            self._spend(len(value) if kind is str else 0, alias)
            return value
        if depth >= limits.MAX_DEPTH:
            raise InputError(limits.too_deep(self._file, self._line(alias)))
        self._spend(sum(map(len, value)) if kind is dict else 0, alias)
        if kind is dict:
            return {key: self._copy(item, depth + 1, alias) for key, item in value.items()}
        return [self._copy(item, depth + 1, alias) for item in value]

    def _spend(self, characters: int, alias: Any) -> None:
        self.alias_allowance -= 1 + characters // limits.CHARACTERS_PER_ALIAS_VALUE
        if self.alias_allowance < 0:
            raise InputError(limits.too_many_alias_values(self._file, self._line(alias)))

    def _merge(self, mapping: dict[str, Any], value: Any, event: Any) -> None:
        # Unlike the YAML specification, go-yaml lets a merge override the keys written above it.
        for merged in reversed(value) if type(value) is list else (value,):
            if type(merged) is not dict:
                next_step = "Give it a mapping or a list of mappings, or quote the key."
                raise self._error(event, "the value of a merge key (`<<`) is not a mapping", next_step)
            mapping.update(merged)

    def _collection_as_key(self, event: Any) -> InputError:
        return self._error(event, "a key is a mapping or a list", "Use text as the key; quote it if it has brackets.")

    def _error(self, event: Any, message: str, next_step: str) -> InputError:
        return InputError(Problem(message, next_step, self._file, self._line(event), "invalid-syntax"))

    def _line(self, event: Any) -> int:
        return self._first_line + int(event.start_mark.line)
