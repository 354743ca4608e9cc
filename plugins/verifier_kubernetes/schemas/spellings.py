"""One canonical form for all spellings of a quantity, a time, a duration or base64.

A value that is not valid is returned unchanged.
"""

from __future__ import annotations

import base64
import math
import re
import warnings
from collections.abc import Callable
from datetime import UTC, datetime
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

_NANO, _MILLI = -9, -3
_MAX_BINARY = 2**63 - 1
_MAX_QUANTITY_LENGTH = 1000
_MAX_EXPONENT = 2_000_000_000
_DECIMAL_SUFFIXES = {-9: "n", -6: "u", -3: "m", 0: "", 3: "k", 6: "M", 9: "G", 12: "T", 15: "P", 18: "E"}
_DECIMAL_EXPONENTS = {suffix: exponent for exponent, suffix in _DECIMAL_SUFFIXES.items()}
_BINARY_EXPONENTS = {"Ei": 60, "Pi": 50, "Ti": 40, "Gi": 30, "Mi": 20, "Ki": 10}

_QUANTITY = re.compile(r"([+-]?)([0-9]*)(?:\.([0-9]*))?(?:([KMGTPE]i|[numkMGTPE])|[eE]([+-]?[0-9]+))?")
_BASE64 = re.compile(r"[A-Za-z0-9+/]*+={0,2}")
_TIME = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:[.,](\d+))?(Z|[+-]\d\d:\d\d)", re.ASCII)

_SECOND = 10**9
_HOUR = 3600 * _SECOND
# Go's units, and the days and weeks that Prometheus and OpenAPI's `duration` add.
_UNITS = {"ns": 1, "us": 10**3, "\u00b5s": 10**3, "ms": 10**6, "s": _SECOND, "m": 60 * _SECOND, "h": _HOUR}
_UNITS |= {"d": 24 * _HOUR, "w": 7 * 24 * _HOUR}
_PART = re.compile(rf"([0-9]+(?:\.[0-9]+)?)({'|'.join(_UNITS)})")
_MAX_LENGTH = 100
_DURATIONS = ("1s", "1m", "1m30s")
_OTHER_TEXTS = ("1x", "1k", "1Mi", "a1s", "1s1x", "ms")


class _Amount(NamedTuple):
    """sign * digits * 10**exponent. The power is never computed, as it may be huge."""

    sign: str
    digits: int
    exponent: int

    def rounded_up(self, exponent: int) -> _Amount:
        """Round away from zero, to a multiple of 10**exponent."""
        if self.exponent >= exponent:
            return self
        dropped = min(exponent - self.exponent, len(str(self.digits)))
        return _Amount(self.sign, -(-self.digits // 10**dropped), exponent)


def _quantity_text(value: Any) -> str | None:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    if isinstance(value, int) and value.bit_length() > 3 * _MAX_QUANTITY_LENGTH:
        return None
    text = str(value).strip(" ")
    return text if 0 < len(text) <= _MAX_QUANTITY_LENGTH else None


def _parse_quantity(text: str) -> _Amount | None:
    """Follows ParseQuantity in k8s.io/apimachinery/pkg/api/resource."""
    match = _QUANTITY.fullmatch(text)
    if not match:
        return None
    sign, whole, fraction, suffix, power = match.groups("")
    exponent = int(power) if power else _DECIMAL_EXPONENTS.get(suffix, 0)
    if abs(exponent) > _MAX_EXPONENT:
        return None
    # The server reads most suffixes without a number as zero, but rejects these.
    if not whole + fraction and (suffix in ("Pi", "Ei") or exponent < _NANO):
        return None
    digits = int(whole + fraction or 0) << _BINARY_EXPONENTS.get(suffix, 0)
    amount = _Amount(sign.strip("+"), digits, exponent - len(fraction))
    if suffix in _BINARY_EXPONENTS and digits > _MAX_BINARY * 10 ** len(fraction):
        return _Amount(amount.sign, _MAX_BINARY, 0)
    return amount.rounded_up(_NANO)


def _shortest_spelling(amount: _Amount) -> str:
    if amount.digits == 0:
        return "0"
    written = str(amount.digits)
    significant = written.rstrip("0")
    exponent = amount.exponent + len(written) - len(significant)
    step = exponent - exponent % 3
    decimal = significant + "0" * (exponent - step) + _DECIMAL_SUFFIXES.get(step, f"e{step}")
    if 0 <= exponent <= max(_DECIMAL_SUFFIXES) and (whole := int(significant) * 10**exponent) <= _MAX_BINARY:
        for suffix, bits in _BINARY_EXPONENTS.items():
            if whole % (1 << bits) == 0:
                return amount.sign + min(f"{whole >> bits}{suffix}", decimal, key=len)
    return amount.sign + decimal


@lru_cache(maxsize=4096)
def _canonical_quantity(text: str, precision: int) -> str | None:
    amount = _parse_quantity(text)
    return _shortest_spelling(amount.rounded_up(precision)) if amount else None


def _quantity(value: Any, precision: int = _NANO) -> Any:
    text = _quantity_text(value)
    return (text and _canonical_quantity(text, precision)) or value


def _milliquantity(value: Any) -> Any:
    """The server rounds resource requests, limits and quotas up to a thousandth."""
    return _quantity(value, _MILLI)


def is_quantity(text: str) -> bool:
    """Unlike a field of an object, this takes no spaces around the text."""
    return _quantity_text(text) == text and _parse_quantity(text) is not None


def quantity_value(value: Any) -> Fraction:
    """The number that a quantity stands for. The ValueError does not quote the value."""
    text = _quantity_text(value)
    amount = _parse_quantity(text) if text else None
    if amount is None:
        raise ValueError("not a Kubernetes quantity, such as 500m, 2 or 1Gi")
    written = f"{amount.sign}{amount.digits}e{amount.exponent}" if amount.digits else "0"
    if math.isinf(float(written)):
        raise ValueError("the quantity is too large for a number")
    return Fraction(written)


def _base64(value: Any) -> Any:
    """Decode as Go does: line breaks and unused bits are ignored, but the padding is required."""
    if not isinstance(value, str):
        return value
    joined = value.replace("\n", "").replace("\r", "")
    if len(joined) % 4 or not _BASE64.fullmatch(joined):
        return value
    return base64.b64encode(base64.b64decode(joined)).decode()


def _in_utc(value: Any, *, keep_fraction: bool) -> Any:
    match = _TIME.fullmatch(value) if isinstance(value, str) else None
    if not match:
        return value
    try:
        moment = datetime.fromisoformat(match[1] + match[3]).astimezone(UTC)
    except (ValueError, OverflowError):
        return value
    fraction = f".{match[2]}".rstrip("0").rstrip(".") if keep_fraction and match[2] else ""
    return f"{moment.replace(tzinfo=None).isoformat()}{fraction}Z"


def _time(value: Any) -> Any:
    """A metav1.Time, of which the server keeps whole seconds."""
    return _in_utc(value, keep_fraction=False)


def _instant(value: Any) -> Any:
    """A time whose fraction of a second is kept: a metav1.MicroTime, or a date-time in a custom resource."""
    return _in_utc(value, keep_fraction=True)


def canonical_duration(value: Any) -> Any:
    """Spell a duration in hours, minutes and seconds, as CEL's `duration()` reads it. Other values stay unchanged."""
    if not isinstance(value, str) or not 0 < len(value) <= _MAX_LENGTH or _PART.sub("", value):
        return value
    nanoseconds = sum(int(Fraction(number) * _UNITS[unit]) for number, unit in _PART.findall(value))
    hours, rest = divmod(nanoseconds, _HOUR)
    minutes, rest = divmod(rest, 60 * _SECOND)
    seconds = f"{rest // _SECOND}.{rest % _SECOND:09}".rstrip("0").rstrip(".")
    parts = zip((str(hours), str(minutes), seconds), "hms", strict=True)
    return "".join(number + unit for number, unit in parts if number != "0") or "0s"


def is_duration(node: dict[str, Any]) -> bool:
    """Whether a field's schema shows that it holds a duration, by its format, its pattern or a validation rule."""
    pattern, rules = node.get("pattern"), node.get("x-kubernetes-validations")
    return (
        node.get("format") == "duration"
        or (isinstance(pattern, str) and _fits_only_durations(pattern))
        or (isinstance(rules, list) and any(map(_parses_a_duration, rules)))
    )


def _parses_a_duration(rule: Any) -> bool:
    return isinstance(rule, dict) and "duration(self)" in str(rule.get("rule"))


@lru_cache(maxsize=1024)
def _fits_only_durations(pattern: str) -> bool:
    # Most patterns name no units, and compiling each would slow every run.
    if not {"m", "s"} <= set(pattern):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            fits = re.compile(pattern).search
    except (re.error, RecursionError, OverflowError):
        return False
    return all(map(fits, _DURATIONS)) and not any(map(fits, _OTHER_TEXTS))


SPELLINGS: dict[str, Callable[[Any], Any]] = {
    "quantity": _quantity,
    "milliquantity": _milliquantity,
    "base64": _base64,
    "time": _time,
    "instant": _instant,
    "duration": canonical_duration,
}
