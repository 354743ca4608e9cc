"""What a merge says about each field. Nothing here holds a secret value, apart from `Claim`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from verifier.model.opaque import Opaque, Sealed
from verifier.model.schema import ABSENT
from verifier.model.sides import Origin, place_in
from verifier.policy.formats import Precedence
from verifier.policy.path import Item, Path, value_name
from verifier.policy.pattern import Reach, parse_pattern
from verifier.secrets.masks import MASK, names_a_credential, shown_value

_POINTS_AT_A_SECRET = re.compile(r"secret(Key)?(Ref|Name)$|existingSecret$|imagePullSecrets$", re.IGNORECASE)
_NAMES_A_THING = re.compile(r"(name|namespace|ref|enabled|type|mode|kind)$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Claim:
    """What one layer says at one place."""

    value: Any = field(repr=False)
    sealed: Any = field(repr=False)
    """The same value, with the secrets sealed that the domain and the policies know of."""
    origin: Origin
    level: str
    rank: tuple[int, int] = (0, 0)
    steps: tuple[str | int, ...] = ()
    literal: bool = False

    def child(self, step: str | int) -> Claim:
        try:
            sealed = self.sealed[step]
        except (LookupError, TypeError):
            sealed = Sealed()
        return replace(self, value=self.value[step], sealed=sealed, steps=(*self.steps, step))

    @property
    def place(self) -> tuple[str, int | None]:
        return place_in(self.origin, self.steps)


@dataclass(frozen=True, slots=True)
class LayerSetting:
    value: Any
    level: str
    file: str | None
    line: int | None


@dataclass(slots=True)
class Field:
    path: Path
    state: str
    """`set`, `default`, `deleted`, `secret`, `reference`, `unresolved` or `conflict`."""
    winner: LayerSetting | None
    overrode: list[LayerSetting] = field(default_factory=list)
    """The settings that lost, highest layer first. In a conflict, it holds all of the settings."""
    cost: str | None = None


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from leaves(inner, (*path, key))
    elif isinstance(value, list) and value:
        for index, item in enumerate(value):
            yield from leaves(item, (*path, Item(index, None, item)))
    else:
        yield path, value


class Wording:
    """Tells secrets, references and expressions from plain values."""

    def __init__(self, policy: Precedence) -> None:
        self._policy = policy

    def is_reference(self, value: Any) -> bool:
        return isinstance(value, str) and any(re.fullmatch(each, value) for each in self._policy.references or ())

    def is_unresolved(self, value: Any, path: Path) -> bool:
        return any(
            isinstance(leaf, str)
            and not self.is_reference(leaf)
            and any(re.search(each, leaf) for each in self._policy.unresolved or ())
            and not covered(self._policy.literal, where)
            for where, leaf in leaves(value, path)
        )

    def state(self, claim: Claim, path: Path) -> str:
        if not claim.literal and self.is_unresolved(claim.value, path):
            return "unresolved"
        if self.is_reference(claim.value):
            return "reference"
        if self.shown(claim, path) != claim.value:
            return "secret"
        points = any(isinstance(step, str) and _POINTS_AT_A_SECRET.search(step) for step in path)
        return "reference" if points and claim.value else "set"

    def setting(self, claim: Claim, path: Path) -> LayerSetting:
        return LayerSetting(self.shown(claim, path), claim.level, *claim.place)

    def shown(self, claim: Claim, path: Path) -> Any:
        value = claim.value
        if isinstance(value, dict):
            return {key: self.shown(claim.child(key), (*path, key)) for key in value}
        if isinstance(value, list):
            flagged = shown_value(value)
            return [
                MASK
                if flagged[index] == MASK and not self.is_reference(item)
                else self.shown(claim.child(index), (*path, Item(index, None, item)))
                for index, item in enumerate(value)
            ]
        if value is None or value is ABSENT or self.is_reference(value):
            return None if value is ABSENT else value
        if isinstance(claim.sealed, Opaque):
            return str(claim.sealed)
        if value != "" and not isinstance(value, bool) and _below_a_credential(path):
            return MASK
        return shown_value(value, value_name(path))


def covered(patterns: Sequence[str], path: Path) -> bool:
    return any(parse_pattern(each).reach(path) is Reach.COVERS for each in patterns)


def _below_a_credential(path: Path) -> bool:
    """Whether a key above the field names a credential, as in `secrets: {db: ...}`, where `db` does not."""
    names = [step for step in path if isinstance(step, str)]
    if not names or _NAMES_A_THING.search(names[-1]) or _POINTS_AT_A_SECRET.search(names[-1]):
        return False
    return any(map(names_a_credential, names))
