"""Values that stand in a document but cannot be shown: secrets, and what nobody knows."""

from __future__ import annotations

import hmac
from dataclasses import dataclass, field

MASK = "(masked)"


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
    outline: str | None = field(default=None, repr=False, compare=False)
    """For a credential in a plain field: the field's text, with `MASK` for each part that is secret."""

    def same_as(self, other: Sealed) -> bool | None:
        """Whether the secrets are equal, or None when that cannot be told."""
        if self.mac is None or other.mac is None or self.key_id != other.key_id:
            return False if outlines_differ(self.outline, other.outline) else None
        return hmac.compare_digest(self.mac, other.mac)

    def __str__(self) -> str:
        return self.outline or "(secret)"


def outlines_differ(one: str | None, other: str | None) -> bool:
    """Whether two outlines must come from different texts. Masking keeps every line, and the start of each."""
    if one is None or other is None:
        return False
    if one.count("\n") != other.count("\n"):
        return True
    for left, right in zip(one.split("\n"), other.split("\n"), strict=True):
        (start, masked, _), (other_start, other_masked, _) = left.partition(MASK), right.partition(MASK)
        fits = (masked and other_start.startswith(start)) or (other_masked and start.startswith(other_start))
        if left != right and not fits:
            return True
    return False


@dataclass(frozen=True, slots=True)
class Unknowable(Opaque):
    """A value that exists but that this side cannot state, such as a password that each render draws anew."""

    reason: str
    next_step: str
    may_be_secret: bool = True
    """If true, the other side's value is hidden too. Files do not store this, so only `Domain.pair` may clear it."""

    def __str__(self) -> str:
        return "(not known)"


@dataclass(frozen=True, slots=True)
class Withheld(Unknowable):
    """What `Domain.pair` puts where the target says that it holds a value which it never returns."""


def holds_opaque(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(holds_opaque, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Opaque)
