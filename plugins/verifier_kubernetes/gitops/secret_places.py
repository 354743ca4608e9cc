"""Find where secrets landed in a render, by comparing it with the renders that had stand-ins, and seal them there."""

from __future__ import annotations

import base64
import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote_plus

from verifier.plugin import ABSENT, Entry, Opaque, Sealed, Sealer, Unknowable
from verifier_kubernetes.charts.variation import blur, doubt
from verifier_kubernetes.gitops.stand_ins import MASK, Forms, map_texts, plain
from verifier_kubernetes.nodes import Node, text
from verifier_kubernetes.schemas.spellings import quantity_value

HOLDS_SECRETS = "holdsSecrets"
"""In an entry's notes: a value that came from a Secret is sealed in it, or is not known."""

SHORTEST_INSIDE_A_TEXT = 4
_FREE_TEXT = ("value", "args", "command")
_SETTING = re.compile(r"""[\s"'-]*[A-Za-z_][\w.-]*["']?(?:\s*[=:]\s*|\s+)""")
_HASH = re.compile(r"[0-9a-f]{32}")
_SUPPLY = "Verify the live target with the right to read that Secret, or excuse it with `codes: [not-comparable]`."


@dataclass(frozen=True, slots=True)
class UnknownSecret(Unknowable):
    """The place of a secret that is encrypted, or that the evidence does not hold."""


@dataclass(slots=True)
class Traced:
    written: list[Forms[Node]] = field(default_factory=list, repr=False)
    """Each object in the clear, in the order of the real render."""
    aliases: dict[str, str] = field(default_factory=dict, repr=False)
    """The secrets, and the names, keys and images that were made of them, each with its stand-in."""
    names: set[str] = field(default_factory=set, repr=False)
    """Those of the aliases that are names, keys or images."""
    recipe: Sealed | None = None
    """If the cluster's secrets had a part: a hash of the render that a run with only a snapshot gets."""


def traced(renders: Forms[list[Entry] | None], secrets: Mapping[str, str], unknown: str, sealer: Sealer) -> Traced:
    """Changes the entries of the real render. A render with stand-ins is None if it failed."""
    entries = renders.real or []
    if all(each is renders.real for each in renders):
        return Traced([plain(entry.written or entry.value) for entry in entries])
    trace = Traced(aliases=dict(secrets))
    if renders.portable is not None and (renders.portable is not renders.real or unknown):
        trace.recipe = _recipe(renders.portable, sealer)
    tracer = _Tracer(secrets, sealer, trace)
    for entry, *others in zip(entries, *(_counterparts(entries, each or []) for each in renders[1:]), strict=True):
        varied, masked, portable = others
        real = entry.written or entry.value
        trace.written.append(
            Forms(
                real, _written(varied) or real, *(_written(each) or tracer.guess(real) for each in (masked, portable))
            )
        )
        if varied is not entry:
            _blur(entry, varied, UnknownSecret(f"it depends on {unknown}", _SUPPLY))
        if masked is not entry:
            tracer.seal(entry, masked)
    return trace


class _Tracer:
    """Where a value has no counterpart among the stand-ins, it is searched for the secrets' texts."""

    def __init__(self, secrets: Mapping[str, str], sealer: Sealer, trace: Traced) -> None:
        self._secrets, self._sealer, self._trace = secrets, sealer, trace
        long = sorted((each for each in secrets if len(each) >= SHORTEST_INSIDE_A_TEXT), key=len, reverse=True)
        self._spellings = {spelling: secrets[each] for each in long for spelling in _spellings(each)}
        for secret in secrets:
            sealer.seal(secret.encode(errors="replace"))  # The core then seals its copies in other objects too.

    def guess(self, value: Any) -> Any:
        """What a render with stand-ins would probably have given."""
        return map_texts(value, self._guessed, keys=True)

    def seal(self, entry: Entry, masked: Entry | None) -> None:
        other = masked.value if masked else {}
        metadata = entry.value["metadata"]
        identity = {key: metadata[key] for key in ("name", "generateName", "namespace") if key in metadata}
        for key, name in identity.items():
            self._alias(name, other["metadata"].get(key) if masked else None)
        value = self._sealed(entry.value, other, ())
        value |= {key: entry.value[key] for key in ("apiVersion", "kind")} | {"metadata": value["metadata"] | identity}
        if value != entry.value:
            entry.value, entry.notes = value, entry.notes | {HOLDS_SECRETS: True}
        entry.cited = {
            key: (masked.cited.get(key) if masked else None) or self._guessed(each) for key, each in entry.cited.items()
        }

    def _guessed(self, leaf: str) -> str:
        if leaf in self._secrets:
            return self._secrets[leaf]
        for spelling, word in self._spellings.items():
            leaf = leaf.replace(spelling, word)
        return leaf

    def _alias(self, name: Any, other: Any) -> None:
        if isinstance(name, str) and (alias := text(other) or self._guessed(name)) != name:
            self._trace.aliases[name] = alias
            self._trace.names.add(name)

    def _sealed(self, value: Any, other: Any, place: tuple[str, ...]) -> Any:
        if isinstance(value, dict):
            other = other if isinstance(other, dict) else {}
            ours, theirs = [each for each in value if each not in other], [each for each in other if each not in value]
            renamed = dict(zip(ours, theirs, strict=True)) if len(ours) == len(theirs) else {}
            for name in ours:
                self._alias(name, renamed.get(name))
            return {
                name: self._sealed(inner, other.get(renamed.get(name, name), ABSENT), (*place, name))
                for name, inner in value.items()
            }
        if isinstance(value, list):
            others = other if isinstance(other, list) else []
            if len(others) != len(value):
                others = [item if item in others else ABSENT for item in value]
            return [self._sealed(item, each, place) for item, each in zip(value, others, strict=True)]
        if not self._is_secret(value, other, place):
            return value
        if (
            isinstance(value, str)
            and len(place) > 1
            and place[-1] == "image"
            and place[-2].lower().endswith("containers")
        ):
            # The default pull policy follows from an image's tag, which rules must be able to read.
            self._alias(value, other)
            return value
        return self._sealer.seal_scalar(as_stored(value, place), _outline(str(value), text(other)))

    def _is_secret(self, value: Any, other: Any, place: tuple[str, ...]) -> bool:
        """The verdict tells a yes from a no anyway, and a status repeats the number of replicas."""
        key = place[-1]
        if value in (None, "") or isinstance(value, bool | Opaque) or (key == "replicas" and isinstance(value, int)):
            return False
        if other is not ABSENT:
            return bool(value != other)
        # No search finds every encoding, and no rule needs to read these fields.
        is_free_text = isinstance(value, str) and (key in _FREE_TEXT or place[0] in ("data", "binaryData"))
        return is_free_text or self._guessed(str(value)) != str(value) or bool(_HASH.search(str(value)))


def _outline(real: str, masked: str) -> str:
    """The lines that have no secret. Of the others in a file, only the setting's name is kept."""
    public = set(masked.split("\n"))
    names = set(map(setting_of, public)) if "\n" in real else set()

    def shown(line: str) -> str:
        if line in public or not line.strip():
            return line
        return (setting_of(line) if setting_of(line) in names else "") + MASK

    return "\n".join(map(shown, real.split("\n")))


def setting_of(line: str) -> str:
    """The start of a line up to its value, such as `port = `. It is empty if the line sets nothing."""
    return found[0] if (found := _SETTING.match(line)) else ""


def as_stored(value: Any, place: tuple[str, ...]) -> Any:
    """One form for all the spellings of a quantity, since the server respells it and a sealed value cannot be read."""
    if place[-1] == "sizeLimit" or (len(place) > 1 and place[-2] in ("limits", "requests", "hard")):
        with suppress(ValueError):
            return str(quantity_value(value))
    return value


def _spellings(secret: str) -> Iterator[str]:
    yield from (secret, secret.lower(), secret.upper(), secret.replace(".", "-"), json.dumps(secret)[1:-1])
    raw = secret.encode(errors="replace")
    yield from (quote_plus(raw), raw.hex(), base64.b64encode(raw).decode().rstrip("="))
    # Inside a longer text, base64 has three spellings. Their first and last letters depend on what stands beside it.
    for shift, skipped in enumerate((0, 2, 3)):
        inner = base64.b64encode(bytes(shift) + raw).decode()[skipped : (shift + len(raw)) * 4 // 3]
        yield from [inner] if len(inner) >= SHORTEST_INSIDE_A_TEXT else []


def _counterparts(entries: Sequence[Entry], others: Sequence[Entry]) -> list[Entry | None]:
    """An object whose name differs is matched with the next one of its kind that has no counterpart either."""
    if others is entries:
        return list(entries)
    by_id, ours = {each.id: each for each in others}, {each.id for each in entries}
    renamed: dict[tuple[str, str], list[Entry]] = {}
    for other in (each for each in others if each.id not in ours):
        renamed.setdefault(other.id[:2], []).append(other)
    return [by_id.get(each.id) or (left.pop(0) if (left := renamed.get(each.id[:2])) else None) for each in entries]


def _blur(entry: Entry, varied: Entry | None, cause: Unknowable) -> None:
    before = entry.value
    if varied is None:
        doubt(entry, cause, "may or may not be rendered")
    elif varied.id != entry.id:
        doubt(entry, cause, "has a name that cannot be reproduced", renamed=True)
    else:
        blur([entry], [replace(varied)], cause)
    if varied is None or varied.value != before:
        entry.notes = entry.notes | {HOLDS_SECRETS: True}
        entry.written = None  # It holds stand-ins, which must never be deployed.


def _written(entry: Entry | None) -> Node | None:
    return (entry.written or entry.value) if entry else None


def _recipe(entries: Sequence[Entry], sealer: Sealer) -> Sealed:
    def opaque(value: Opaque) -> str:
        return value.mac.hex() if isinstance(value, Sealed) and value.mac else str(value)

    content = json.dumps([entry.value for entry in entries], sort_keys=True, default=opaque)
    return sealer.seal_scalar(hashlib.sha256(content.encode()).hexdigest(), MASK)
