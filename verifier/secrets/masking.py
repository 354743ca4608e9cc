"""The form in which a value may be shown: plain JSON, with secrets and likely credentials left out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

from verifier.model.opaque import Opaque, Sealed, Unknowable
from verifier.model.schema import ABSENT

MASK = "(masked)"
_PLACEHOLDERS = (str(Sealed()), str(Unknowable("", "")))

_CREDENTIAL_WORD = (
    r"passw(?:or)?d|passphrase|secret|token|credentials?"
    r"|(?:api|access|private|signing|license|encryption|master|account)[-_.]?key"
    r"|(?<![a-z])(?:pass|pwd)(?![\w.-])|(?-i:(?<=[a-z])(?:Pass|Pwd))(?![\w.-])"
)
_CREDENTIAL_NAME = re.compile(rf"{_CREDENTIAL_WORD}|(?:^|[-_. ])(?:pass|pwd|auth|authorization)(?:$| )", re.IGNORECASE)
# `secretName` and `TOKEN_FILE` say where a credential is, not what it is.
_POINTER_NAME = re.compile(
    r"(?:name|namespace|file|path|dir|ref|url|uri|endpoint|seconds|ttl|enabled|type|mode|policy|length|reviews)s?$",
    re.IGNORECASE,
)
_URL_PASSWORD = re.compile(r"(://[^\s/:@]{0,256}:)[^\s/]{1,1024}@")
_ASSIGNMENT = re.compile(
    rf"(?<![\w.-])([\w.-]{{0,64}}(?:{_CREDENTIAL_WORD})[\w.-]{{0,64}})"
    r"""(["']?[ \t]*(?:=|:[ \t]|:(?=["']))[ \t]*)("[^"\n]+"|'[^'\n]+'|[^\s"'{\[|>][^\s&;]*)""",
    re.IGNORECASE,
)
_FLAG_AND_VALUE = re.compile(r"""(?<!\S)(--[\w.-]{1,64})([ \t]+)("[^"\n]+"|'[^'\n]+'|[^\s-]\S*)""")
_HAS_CREDENTIAL_WORD = re.compile(_CREDENTIAL_WORD, re.IGNORECASE)
_PRIVATE_KEY = re.compile(r"(-----BEGIN [A-Z ]{0,32}PRIVATE KEY-----)[^-]*")
# Charts hash their Secrets into annotations of any name, and a guess can be tested against even a part of a hash.
_HEX = re.compile(r"[0-9a-fA-F]{6,128}")
_SHORTEST_WHOLE_HASH = 32
_HASH_NAME = re.compile(r"checksum|hash|(?:sha\d*|md5)sum", re.IGNORECASE)
_IDENTIFIER_NAME = re.compile(r"commit|revision|(?<![a-z])git|(?:version|tag|name|id)$", re.IGNORECASE)


@lru_cache(maxsize=4096)
def names_a_credential(name: str) -> bool:
    return bool(_CREDENTIAL_NAME.search(name)) and not _POINTER_NAME.search(name)


def shown_value(value: Any, name: str = "") -> Any:
    """`name` is the field or variable that holds the value."""
    if isinstance(value, str):
        return MASK if value and (names_a_credential(name) or _is_checksum(value, name)) else masked_text(value)
    if value is None or value is ABSENT:
        return None
    if isinstance(value, bool):
        return value
    if isinstance(value, int | float):
        return MASK if names_a_credential(name) else value
    if isinstance(value, dict):
        variable = value.get("name")
        return {
            str(key): shown_value(inner, variable if key == "value" and isinstance(variable, str) else str(key))
            for key, inner in value.items()
        }
    if isinstance(value, list | tuple):
        return [shown_value(item, flag_before(value, index)) for index, item in enumerate(value)]
    if isinstance(value, datetime):
        return value.isoformat()
    return str(value) if isinstance(value, Opaque | timedelta) else f"({type(value).__name__})"


def masked_paths(value: Any, checksums: bool = True) -> Iterator[tuple[str | int, ...]]:
    """Where a plain value stands that would be masked if it were shown."""

    def walk(plain: Any, shown: Any, path: tuple[str | int, ...]) -> Iterator[tuple[str | int, ...]]:
        if isinstance(plain, dict):
            for key, inner in plain.items():
                yield from walk(inner, shown[str(key)], (*path, key))
        elif isinstance(plain, list | tuple):
            for index, inner in enumerate(plain):
                yield from walk(inner, shown[index], (*path, index))
        elif isinstance(shown, str) and MASK in shown and shown != plain:
            holder = str(path[-1]) if path else ""
            is_checksum = holder != "value" and not names_a_credential(holder) and _is_checksum(str(plain), holder)
            if checksums or not is_checksum:
                yield path

    return walk(value, shown_value(value), ())


def hides_something(shown: Any) -> bool:
    """Whether a shown value may stand for more than one real one."""
    if isinstance(shown, dict | list):
        return any(map(hides_something, shown.values() if isinstance(shown, dict) else shown))
    return isinstance(shown, str) and (MASK in shown or shown in _PLACEHOLDERS)


def _is_checksum(value: str, name: str) -> bool:
    if not _HEX.fullmatch(value):
        return False
    if _IDENTIFIER_NAME.search(name) and "checksum" not in name.lower():
        return False
    return len(value) >= _SHORTEST_WHOLE_HASH or bool(_HASH_NAME.search(name))


def masked_text(text: str) -> str:
    if "://" in text:
        text = _URL_PASSWORD.sub(rf"\1{MASK}@", text)
    if "PRIVATE KEY" in text:
        text = _PRIVATE_KEY.sub(rf"\1\n{MASK}\n", text)
    if ("=" in text or ":" in text or "--" in text) and _HAS_CREDENTIAL_WORD.search(text):
        text = _FLAG_AND_VALUE.sub(_masked_if_named, _ASSIGNMENT.sub(_masked_if_named, text))
    return text


def _masked_if_named(found: re.Match[str]) -> str:
    return found[1] + found[2] + MASK if names_a_credential(found[1]) else found[0]


def flag_before(items: list[Any] | tuple[Any, ...], index: int | None) -> str:
    """In `[--password, x]` the flag names the next item. Only a flag that names a credential is given."""
    if not index or not isinstance(flag := items[index - 1], str) or not flag.startswith("--") or "=" in flag:
        return ""
    return flag if names_a_credential(flag) and not str(items[index]).startswith("-") else ""
