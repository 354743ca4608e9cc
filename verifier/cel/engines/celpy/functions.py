"""CEL's functions for cel-python, each with the argument types that it takes. The library checks none."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

import re2  # type: ignore[import-untyped]
from celpy import celtypes

from verifier.cel.api import INT_RANGE, CelError
from verifier.cel.engines.celpy import strings
from verifier.cel.engines.celpy.operators import DURATION, TIMESTAMP, CelType, Uint, apply, no_overload, type_name

Overloads = dict[tuple[str, ...], Callable[..., Any]]

_ANY = ("dyn",)
_ONE_STRING = ("string",)
_TWO_STRINGS = ("string", "string")
_INTEGER = re.compile(r"\s*[+-]?\d+\s*", re.ASCII)
_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)", re.ASCII)
_DURATION_PART = re.compile(r"(\d+(?:\.\d*)?|\.\d+)(ns|us|ms|s|m|h)", re.ASCII)
_MICROSECONDS = {"ns": 0.001, "us": 1, "ms": 1e3, "s": 1e6, "m": 60e6, "h": 3600e6}
_BOOLEANS = dict.fromkeys(("1", "t", "true", "TRUE", "True"), True) | dict.fromkeys(
    ("0", "f", "false", "FALSE", "False"), False
)
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_QUIET = re2.Options()
_QUIET.log_errors = False  # else RE2 prints a bad pattern, which may be a bound value


def dispatch(name: str, overloads: Overloads, *arguments: Any) -> Any:
    function = overloads.get(tuple(map(type_name, arguments))) or overloads.get(_ANY)
    if function is None:
        raise no_overload(name, *arguments)
    return apply(function, *arguments)


def _same(value: Any) -> Any:
    return value


def _matches(text: str, pattern: str) -> bool:
    try:
        return re2.search(pattern, text, _QUIET) is not None
    except re2.error:
        raise CelError("invalid regular expression") from None


def _integer(kind: Any, value: str | float) -> Any:
    if isinstance(value, str) and not _INTEGER.fullmatch(value):
        raise CelError("a value cannot be converted to that type")
    if isinstance(value, float) and (value < 0 if kind is Uint else value <= INT_RANGE.start):
        raise OverflowError
    return kind(int(value))


def _double(text: str) -> float:
    if "_" in text or not text.isascii():
        raise ValueError
    return float(text)


def _timestamp(text: str) -> datetime:
    if not _RFC_3339.fullmatch(text):
        raise CelError("a string is not a timestamp")
    return datetime.fromisoformat(text.upper())


def _duration(text: str) -> timedelta:
    unsigned = text[1:] if text.startswith(("+", "-")) else text
    if unsigned != "0" and (not unsigned or _DURATION_PART.sub("", unsigned)):
        raise CelError("a string is not a duration")
    total = sum(float(number) * _MICROSECONDS[unit] for number, unit in _DURATION_PART.findall(unsigned))
    return timedelta(microseconds=-total if text.startswith("-") else total)


def _calendar(part: str, time: datetime, *zone: str) -> Any:
    return getattr(celtypes.TimestampType(time), part)(*zone)


def _whole_units(unit: timedelta, span: timedelta) -> int:
    return math.trunc(span / unit)


def _sort(items: list[Any]) -> list[Any]:
    kinds = set(map(type_name, items))
    if len(kinds) > 1 or kinds & {"list", "map", "null_type", "type"}:
        raise no_overload("sort", items)
    return sorted(items)


def _for(kinds: tuple[str, ...], function: Callable[..., Any]) -> Overloads:
    return {(kind,): function for kind in kinds}


_SIZE = _for(("string", "bytes", "list", "map"), len)
_NUMBERS = ("int", "uint", "double")

TYPES = {name: CelType(name) for name in (*_NUMBERS, "bool", "bytes", "list", "map", "null_type", "string", "type")}

GLOBALS: dict[str, Overloads] = {
    "size": _SIZE,
    "matches": {_TWO_STRINGS: _matches},
    "dyn": {_ANY: _same},
    "type": {_ANY: lambda value: CelType(type_name(value))},
    "bool": {("bool",): _same, _ONE_STRING: _BOOLEANS.__getitem__},
    "bytes": {("bytes",): _same, _ONE_STRING: str.encode},
    "double": _for(_NUMBERS, float) | {_ONE_STRING: _double},
    "int": _for((*_NUMBERS, "string", "bool"), partial(_integer, celtypes.IntType))
    | {(TIMESTAMP,): lambda time: (time - _EPOCH) // timedelta(seconds=1)},
    "uint": _for((*_NUMBERS, "string"), partial(_integer, Uint)),
    "string": _for((*_NUMBERS, "bool", "string", "bytes", TIMESTAMP, DURATION), strings.to_string),
    "duration": {(DURATION,): _same, _ONE_STRING: _duration},
    "timestamp": {(TIMESTAMP,): _same, _ONE_STRING: _timestamp, ("int",): lambda n: _EPOCH + timedelta(seconds=n)},
    "_quote": {_ONE_STRING: strings.quote},
}

METHODS: dict[str, Overloads] = {
    "size": _SIZE,
    "matches": {_TWO_STRINGS: _matches},
    "contains": {_TWO_STRINGS: str.__contains__},
    "startsWith": {_TWO_STRINGS: str.startswith},
    "endsWith": {_TWO_STRINGS: str.endswith},
    "charAt": {("string", "int"): strings.char_at},
    "indexOf": dict.fromkeys((_TWO_STRINGS, (*_TWO_STRINGS, "int")), strings.index_of),
    "lastIndexOf": dict.fromkeys((_TWO_STRINGS, (*_TWO_STRINGS, "int")), strings.last_index_of),
    "lowerAscii": {_ONE_STRING: lambda text: text.encode().lower().decode()},
    "upperAscii": {_ONE_STRING: lambda text: text.encode().upper().decode()},
    "replace": dict.fromkeys((("string",) * 3, ("string", "string", "string", "int")), str.replace),
    "split": dict.fromkeys((_TWO_STRINGS, (*_TWO_STRINGS, "int")), strings.split),
    "substring": dict.fromkeys((("string", "int"), ("string", "int", "int")), strings.substring),
    "trim": {_ONE_STRING: strings.trim},
    "join": dict.fromkeys((("list",), ("list", "string")), lambda items, separator="": separator.join(items)),
    "reverse": _for(("string", "list"), lambda value: value[::-1]),
    "format": {("string", "list"): strings.format_values},
    "sort": {("list",): _sort},
}
for _part in ("Date", "DayOfMonth", "DayOfWeek", "DayOfYear", "FullYear", "Month"):
    METHODS[f"get{_part}"] = dict.fromkeys(((TIMESTAMP,), (TIMESTAMP, "string")), partial(_calendar, f"get{_part}"))
for _part in ("Hours", "Minutes", "Seconds", "Milliseconds"):
    METHODS[f"get{_part}"] = dict.fromkeys(((TIMESTAMP,), (TIMESTAMP, "string")), partial(_calendar, f"get{_part}"))
    METHODS[f"get{_part}"][(DURATION,)] = partial(_whole_units, timedelta(**{_part.lower(): 1}))
METHODS["getMilliseconds"][(DURATION,)] = lambda span: int(math.fmod(span / timedelta(milliseconds=1), 1000))
