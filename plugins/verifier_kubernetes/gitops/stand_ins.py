"""Harmless values that take the place of secrets.

An application that reads a secret is rendered again with stand-ins. Whatever differs then came from the secret, however
the templates encoded it.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Generic, NamedTuple, TypeVar

from verifier.plugin import InputError, parse, shown_value

_T = TypeVar("_T")

MASK = "(masked)"
_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}")
_NOT_IN_A_NAME = re.compile(r"[^a-z0-9]+")
# A short number may be a port, which a chart could not use in another form.
_NAME_OF_A_SETTING = re.compile(r"\d{1,5}|(?=.{1,64}\Z)[A-Za-z_][A-Za-z_./-]*+(?:\d{1,3}[A-Za-z_./-]*+)?")
_LONGEST_HINT = 24


class Forms(NamedTuple, Generic[_T]):
    """One thing as each of the renders sees it. Without secrets, all four are the same."""

    real: _T
    """With every secret that is known, and stand-ins for the others."""
    varied: _T
    """The same, with other stand-ins. Where it differs, the value is not known."""
    masked: _T
    """With stand-ins for all secrets. Where it differs, the value must be sealed."""
    portable: _T
    """With stand-ins for the cluster's secrets. This is what a run that has only a snapshot takes as real."""


def plain(value: _T) -> Forms[_T]:
    return Forms(value, value, value, value)


def are_alike(forms: Forms[Any]) -> bool:
    return all(each is forms.real or each == forms.real for each in forms)


def stand_in(secret: str, key: str, *, second: bool = False) -> str:
    """It depends only on the key and on the secret's type.

    A map, as in a file of values, keeps the keys that a chart could know. Others, such as tokens, are data too.
    """
    if (values := _as_map(secret)) is not None:
        return json.dumps(_replaced(values, key, second))
    if secret in ("true", "false"):
        return json.dumps(_replaced(True, key, second))
    return str(_replaced(0 if _INTEGER.fullmatch(secret) else "", key, second))


def without_credentials(value: Any, *, second: bool = False) -> Any:
    """The value with a stand-in for each credential that its form or its field's name gives away."""
    word = stand_in("", "credential", second=second)
    return map_texts(shown_value(value), lambda text: text.replace(MASK, word))


def parts_of(secret: str) -> Iterator[tuple[str, str]]:
    """The texts in a secret that is a map, each with its key."""
    pending: list[tuple[str, Any]] = [("", _as_map(secret))]
    while pending:
        key, value = pending.pop()
        if isinstance(value, dict):
            pending += value.items()
        elif isinstance(value, list):
            pending += ((key, item) for item in value)
        elif isinstance(value, str) and value:
            yield value, key


def map_texts(value: Any, change: Callable[[str], Any], *, keys: bool = False) -> Any:
    if isinstance(value, dict):
        return {change(key) if keys else key: map_texts(inner, change, keys=keys) for key, inner in value.items()}
    if isinstance(value, list):
        return [map_texts(item, change, keys=keys) for item in value]
    return change(value) if isinstance(value, str) else value


def _as_map(text: str) -> dict[str, Any] | None:
    if ":" in text:
        with suppress(InputError):
            documents = parse(text.encode(errors="replace"), "<secret>")
            if len(documents) == 1 and isinstance(documents[0].value, dict):
                return documents[0].value
    return None


def _shown_keys(values: dict[str, Any], key: str, second: bool) -> dict[str, str]:
    return {
        name: name if _NAME_OF_A_SETTING.fullmatch(name) else _replaced("", f"key-{index}-{key}", second)
        for index, name in enumerate(values)
    }


def _replaced(value: Any, key: str, second: bool) -> Any:
    if isinstance(value, dict):
        names = _shown_keys(value, key, second)
        return {names[name]: _replaced(inner, names[name], second) for name, inner in value.items()}
    if isinstance(value, list):
        return [_replaced(item, f"{index}-{key}", second) for index, item in enumerate(value)]
    if value is None:
        return None
    if isinstance(value, bool):
        return not second
    if isinstance(value, int | float):
        return 5318 if second else 4217
    # The two start and end differently, so that a part of one is not a part of the other.
    hint = _NOT_IN_A_NAME.sub("-", str(key).lower())[:_LONGEST_HINT].strip("-") or "value"
    return f"unseen.{hint}-0" if second else f"masked-{hint}"
