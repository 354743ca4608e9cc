"""CEL's strings extension, which cel-python lacks. A ValueError here becomes an error value."""

from __future__ import annotations

import math
import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from verifier.cel.engines.celpy.operators import CelType, type_name

_SPACES = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_QUOTED = str.maketrans({raw: f"\\{letter}" for raw, letter in zip('\a\b\f\n\r\t\v\\"', 'abfnrtv\\"', strict=True)})
_CLAUSE = re.compile(r"%(?:\.(\d{1,3}))?(.?)", re.DOTALL)


def _position(text: str, index: int) -> int:
    if not 0 <= index <= len(text):
        raise ValueError
    return index


def char_at(text: str, index: int) -> str:
    return text[_position(text, index) : index + 1]


def index_of(text: str, part: str, start: int = 0) -> int:
    return text.find(part, _position(text, start))


def last_index_of(text: str, part: str, start: int | None = None) -> int:
    return text.rfind(part, 0, None if start is None else _position(text, start) + len(part))


def split(text: str, separator: str, limit: int = -1) -> list[str]:
    if limit == 0:
        return []
    if separator:
        return text.split(separator, max(limit - 1, -1))
    return [*text[: limit - 1], text[limit - 1 :]] if 0 < limit < len(text) else list(text)


def substring(text: str, start: int, end: int | None = None) -> str:
    head = text if end is None else text[: _position(text, end)]
    return head[_position(head, start) :]


def trim(text: str) -> str:
    return text.strip(_SPACES)


def quote(text: str) -> str:
    return f'"{text.translate(_QUOTED)}"'


def to_string(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, int):
        return str(int(value))
    if isinstance(value, float):
        return _shortest(value)
    if isinstance(value, datetime):
        return (
            value.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="microseconds").rstrip("0").rstrip(".") + "Z"
        )
    if isinstance(value, timedelta):
        return f"{Decimal(value // timedelta(microseconds=1)).scaleb(-6).normalize():f}s"
    return str(value)


def _shortest(number: float) -> str:
    return repr(number).removesuffix(".0")


def format_values(template: str, values: list[Any]) -> str:
    remaining = values[::-1]

    def clause(match: re.Match[str]) -> str:
        return "%" if match[0] == "%%" else _formatted(match[2], int(match[1] or 6), remaining.pop())

    return _CLAUSE.sub(clause, template)


def _formatted(verb: str, precision: int, value: Any) -> str:
    kind = type_name(value)
    if verb == "s" or (verb == "d" and kind in ("int", "uint", "double")):
        return _described(value)
    if verb in ("f", "e") and kind in ("int", "uint", "double"):
        return f"{float(value):.{precision}{verb}}" if math.isfinite(value) else _described(value)
    if (verb in ("b", "o", "x", "X") and kind in ("int", "uint")) or (verb, kind) == ("b", "bool"):
        return format(int(value), verb)
    if verb in ("x", "X") and kind in ("string", "bytes"):
        digits: str = (value.encode() if kind == "string" else value).hex()
        return digits.upper() if verb == "X" else digits
    raise ValueError


def _described(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_described, value))}]"
    if isinstance(value, dict):
        entries = sorted((_described(key), _described(item)) for key, item in value.items())
        return "{" + ", ".join(f"{key}: {item}" for key, item in entries) + "}"
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if isinstance(value, CelType):
        return value.name
    return "null" if value is None else to_string(value)
