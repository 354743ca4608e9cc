"""Values on their way to an engine: pruned to what is needed, and of exact JSON types.

What an engine cannot or must not hold is withheld, and a token goes in its place. A token is a bytes value, which no
JSON document has, so an engine itself refuses to select from it, range over it or take it for a boolean.
`guards.py` covers the other uses.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any

from verifier.cel.api import INT_RANGE, MAX_VALUE_DEPTH, AbsentField, CelError
from verifier.cel.reads import Need
from verifier.model.errors import EvidenceError
from verifier.model.opaque import Opaque
from verifier.model.records import record
from verifier.model.schema import ABSENT

_TOKEN_PREFIX = b"\xff" + os.urandom(8).hex().encode()  # random, so that no literal spells a token
_UNSAFE_CHARACTER = re.compile("[\0\ud800-\udfff]")
_SCALARS = frozenset({str, int, float, bool, type(None)})
_PRESENT = Need()
_WHOLE = Need(whole=True)


@record(frozen=True, slots=True)
class Failure:
    """A value that could not be read, or that CEL cannot hold."""

    message: str
    may_be_absent: bool = False
    lacks_field: bool = False
    """It is a variable that failed with AbsentField."""


class _TooDeep(Exception):
    pass


def is_safe_text(text: str) -> bool:
    return "\0" not in text if text.isascii() else _UNSAFE_CHARACTER.search(text) is None


class Handover:
    """One evaluation's values, and what was withheld from them."""

    __slots__ = ("was_denied", "withheld")

    def __init__(self) -> None:
        self.withheld: dict[bytes, Opaque | Failure | datetime | timedelta] = {}
        self.was_denied = False
        """Whether the expression used a secret, or called a function that failed. `||` may hide either error."""

    def variables(self, bindings: Mapping[str, Any], need: Need) -> dict[str, Any]:
        values = self._fields(bindings, need.fields, 0)
        if self.withheld:
            for name, value in values.items():
                if isinstance(time := self.behind(value), datetime | timedelta):
                    del self.withheld[value]  # engines take a time as a variable, though not inside one
                    values[name] = time
        return values

    def prune(self, value: Any, need: Need, depth: int = 0) -> Any:
        if not need.whole:
            if type(value) is dict or (type(value) is not list and isinstance(value, Mapping)):
                if need.items is None:
                    return self._fields(value, need.fields, depth)
                return self._every_key(value, need.fields, _PRESENT, depth)
            if not need.fields:  # `'k' in value` needs a field of a map, but all of a list
                if need.items is None:
                    return None
                if isinstance(value, list):
                    return [self.prune(item, need.items, depth + 1) for item in value]
        try:
            return self._whole(value, depth)
        except _TooDeep:
            return self._withhold(Failure(f"a value nests more than {MAX_VALUE_DEPTH} levels"))

    def behind(self, value: Any) -> Any:
        """What a token stands for. Any other value is returned as it is."""
        return self.withheld.get(value, value) if type(value) is bytes else value

    def restore(self, value: Any) -> Any:
        """A result, with what was withheld put back."""
        if isinstance(value, list):
            return [self.restore(item) for item in value]
        if isinstance(value, dict):
            return {key: self.restore(item) for key, item in value.items()}
        value = self.behind(value)
        if isinstance(value, Failure):
            raise CelError(value.message)
        return value

    def _withhold(self, value: Opaque | Failure | datetime | timedelta) -> bytes:
        number = len(self.withheld)
        while (token := b"%b%d" % (_TOKEN_PREFIX, number)) in self.withheld:
            number += 1
        self.withheld[token] = value
        return token

    def _fields(self, source: Mapping[str, Any], needs: Mapping[str, Need], depth: int) -> dict[str, Any]:
        kept: dict[str, Any] = {}
        for key, need in needs.items():
            value = source.get(key, ABSENT) if type(source) is dict else self._fetch(source, key, need)
            kind = type(value)
            if kind is dict and not need.whole and need.items is None:
                kept[key] = self._fields(value, need.fields, depth + 1) if need.fields else {}
            elif kind is str and need.whole and value.isascii() and "\0" not in value:
                kept[key] = value
            elif kind in _SCALARS:
                kept[key] = self._whole(value, depth) if need.whole or need.fields or need.items else None
            elif kind is Failure:
                kept[key] = self._withhold(value)
            elif value is not ABSENT:
                kept[key] = self.prune(value, need, depth + 1)
        return kept

    @staticmethod
    def _fetch(source: Mapping[str, Any], key: str, need: Need) -> Any:
        try:
            if need.whole or need.fields or need.items:
                return source[key]
            return None if key in source else ABSENT
        except KeyError:
            return ABSENT
        except (CelError, EvidenceError) as error:
            return Failure(str(error), may_be_absent=True, lacks_field=isinstance(error, AbsentField))

    def _every_key(self, source: Mapping[Any, Any], needs: Mapping[str, Need], otherwise: Need, depth: int) -> Any:
        try:
            keys = list(source)
        except (CelError, EvidenceError) as error:
            return self._withhold(Failure(str(error)))
        if not all(map(_is_safe_key, keys)):
            return self._withhold(Failure("a map has a key that CEL cannot hold"))
        if otherwise is _PRESENT:
            return self._fields(source, {key: needs.get(key, otherwise) for key in keys}, depth)
        kept = {}
        for key in keys:
            value = source[key] if type(source) is dict else self._fetch(source, key, otherwise)
            if value is not ABSENT:
                kept[key] = self._whole(value, depth + 1)
        return kept

    def _whole(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind is str:
            if is_safe_text(value):
                return value
            return self._withhold(Failure("a string holds a NUL or a lone surrogate, which CEL cannot read"))
        if kind is int:
            return value if value in INT_RANGE else self._withhold(Failure("an integer does not fit in 64 bits"))
        if value is None or kind is bool or kind is float:
            return value
        if depth > MAX_VALUE_DEPTH:
            raise _TooDeep
        # The common case, plain ASCII text, is tested in line: a call for each string would double the cost.
        if kind is dict and _are_ascii(value):
            return {
                key: item if type(item) is str and item.isascii() and "\0" not in item else self._whole(item, depth + 1)
                for key, item in value.items()
            }
        if isinstance(value, (list, tuple)):
            return [
                item if type(item) is str and item.isascii() and "\0" not in item else self._whole(item, depth + 1)
                for item in value
            ]
        if kind is dict or isinstance(value, Mapping):
            return self._every_key(value, {}, _WHOLE, depth)
        return self._unusual(value)

    def _unusual(self, value: Any) -> Any:
        if isinstance(value, Opaque | Failure | timedelta):
            return self._withhold(value)
        if isinstance(value, datetime):
            return self._withhold(value if value.tzinfo else Failure("a time has no time zone"))
        if isinstance(value, bytes):
            if b"\0" in value:
                return self._withhold(Failure("a bytes value holds a NUL, which CEL cannot read"))
            return bytes(value)
        if isinstance(value, str):
            return self._whole(str.__str__(value), 0)
        if isinstance(value, int | float):
            return self._whole(int(value) if isinstance(value, int) else float(value), 0)
        return self._withhold(Failure(f"CEL cannot read a value of type {type(value).__name__}"))


def _are_ascii(keys: Iterable[Any]) -> bool:
    for key in keys:  # noqa: SIM110 - a generator is slower on this hot path
        if type(key) is not str or not key.isascii() or "\0" in key:
            return False
    return True


def _is_safe_key(key: Any) -> bool:
    return is_safe_text(key) if type(key) is str else type(key) in (int, bool) and key in INT_RANGE
