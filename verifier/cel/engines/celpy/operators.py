"""CEL's operators for cel-python, over plain Python values. Only an unsigned integer keeps the library's type."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from celpy import celtypes

from verifier.cel.api import CelError, MissingKey, WrongType

Uint = celtypes.UintType
TIMESTAMP = "google.protobuf.Timestamp"
DURATION = "google.protobuf.Duration"


@dataclass(frozen=True, slots=True)
class CelType:
    name: str


_TYPE_NAMES: dict[type, str] = {
    type(None): "null_type",
    bool: "bool",
    Uint: "uint",
    int: "int",
    float: "double",
    str: "string",
    bytes: "bytes",
    list: "list",
    dict: "map",
    datetime: TIMESTAMP,
    timedelta: DURATION,
    CelType: "type",
}
_LONGEST_DURATION = timedelta(microseconds=2**63 // 1000)
_NUMBERS = ("int", "uint", "double")
_ORDERED = ("bool", "string", "bytes", TIMESTAMP, DURATION)
_LIBRARY_NUMBERS: dict[str, Any] = {"int": celtypes.IntType, "uint": Uint}
_TIME_ARITHMETIC = {
    "+": ((TIMESTAMP, DURATION), (DURATION, TIMESTAMP), (DURATION, DURATION)),
    "-": ((TIMESTAMP, DURATION), (TIMESTAMP, TIMESTAMP), (DURATION, DURATION)),
}


def type_name(value: Any) -> str:
    return _TYPE_NAMES.get(type(value)) or next(name for kind, name in _TYPE_NAMES.items() if isinstance(value, kind))


def no_overload(name: str, *arguments: Any) -> WrongType:
    return WrongType(f"no matching overload: {name}({', '.join(map(type_name, arguments))})")


def apply(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call into the library or Python, whose error texts quote values and whose types compare wrongly."""
    try:
        return _native(function(*arguments))
    except ZeroDivisionError:
        raise CelError("division by zero") from None
    except (ValueError, OverflowError, TypeError, LookupError):
        raise CelError("a value is invalid or out of range") from None


def _native(value: Any) -> Any:
    if isinstance(value, celtypes.BoolType):
        return bool(value)
    if isinstance(value, celtypes.IntType):
        return int(value)
    if isinstance(value, datetime):
        return datetime.combine(value.date(), value.timetz()).astimezone(UTC)
    if isinstance(value, timedelta) and abs(value) > _LONGEST_DURATION:
        raise OverflowError
    return value


def plain(value: Any) -> Any:
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {plain(key): plain(value[key]) for key in sorted(value, key=lambda key: str(_signless(key)))}
    if isinstance(value, CelType):
        raise CelError("a type is no result: compare it, as in type(x) == string")
    return _signless(value)


def _signless(value: Any) -> Any:
    return int(value) if isinstance(value, Uint) else value


def equal(left: Any, right: Any) -> bool:
    kind, other = type_name(left), type_name(right)
    if kind in _NUMBERS and other in _NUMBERS:
        return _order("==", operator.eq, left, right)
    if kind != other:
        return False
    if kind == "list":
        return len(left) == len(right) and all(map(equal, left, right))
    if kind == "map":
        return len(left) == len(right) and all(
            _member(key, right) and equal(item, _index(right, key)) for key, item in left.items()
        )
    return bool(left == right)


def _order(sign: str, compare: Callable[[Any, Any], Any], left: Any, right: Any) -> bool:
    kind, other = type_name(left), type_name(right)
    if kind in _NUMBERS and other in _NUMBERS:
        number = float if "double" in (kind, other) else int
        return bool(compare(number(left), number(right)))
    if kind == other and kind in _ORDERED:
        return bool(compare(left, right))
    raise no_overload(f"_{sign}_", left, right)


def _arithmetic(sign: str, compute: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    kind, other = type_name(left), type_name(right)
    if kind == other and kind in _LIBRARY_NUMBERS:
        return apply(compute, _LIBRARY_NUMBERS[kind](left), _LIBRARY_NUMBERS[kind](right))
    if kind == other == "double" and sign != "%":
        return left * math.copysign(math.inf, right) if sign == "/" and right == 0 else compute(left, right)
    if kind == other and sign == "+" and kind in ("string", "bytes", "list"):
        return left + right
    if (kind, other) in _TIME_ARITHMETIC.get(sign, ()):
        return apply(compute, left, right)
    raise no_overload(f"_{sign}_", left, right)


def _negate(value: Any) -> Any:
    if type_name(value) not in ("int", "double"):
        raise no_overload("-_", value)
    return -value if isinstance(value, float) else apply(operator.neg, celtypes.IntType(value))


def _not(value: Any) -> bool:
    if not isinstance(value, bool):
        raise no_overload("!_", value)
    return not value


def _find_key(mapping: dict[Any, Any], key: Any) -> list[Any]:
    """The map's own form of the key, if it has it. To Python, True is 1; to CEL it is not."""
    if isinstance(key, str):
        return [key] if key in mapping else []
    if not isinstance(key, int | float):
        raise no_overload("_[_]", mapping, key)
    return [own for own in mapping if equal(own, key)]


def _member(item: Any, container: Any) -> bool:
    if isinstance(container, list):
        return any(equal(item, other) for other in container)
    if isinstance(container, dict):
        return bool(_find_key(container, item))
    raise no_overload("@in", item, container)


def _index(container: Any, key: Any) -> Any:
    if isinstance(container, dict):
        if found := _find_key(container, key):
            return container[found[0]]
        raise MissingKey(key)
    if isinstance(container, list) and type_name(key) in _NUMBERS and float(key).is_integer():
        if not 0 <= int(key) < len(container):
            raise CelError("list index out of range")
        return container[int(key)]
    if isinstance(key, str):
        raise WrongType("a field was selected from a value that is not a map")
    raise no_overload("_[_]", container, key)


def has(container: Any, field: str) -> bool:
    if not isinstance(container, dict):
        raise WrongType("a field was selected from a value that is not a map")
    return field in container


def items_of(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return sorted(value, key=lambda key: (type_name(key), _signless(key)))
    if not isinstance(value, list):
        raise WrongType(f"a macro needs a list or a map, found {type_name(value)}")
    return value


def build_map(keys_and_values: list[Any]) -> dict[Any, Any]:
    keys = keys_and_values[::2]
    if not all(isinstance(key, str | int) for key in keys):
        raise WrongType("a map key must be a string, an integer or a boolean")
    if len(set(map(_signless, keys))) < len(keys):
        raise CelError("a map repeats a key")
    return dict(zip(keys, keys_and_values[1::2], strict=True))


OPERATORS: dict[str, Callable[..., Any]] = {
    "!_": _not,
    "-_": _negate,
    "_==_": equal,
    "_!=_": lambda left, right: not equal(left, right),
    "_in_": _member,
    "_[_]": _index,
    "_<_": partial(_order, "<", operator.lt),
    "_<=_": partial(_order, "<=", operator.le),
    "_>_": partial(_order, ">", operator.gt),
    "_>=_": partial(_order, ">=", operator.ge),
    "_+_": partial(_arithmetic, "+", operator.add),
    "_-_": partial(_arithmetic, "-", operator.sub),
    "_*_": partial(_arithmetic, "*", operator.mul),
    "_/_": partial(_arithmetic, "/", operator.truediv),
    "_%_": partial(_arithmetic, "%", operator.mod),
}
