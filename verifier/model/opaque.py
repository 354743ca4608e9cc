"""Values that stand in a document but cannot be shown: secrets, and what nobody knows."""

from __future__ import annotations

import hmac
import os
from dataclasses import dataclass, field


class Opaque:
    """A leaf whose content is not available. `str()` gives the placeholder that outputs show."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Sealed(Opaque):
    """A secret, reduced to an HMAC. Two of them are comparable only if one key sealed both."""

    key_id: str | None = field(default=None, repr=False)
    mac: bytes | None = field(default=None, repr=False)
    was_null: bool = field(default=False, repr=False, compare=False)
    """Declared as null, which the target may store as empty or drop."""

    def same_as(self, other: Sealed) -> bool | None:
        """Whether the secrets are equal, or None when that cannot be told."""
        if self.mac is None or other.mac is None or self.key_id != other.key_id:
            return None
        return hmac.compare_digest(self.mac, other.mac)

    def __str__(self) -> str:
        return "(secret)"


@dataclass(frozen=True, slots=True)
class Unknowable(Opaque):
    """A value that exists but that this side cannot state, such as a password that each render draws anew."""

    reason: str
    next_step: str
    may_be_secret: bool = True
    """Then what stands opposite it is not shown. It is not stored, so only `Domain.pair` may say otherwise."""

    def __str__(self) -> str:
        return "(not known)"


@dataclass(frozen=True, slots=True)
class Withheld(Unknowable):
    """What `Domain.pair` puts where the target says that it holds a value which it never returns."""


class Sealer:
    """Seals secrets under the user's key, or under a random one that ends with this object."""

    def __init__(self, key: bytes | None = None, *, keeps_written: bool = False) -> None:
        self.keeps_written = keeps_written
        """The render will be handed to a deploy command, so a domain fills `Entry.written`."""
        self.durable = key is not None
        self._key = key if key is not None else os.urandom(32)
        self.key_id = hmac.digest(self._key, b"key id", "sha256")[:8].hex()

    def seal(self, secret: bytes) -> Sealed:
        return Sealed(self.key_id, hmac.digest(self._key, b"value\0" + secret, "sha256"))
