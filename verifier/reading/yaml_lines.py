"""Reads the plain block style in which most manifests are written, a line at a time.

It is several times quicker than libyaml's events, because a line is taken apart only the first time that a file has it.
It reports no errors: a document with anything else in it is left to `yaml_values.py`, which it must always agree with.
"""

from __future__ import annotations

import json
import re
from itertools import islice
from typing import Any

from verifier.reading.scalars import ScalarError, as_key, as_value, resolve

_QUOTED = r""""(?:[^"\\]|\\["\\nt])*+"|'(?:[^']|'')*+'"""
_PLAIN = r"""(?:[^-?:,\[\]{}#&*!|>'"%@` ]|-(?=[^ ]))(?:[^: ]++|:(?=[^ ])| ++(?=[^#]))*+"""
_WORD = rf"(?:{_QUOTED}|[A-Za-z0-9_./][A-Za-z0-9_./-]*+)"
# The limits on spaces keep a value within the limit on depth.
_LINE = re.compile(
    rf"(?P<indent> {{0,80}}+)(?P<dash>- {{1,8}}+)?(?:(?P<key>{_WORD}):(?: ++|\Z))?"
    rf"(?P<value>\|-?|\{{\}}|\[ *+(?:{_WORD}(?:, *+{_WORD})*+ *+)?\]|{_QUOTED}|{_PLAIN})? *+(?:(?<![^ ])#.*)?"
)
_WORDS = re.compile(_WORD)
_MARKER = re.compile(r"---(?: +#[ -~]*)?\n")
_LONGEST_KEY = 250  # libyaml looks only so far ahead for a colon.
_MOST_KEPT = 50_000

# A line is blank, or has a key whose value follows it, or starts a literal text, or has a map or list in brackets.
_BLANK, _OPEN, _TEXT, _COLLECTION = "blank", "open", "text", "collection"

_Line = tuple[int, int, str | None, Any, str | None]
"""The level of a line, that of its key, the key, the value, and the value's form unless it is a scalar.

A key's level is twice its column and a dash's is one more, so a list is deeper than a key in the same column.
"""


class NotPlain(Exception):
    """The document needs a full parser."""


class LineReader:
    """Reads the documents of one file."""

    def __init__(self) -> None:
        self._known: dict[str, _Line] = {}

    def read(self, text: str) -> dict[str, Any]:
        """The map that one document holds. The text ends with a line break. Raises NotPlain."""
        marker = _MARKER.match(text)
        lines = text[marker.end() if marker else 0 : -1].split("\n")
        root: dict[str, Any] = {}
        current: Any = root
        parents: list[tuple[int, Any]] = []
        known, depth, open_key, numbered = self._known, 0, None, enumerate(lines, 1)
        for following, line in numbered:
            level, key_level, key, value, form = known.get(line) or self._learn(line)
            opens = None
            if form is not None:
                if form is _OPEN:
                    opens = key
                elif form is _BLANK:
                    continue
                elif form is _COLLECTION:
                    value = value.copy()
                else:
                    value, count = _literal(lines, following, key_level // 2, ending=value)
                    next(islice(numbered, count, count), None)
            if level > depth and open_key is not None:
                parents.append((depth, current))
                current[open_key] = [] if level & 1 else {}
                depth, current = level, current[open_key]
            while level < depth:
                depth, current = parents.pop()
            if level != depth:
                raise NotPlain
            open_key = opens
            if key is None:
                current.append(value)
            elif level & 1:
                parents.append((depth, current))
                current.append({key: value})
                depth, current = key_level, current[-1]
            elif key in current:
                raise NotPlain
            else:
                current[key] = value
        if not root:
            raise NotPlain
        return root

    def _learn(self, line: str) -> _Line:
        if len(self._known) >= _MOST_KEPT:
            self._known.clear()
        try:
            parts = self._known[line] = _taken_apart(line)
        except ScalarError:
            raise NotPlain from None
        return parts


def _taken_apart(line: str) -> _Line:
    if not (line.isprintable() and (found := _LINE.fullmatch(line))):
        raise NotPlain
    indent, dash, key, written = found.groups("")
    if not (dash or key or written):
        return 0, 0, None, None, _BLANK
    if not (key or (dash and written)) or len(key) > _LONGEST_KEY:
        raise NotPlain
    level = 2 * len(indent) + bool(dash)
    if not key:
        return level, level, None, *_value(written)
    return level, 2 * len(indent + dash), as_key(_scalar(key)), *_value(written)


def _value(written: str) -> tuple[Any, str | None]:
    if not written:
        return None, _OPEN
    if written[0] == "|":
        return "" if written == "|-" else "\n", _TEXT
    if written[0] == "{":
        return {}, _COLLECTION
    if written[0] == "[":
        return [as_value(_scalar(word)) for word in _WORDS.findall(written)], _COLLECTION
    return as_value(_scalar(written)), None


def _scalar(written: str) -> Any:
    if written[0] == '"':
        return json.loads(written) if "\\" in written else written[1:-1]
    if written[0] == "'":
        return written[1:-1].replace("''", "'")
    return resolve(written, None, plain=True)


def _literal(lines: list[str], start: int, column: int, ending: str) -> tuple[str, int]:
    """The text that starts at this line, below a key or dash in this column, and how many lines it takes."""
    first = lines[start] if start < len(lines) else ""
    width = len(first) - len(first.lstrip(" "))
    if not column < width < len(first):
        raise NotPlain
    margin, end = first[:width], start
    while end < len(lines) and (lines[end].startswith(margin) or margin.startswith(lines[end])):
        end += 1
    content = [line[width:] for line in lines[start:end]]
    if not all(map(str.isprintable, content)):
        raise NotPlain
    return "\n".join(content).rstrip("\n") + ending, end - start
