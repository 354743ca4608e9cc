"""The values that a tool hands to its templates, and where they may have come from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from verifier.model.sides import Origin


@dataclass(frozen=True, slots=True)
class ValueSource:
    """One layer of values, such as a values file or a flag."""

    level: str
    value: dict[str, Any]
    origin: Origin
    at: tuple[str, ...] = ()
    """Where in the effective values its keys land."""
    secret: bool = False
    literal: bool = False
    """It is not the user's own text, so nothing in it counts as an unresolved expression."""


@dataclass(frozen=True, slots=True)
class Values:
    """Secrets are in the clear here. The core hides them."""

    name: str
    effective: dict[str, Any]
    sources: Sequence[ValueSource]
    """The one that all others override comes first. A value that none of them holds is treated as a secret."""
