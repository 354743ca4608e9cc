"""The methods of quantities. They also take plain numbers, which is what a quantity becomes in a variable or a list."""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from verifier_kubernetes.cel.values import QUANTITY, NoOverload, holds, order, quantity_number, typed
from verifier_kubernetes.schemas.spellings import is_quantity

_INTEGER = "isInteger"
_SPELLING = re.compile(r"[+-]?0*([0-9]*)(?:\.([0-9]*))?(.*)")
_SCALES = {"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}
_MAX_DIGITS = 18
_MAX_BINARY_DIGITS = {"Ki": 11, "Mi": 8, "Gi": 5, "Ti": 2, "Pi": 0, "Ei": 0}


def _is_kept_as_integer(text: str) -> bool:
    """The server goes by how it stores a quantity and not by the value, so `1000m` and `1.5Gi` are no integers."""
    match = _SPELLING.fullmatch(text.strip())
    assert match is not None
    whole, fraction, suffix = match.groups("")
    digits = len(whole or "0") + len(fraction)
    if suffix in _MAX_BINARY_DIGITS:
        return not fraction and digits <= _MAX_BINARY_DIGITS[suffix]
    return digits <= _MAX_DIGITS and len(fraction) <= (_SCALES[suffix] if suffix in _SCALES else int(suffix[1:]))


def _quantity(written: Any) -> dict[str, Any]:
    number = quantity_number(written)
    return _held(number, _is_kept_as_integer(written) if isinstance(written, str) else number.denominator == 1)


def _held(number: Fraction, is_integer: bool) -> dict[str, Any]:
    return {QUANTITY: f"{int(number * 10**9)}n", _INTEGER: is_integer and -(2**63) <= number < 2**63}


def _operand(value: Any) -> dict[str, Any]:
    if type(value) in (int, float):
        return _quantity(value)
    if not holds(value, QUANTITY):
        raise NoOverload
    return dict(value)


def _number(value: Any) -> Fraction:
    return quantity_number(_operand(value))


def _is_integer(value: Any) -> bool:
    return _operand(value).get(_INTEGER) is True


def _as_integer(value: Any) -> int:
    if not _is_integer(value):
        raise ValueError("not an integer")
    return int(_number(value))


def _sum(left: Any, right: Any, sign: int) -> dict[str, Any]:
    """A zero leaves the other operand as the server stored it."""
    counted = [each for each in (left, right) if _number(each)] or [left]
    return _held(_number(left) + sign * _number(right), all(map(_is_integer, counted)))


def compare(left: Any, right: Any) -> int:
    return order(_number(left), _number(right))


CALLS: dict[str, Callable[..., Any]] = {
    "quantity": _quantity,
    "isQuantity": lambda text: is_quantity(typed(text, str)),
    "sign": lambda value: compare(value, 0),
    ".isInteger": _is_integer,
    ".asInteger": _as_integer,
    ".asApproximateFloat": lambda value: float(_number(value)),
    ".add": lambda left, right: _sum(left, right, 1),
    ".sub": lambda left, right: _sum(left, right, -1),
}
