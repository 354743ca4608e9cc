"""How the libraries' own types are held. An engine takes no new type, so each is a map with its type's name as key."""

from __future__ import annotations

from typing import Any, TypeVar

T = TypeVar("T")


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
