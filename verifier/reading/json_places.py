"""Finds where a JSON value's parts stand, one object or array at a time, in a text that is known to be valid."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from verifier.reading.collector import collector_paused

_PUNCTUATION = re.compile(r"[\s,:]*")
# A large text is scanned in blocks, to save memory. A block never ends inside an escape.
_BLOCK = re.compile(r"(?s).{1,262144}+\\*+.?")
_ESCAPED_QUOTE_OR_BACKSLASH = re.compile(r'\\[\\"]')
_OTHER_BYTES = bytes(range(256)).translate(None, b'":')
# Stepping over a value is left to the C parser. The hook drops each object as soon as it is complete.
_step_over = json.JSONDecoder(object_hook=bool).raw_decode


class JsonPlace:
    __slots__ = ("_children", "_repeats", "_start_line", "_text", "key_start", "line", "start")

    def __init__(self, text: str, start: int, start_line: int, line: int, key_start: int = 0) -> None:
        self._text = text
        self.start = start
        self._start_line = start_line
        self._children: dict[str | int, JsonPlace] | None = None
        self._repeats: list[tuple[str, int, JsonPlace]] = []
        self.line = line
        self.key_start = key_start

    @property
    def end(self) -> int:
        return _step_over(self._text, self.start)[1]

    @property
    def key_end(self) -> int:
        return _step_over(self._text, self.key_start)[1]

    @property
    def children(self) -> dict[str | int, JsonPlace]:
        if self._children is None:
            children: dict[str | int, JsonPlace] = {}
            repeats = []
            for step, child in self._members():
                if step in children:
                    repeats.append((str(step), child.line, children[step]))
                children[step] = child
            self._children, self._repeats = children, repeats
        return self._children

    @property
    def text(self) -> str:
        return "" if self._text[self.start] in "{[n" else str(_step_over(self._text, self.start)[0])

    @property
    def repeats(self) -> list[tuple[str, int, JsonPlace]]:
        return self._repeats if self.children else []

    def duplicate_keys(self) -> Iterator[tuple[str, int]]:
        if self.repeats_keys():
            for child in self.children.values():
                yield from child.duplicate_keys()
            yield from (each[:2] for each in self._repeats)

    def repeats_keys(self) -> bool:
        found = False

        def check(pairs: list[tuple[str, Any]]) -> None:
            nonlocal found
            if len(dict(pairs)) != len(pairs):
                found = True

        with collector_paused():
            json.JSONDecoder(object_pairs_hook=check).raw_decode(self._text, self.start)
        return found

    def _members(self) -> Iterator[tuple[str | int, JsonPlace]]:
        text, counted, line = self._text, self.start, self._start_line
        opener = text[self.start]
        if opener not in "{[":
            return
        position, index = self._next_token(self.start + 1), 0
        while text[position] not in "}]":
            line += text.count("\n", counted, position)
            step: str | int = index
            start = position
            if opener == "{":
                step, end = _step_over(text, position)
                start = self._next_token(end)
            yield step, JsonPlace(text, start, line + text.count("\n", position, start), line, position)
            counted, position, index = position, self._next_token(_step_over(text, start)[1]), index + 1

    def _next_token(self, position: int) -> int:
        skipped = _PUNCTUATION.match(self._text, position)
        return skipped.end() if skipped else position


class JsonSource:
    """One JSON value, which stands between two offsets of a file's text and was parsed into so many `keys`."""

    comment = ""

    def __init__(self, text: str, start: int, end: int, line: int, keys: int) -> None:
        self.line = line
        self.root = JsonPlace(text, start, line, line)
        self._span = text, start, end
        self._keys = keys

    @cached_property
    def may_repeat_keys(self) -> bool:
        """A repeated key is written more often than it is kept. Counting is far quicker than a second parse."""
        return _keys_written(*self._span) != self._keys


def _keys_written(text: str, start: int, end: int) -> int:
    """Each key is followed by a colon, and no other colon stands outside a string."""
    marks = b"".join(_quotes_and_colons(block[0]) for block in _BLOCK.finditer(text, start, end))
    outside_strings = marks.split(b'"')[::2]
    return sum(map(len, outside_strings))


def _quotes_and_colons(block: str) -> bytes:
    """Escaped quotes are left out. So are two quotes in a row, which changes no colon from inside to outside."""
    unescaped = _ESCAPED_QUOTE_OR_BACKSLASH.sub("", block).encode()
    return unescaped.translate(None, _OTHER_BYTES).replace(b'""', b"")
