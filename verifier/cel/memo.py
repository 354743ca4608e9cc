"""Remembers an expression's results. Many resources are equal in the few fields that it reads."""

from __future__ import annotations

import marshal
from contextlib import suppress
from typing import Any

from verifier.cel.api import MAX_MEMO_ENTRIES, MAX_MEMO_KEY_LENGTH, Program

_WITHOUT_REFERENCES = 2  # later versions of marshal write equal values differently when they share objects


class Memo:
    """Results are kept as bytes, so each caller gets a copy of its own."""

    __slots__ = ("_program", "_results")

    def __init__(self, program: Program) -> None:
        self._program = program
        self._results: dict[bytes | str, bytes] = {}

    def __len__(self) -> int:
        return len(self._results)

    def run(self, values: dict[str, Any], instead: Program | None = None) -> Any:
        key = _key(values)
        if known := self._results.get(key):
            return marshal.loads(known)
        result = (instead or self._program)(values)
        if len(key) <= MAX_MEMO_KEY_LENGTH:
            with suppress(ValueError):  # marshal takes no times
                self._keep(key, marshal.dumps(result))
        return result

    def _keep(self, key: bytes | str, result: bytes) -> None:
        if len(result) <= MAX_MEMO_KEY_LENGTH:
            if len(self._results) >= MAX_MEMO_ENTRIES:
                self._results.clear()
            self._results[key] = result


def _key(values: dict[str, Any]) -> bytes | str:
    """Unlike ==, both marshal and repr tell True, 1 and 1.0 apart."""
    try:
        return marshal.dumps(values, _WITHOUT_REFERENCES)
    except ValueError:
        return repr(values)
