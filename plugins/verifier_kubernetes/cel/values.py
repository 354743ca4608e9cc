"""How the libraries' own types are held. An engine takes no new type, so each is a map with its type's name as key."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, TypeVar

from verifier_kubernetes.schemas.spellings import quantity_value

T = TypeVar("T")

QUANTITY = "kubernetes.Quantity"


class NoOverload(ValueError):
    """An operand is of a type that the function does not take."""


def typed(value: Any, kind: type[T]) -> T:
    if type(value) is not kind:
        raise NoOverload
    return value


def holds(value: Any, type_name: str) -> bool:
    return isinstance(value, dict) and type_name in value


def content(value: Any, type_name: str, kind: type[T]) -> T:
    if not holds(value, type_name):
        raise NoOverload
    return typed(value[type_name], kind)


def order(left: Any, right: Any) -> int:
    return int(left > right) - int(left < right)


def quantity_number(value: Any) -> Fraction:
    """Outside a chain of its own methods, a quantity is an exact number."""
    return quantity_value(value.get(QUANTITY) if isinstance(value, dict) else value)
