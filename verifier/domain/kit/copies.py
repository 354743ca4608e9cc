"""Recognize text that gives a secret away: the secret, a part of it, an encoding or a hash."""

from __future__ import annotations

import base64
import hashlib
import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote_plus

_SHORTEST_INSIDE = 4


class SecretCopies:
    """For targets that derive values from secrets. The core itself finds only whole copies."""

    PART = 8
    """Text that shares this many characters in a row with a secret is a copy."""

    def __init__(self) -> None:
        self._secrets: set[str] = set()
        self._parts: dict[int, set[str]] = {}

    @classmethod
    def texts_in(cls, value: Any) -> Iterator[str]:
        """The scalars of a JSON value that could be or hold a secret, as text."""
        if isinstance(value, dict | list):
            for inner in value.values() if isinstance(value, dict) else value:
                yield from cls.texts_in(inner)
        elif value is not None and value != "" and not isinstance(value, bool):
            yield str(value)

    def add(self, value: Any) -> None:
        """Treat every text in this value as a secret."""
        for secret in set(self.texts_in(value)) - self._secrets:
            self._secrets.add(secret)
            for form in map(str.lower, _forms(secret)):
                if (size := min(len(form), self.PART)) >= _SHORTEST_INSIDE:
                    self._parts.setdefault(size, set()).update(_runs(form, size))

    def found_in(self, value: Any) -> bool:
        return any(
            text in self._secrets
            or any(not parts.isdisjoint(_runs(text.lower(), size)) for size, parts in self._parts.items())
            for text in self.texts_in(value)
        )


def _runs(text: str, size: int) -> Iterator[str]:
    return (text[start : start + size] for start in range(len(text) - size + 1))


def _forms(secret: str) -> Iterator[str]:
    raw = secret.encode(errors="replace")
    yield from (secret, json.dumps(secret, ensure_ascii=False)[1:-1], quote_plus(raw), raw.hex()[:64])
    yield base64.b64encode(raw).decode()
    # Inside longer text, base64 depends on where the secret starts.
    for start in range(3):
        whole_groups = raw[start : start + (len(raw) - start) // 3 * 3]
        yield from (base64.b64encode(whole_groups).decode(), base64.urlsafe_b64encode(whole_groups).decode())
    for algorithm in ("md5", "sha1", "sha256", "sha512"):
        hashed = hashlib.new(algorithm, raw, usedforsecurity=False).digest()
        yield from (hashed.hex()[: SecretCopies.PART], base64.b64encode(hashed).decode()[: SecretCopies.PART])
