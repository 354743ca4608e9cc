"""The limit on the total size of one policy's variables, for one resource."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from verifier.cel.api import MAX_KEPT_SIZE, AbsentField, CelError
from verifier.cel.sizes import size_of


class Allowance:
    """Counts the size of each variable. It remembers failures too, so that a costly one is not evaluated again."""

    __slots__ = ("_failures", "_left")

    def __init__(self) -> None:
        self._left = MAX_KEPT_SIZE
        self._failures: dict[str, tuple[type[CelError], str]] = {}

    def value_of(self, source: str, evaluate: Callable[[str], Any]) -> Any:
        if source in self._failures:
            kind, message = self._failures[source]
            raise kind(message)
        try:
            value = evaluate(source) if self._left >= 0 else None
        except CelError as error:
            self._failures[source] = AbsentField if isinstance(error, AbsentField) else CelError, str(error)
            raise
        self._left -= 0 if value is True or value is False else size_of(value)
        if self._left < 0:
            raise CelError(f"the policy's variables reached the limit of {MAX_KEPT_SIZE // 2**20} MiB")
        return value
