"""Dataclasses that are quicker to define.

`dataclass` compiles each method of each class anew at every start, which for the classes on the way of a verification
takes longer than judging a small chart. A record shares one `__repr__`, `__eq__` and `__hash__` with the others.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from operator import attrgetter
from reprlib import recursive_repr
from typing import Any, TypeVar, dataclass_transform

Class = TypeVar("Class", bound=type)


@dataclass_transform(field_specifiers=(field,))
def record(
    *, frozen: bool = False, eq: bool = True, slots: bool = False, kw_only: bool = False
) -> Callable[[Class], Class]:
    """It gives what `dataclass` gives with the same arguments."""

    def define(cls: Any) -> Any:
        cls.__doc__ = cls.__doc__ or cls.__name__  # Otherwise `dataclass` works out a signature to stand there.
        cls = dataclass(frozen=frozen, slots=slots, kw_only=kw_only, repr=False, eq=False)(cls)
        methods = {"__repr__": _shown} | (_comparisons(cls, frozen) if eq else {})
        for name, method in methods.items():
            if vars(cls).get(name) is None:
                setattr(cls, name, method)
        return cls

    return define


@recursive_repr()
def _shown(self: Any) -> str:
    shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"


def _comparisons(cls: Any, frozen: bool) -> dict[str, Any]:
    key = attrgetter("__class__", *(each.name for each in fields(cls) if each.compare))

    def equals(self: Any, other: Any) -> Any:
        return key(self) == key(other) if other.__class__ is self.__class__ else NotImplemented

    return {"__eq__": equals, "__hash__": (lambda self: hash(key(self))) if frozen else None}
