"""Reads the JSON, YAML, TOML or Java properties that a string holds."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Iterable
from datetime import date, time
from itertools import groupby
from typing import Any

from verifier.reading import limits
from verifier.reading.embedded_values import NotData, PastLimit, Spelt, exact_float

_DOTTED_KEY = rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{limits.MAX_DEPTH}}}"""
# INI files have sections and Spring's properties have documents. Both give a meaning to the order of lines.
_SECTION = r"(?m)^(?:[ \t]*+\[[^\]\n]*+\][ \t\r]*+$|[#!]---)"
_TOO_DEEP = f"is nested deeper than the limit of {limits.MAX_DEPTH} levels"


def read_embedded(text: str, format: str, *, exact: bool = False) -> Any:
    """The value of a text in `json`, `yaml`, `toml` or `properties`. Raises NotData.

    With `exact`, texts that a program could tell apart by more than layout never give equal values. A repeated key is
    then refused, and a scalar such as YAML's `yes` or `1.10` keeps its spelling, as in `!!bool yes`.
    """
    if len(text) > limits.MAX_EMBEDDED_CHARACTERS:
        raise PastLimit(f"is longer than the limit of {limits.MAX_EMBEDDED_CHARACTERS:,} characters")
    try:
        return _plain(_READERS[format](text, exact), exact, 0)
    except NotData:
        raise
    except RecursionError:
        raise PastLimit(_TOO_DEEP) from None
    except (ValueError, ArithmeticError):  # The parsers' own messages may quote a secret.
        raise NotData(f"is not valid {format}") from None


def embedded_value(format: str, text: Any) -> Any:
    """For CEL. Invalid text gives None, since anybody may write anything into an annotation. Raises ValueError."""
    if not isinstance(text, str):
        raise ValueError(f"{format}() takes a string")
    try:
        return read_embedded(text, format)
    except PastLimit as error:
        raise ValueError(f"the text given to {format}() {error}") from None
    except NotData:
        return None


def _json(text: str, exact: bool) -> Any:
    return json.loads(text, object_pairs_hook=_without_repeats, parse_float=exact_float) if exact else json.loads(text)


def _yaml(text: str, exact: bool) -> Any:
    from verifier.reading.embedded_yaml import read_one_document

    return read_one_document(text, exact)


def _toml(text: str, exact: bool) -> Any:
    import tomllib

    if re.search(_DOTTED_KEY, text):  # tomllib's cost is quadratic in the parts of a key.
        raise PastLimit(_TOO_DEEP)
    return tomllib.loads(text, parse_float=exact_float if exact else float)


def _properties(text: str, exact: bool) -> Any:
    import javaproperties

    runs = groupby(re.split(r"\r\n?|\n", text), key=lambda line: line.endswith("\\"))
    if any(continued and len(list(lines)) > limits.MAX_CONTINUED_LINES for continued, lines in runs):
        raise PastLimit(f"continues a line more often than the limit of {limits.MAX_CONTINUED_LINES:,} times")
    if exact and re.search(_SECTION, text):
        raise NotData("has sections or several documents")
    return javaproperties.loads(text, object_pairs_hook=_without_repeats if exact else dict)


_READERS: dict[str, Callable[[str, bool], Any]] = {
    "json": _json,
    "yaml": _yaml,
    "toml": _toml,
    "properties": _properties,
}


def _without_repeats(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    listed = list(pairs)
    if len(value := dict(listed)) < len(listed):
        raise NotData("repeats a key")
    return value


def _plain(value: Any, exact: bool, depth: int) -> Any:
    if isinstance(value, dict | list) and depth >= limits.MAX_DEPTH:
        raise PastLimit(_TOO_DEEP)
    if isinstance(value, dict):
        return {_plain(key, exact, depth): _plain(inner, exact, depth + 1) for key, inner in value.items()}
    if isinstance(value, list):
        return [_plain(item, exact, depth + 1) for item in value]
    if isinstance(value, date | time):
        return Spelt("timestamp", value.isoformat()).written if exact else value.isoformat()
    if isinstance(value, Spelt):
        return value.written
    if exact and isinstance(value, float) and not math.isfinite(value):
        raise NotData("holds a number that is not finite")
    if exact and isinstance(value, str):
        value.encode()  # This refuses half of a surrogate pair, which no output could print.
        if value.startswith("!!"):
            raise NotData("holds a string that looks like a tag")
    return value
