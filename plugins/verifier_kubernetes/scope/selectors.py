"""Label selectors in the syntax of `kubectl --selector`, which k8s.io/apimachinery/pkg/labels defines."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

from verifier.plugin import InputError, Problem

_TOKEN = re.compile(r"==|!=|[=!(),<>]|[^=!(),<> \t\r\n]+")
_SYMBOLS = {"==", "!=", *"=!(),<>"}
_END = ""
_NAME = re.compile(r"[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?")
_DNS_LABEL = re.compile(r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?")
_MAX_PREFIX_LENGTH = 253
_INTEGER = re.compile(r"[+-]?[0-9]{1,63}")
_NAME_RULE = "up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"
_SYNTAX = "Write it as for kubectl --selector, such as 'team=shop,tier in (web,api),!canary'."


@dataclass(frozen=True, slots=True, order=True)
class Requirement:
    key: str
    operator: str
    """One of exists, !, =, !=, in, notin, > and <."""
    values: tuple[str, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        if self.operator in ("exists", "!"):
            return (self.key in labels) == (self.operator == "exists")
        value = labels.get(self.key)
        if self.operator in (">", "<"):
            number, bound = _int64(value), int(self.values[0])
            return number is not None and (number > bound if self.operator == ">" else number < bound)
        return (value in self.values) == (self.operator in ("=", "in"))

    def __str__(self) -> str:
        if self.operator in ("exists", "!"):
            return self.key if self.operator == "exists" else f"!{self.key}"
        if self.operator in ("in", "notin"):
            return f"{self.key} {self.operator} ({','.join(self.values)})"
        return f"{self.key}{self.operator}{self.values[0]}"


@dataclass(frozen=True, slots=True)
class Selector:
    """Requirements that must all hold. `str()` gives them sorted, in a form that the API server accepts."""

    _requirements: tuple[Requirement, ...]

    @classmethod
    def parse(cls, text: str) -> Selector:
        """Raises InputError for invalid text.

        Empty text, as from an unset variable, is invalid too: it would select all.
        """
        return cls(tuple(sorted(set(_SelectorParser(text).requirements()))))

    def terms(self) -> list[tuple[str, str, tuple[str, ...]]]:
        """Each key, operator and values."""
        return [(each.key, each.operator, each.values) for each in self._requirements]

    def matches(self, labels: Mapping[str, str]) -> bool:
        return all(requirement.matches(labels) for requirement in self._requirements)

    def __str__(self) -> str:
        return ",".join(map(str, self._requirements))


class _SelectorParser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens: deque[str] = deque(_TOKEN.findall(text))

    def requirements(self) -> list[Requirement]:
        if not self._tokens:
            raise self._error("it is empty", "Name at least one label, such as team=shop, or give no selector.")
        found = [self._requirement()]
        while self._accept(","):
            found.append(self._requirement())
        if self._tokens:
            raise self._expected("',' or the end")
        return found

    def _requirement(self) -> Requirement:
        if self._accept("!"):
            return Requirement(self._key(), "!")
        key = self._key()
        if self._next in (",", _END):
            return Requirement(key, "exists")
        if self._next not in ("=", "==", "!=", ">", "<", "in", "notin"):
            raise self._expected("one of =, ==, !=, in, notin, > and <")
        operator = self._tokens.popleft().replace("==", "=")
        if operator in ("in", "notin"):
            return Requirement(key, operator, self._value_set())
        value = self._value()
        if operator in (">", "<") and _int64(value) is None:
            raise self._error(f"{operator} needs a whole number", f"Write it as in '{key}{operator}3'.")
        return Requirement(key, operator, (value,))

    def _key(self) -> str:
        if self._next in _SYMBOLS or self._next == _END:
            raise self._expected("a label key")
        key = self._tokens.popleft()
        prefix, slash, name = key.rpartition("/")
        is_domain = len(prefix) <= _MAX_PREFIX_LENGTH and all(map(_DNS_LABEL.fullmatch, prefix.split(".")))
        if not _NAME.fullmatch(name) or (slash and not is_domain):
            next_step = f"Use {_NAME_RULE}, after an optional lower-case prefix such as example.com/."
            raise self._error(f"{key!r} is not a label key", next_step)
        return key

    def _value(self) -> str:
        if self._next in _SYMBOLS or self._next == _END:
            return ""
        value = self._tokens.popleft()
        if not _NAME.fullmatch(value):
            raise self._error(f"{value!r} is not a label value", f"Use {_NAME_RULE}.")
        return value

    def _value_set(self) -> tuple[str, ...]:
        if not self._accept("("):
            raise self._expected("'('")
        values = {self._value()}
        while self._accept(","):
            values.add(self._value())
        if not self._accept(")"):
            raise self._expected("',' or ')'")
        return tuple(sorted(values))

    @property
    def _next(self) -> str:
        return self._tokens[0] if self._tokens else _END

    def _accept(self, symbol: str) -> bool:
        return self._next == symbol and bool(self._tokens.popleft())

    def _expected(self, wanted: str) -> InputError:
        return self._error(f"expected {wanted}, found {repr(self._next) if self._tokens else 'the end'}", _SYNTAX)

    def _error(self, cause: str, next_step: str) -> InputError:
        return InputError(Problem(f"The label selector {self._text!r} is not valid: {cause}", next_step))


def _int64(text: object) -> int | None:
    if isinstance(text, str) and _INTEGER.fullmatch(text) and -(2**63) <= int(text) < 2**63:
        return int(text)
    return None
