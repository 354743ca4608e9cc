"""Reads one JSON value, or several in a row."""

from __future__ import annotations

import gc
import json
import math
import re
from collections.abc import Iterator

from verifier.model.errors import Problem
from verifier.reading import causes, limits
from verifier.reading.document import Document
from verifier.reading.json_places import JsonSource
from verifier.reading.scalars import Scalar, as_value

TRUNCATED = "truncated-input"
NOT_JSON = "invalid-syntax"

_VALUE_START = re.compile(r"[^ \t\n\ufeff]")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(r"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u[dD][89a-fA-F][0-9a-fA-F]{2}))")
_STRING_OR_NUMBER = re.compile(r'"(?:[^"\\]|\\.)*+"|(NaN|-?Infinity|-?[0-9][-+.0-9eE]*)')
# What is left when a text stops between tokens, or inside a word, a number, a string or an escape.
_CUT_TOKEN = re.compile(
    r'(?:t|tr|tru|f|fa|fal|fals|n|nu|nul|[-.]|[eE][-+]?|\\?u[0-9a-fA-F]{0,4}|\\|"(?:[^"\\\n]|\\.?)*+)?\s*\Z'
)


class _NotFiniteError(Exception):
    """Carries the number as it is written."""


def _finite(text: str) -> Scalar:
    if not math.isfinite(number := float(text)):
        raise _NotFiniteError(text)
    return as_value(number)


def _integer(text: str) -> Scalar:
    return number if len(text) <= 20 and -(2**63) <= (number := int(text)) < 2**63 else _finite(text)


_decode = json.JSONDecoder(parse_float=_finite, parse_int=_integer, parse_constant=_finite).raw_decode


def read_json(text: str, file: str) -> Iterator[Document | Problem]:
    if _SURROGATE_ESCAPE.search(text):
        # Half of a surrogate pair is not text: it cannot be printed. Go replaces it too.
        text = _ESCAPE.sub(lambda escape: r"\ufffd" if escape[1] else escape[0], text)
    start, end, line = 0, 0, 1
    while found := _VALUE_START.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            if text[start] not in "{[":
                raise json.JSONDecodeError("Expecting an object or an array", text, start)
            value, end = _decode(text, start)
        except RecursionError:
            yield limits.too_deep(file, line)
            return
        except (json.JSONDecodeError, _NotFiniteError) as error:
            position = error.pos if isinstance(error, json.JSONDecodeError) else _find_number(text, start, str(error))
            # In both compact and indented JSON, only a new document has a brace in the first column.
            end = text.find("\n{", max(start, position - 1)) + 1 or len(text)
            yield from _explain(error, text[start:end], position - start, end == len(text), file, line)
        else:
            if (keys := _count_keys(value)) is None:
                yield limits.too_deep(file, line)
            else:
                yield Document(value, file, JsonSource(text, start, end, line, keys))


def _count_keys(value: object) -> int | None:
    """The number of keys in all of the value's objects, or None if it is nested too deeply."""
    keys, level = 0, [value]
    for _ in range(limits.MAX_DEPTH):
        keys += sum(map(len, filter(dict.__instancecheck__, level)))  # type: ignore[arg-type]
        # get_referents lists the members of a whole level in C, many times faster than a walk in Python.
        level = gc.get_referents(*level)
        if not level:
            return keys
    return None if any(isinstance(member, dict | list) for member in level) else keys


def _find_number(text: str, start: int, number: str) -> int:
    return next((token.start() for token in _STRING_OR_NUMBER.finditer(text, start) if token[1] == number), start)


def _explain(error: Exception, text: str, position: int, ends_file: bool, file: str, first_line: int) -> list[Problem]:
    line = first_line + text.count("\n", 0, position)
    if not isinstance(error, json.JSONDecodeError):
        message = "a number is NaN, infinite or too large, which JSON does not allow"
        return [Problem(message, "Write a finite number, or quote it.", file, line)]
    if ends_file and position > 0 and _CUT_TOKEN.match(text, position):
        message = "the JSON is truncated: the file ends before the value does"
        next_step = "Save it again, and check that the command that wrote it finished."
        return [Problem(message, next_step, file, first_line + text.rstrip().count("\n"), TRUNCATED)]
    cause = error.msg.removesuffix(" at").removesuffix(" starting")  # The C parser's messages are fixed strings.
    message = f"not valid JSON: {cause[0].lower()}{cause[1:]}"
    next_step = "Check the commas, quotes and brackets on this line and just above it."
    if text.startswith(("//", "/*"), position):
        message, next_step = "JSON allows no comments", "Remove the comment."
    return causes.foreign_text(text, file, first_line, line) or [Problem(message, next_step, file, line, NOT_JSON)]
