"""Every single slip in a question: one file, setting or value deleted, emptied, cut short or misspelt."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

from verifier.model.errors import InputError
from verifier.reading import parse

_MOST_CUTS = 12
_SHORTEST_WORD = 4
"""A shorter word with two letters swapped is often simply another word."""
# A slip in these, or their absence, could aim a test at another machine or run another command.
_DESTINATION = re.compile(
    r"command|program|kubeconfig|context|url|host|server|address$|engine|socket|port$|endpoint|^(dns|tls|http)$", re.I
)
_SOURCES = ("target", "observed")


class Slip(Enum):
    DELETED = "deleted"
    EMPTIED = "emptied"
    CUT = "cut short"
    MISSPELT = "misspelt"


class Mistake(NamedTuple):
    slip: Slip
    place: str
    whole_file: bool = False

    def __str__(self) -> str:
        return f"{self.place} {self.slip.value}"


def in_file(file: Path, *, inside: bool) -> Iterator[Mistake]:
    """Make each mistake in the file, and undo it before the next.

    With `inside`, also make mistakes in the keys and values of a YAML or JSON file.
    """
    whole = file.read_bytes()
    try:
        for name in filter(None, (_swapped(file.stem) + file.suffix, file.stem + _swapped(file.suffix))):
            if not (other := file.with_name(name)).exists():
                file.rename(other)
                try:
                    yield Mistake(Slip.MISSPELT, f"the name of {file}, as {name},", True)
                finally:
                    other.rename(file)
        file.unlink()
        yield Mistake(Slip.DELETED, str(file), True)
        file.write_bytes(b"")
        yield Mistake(Slip.EMPTIED, str(file), True)
        documents = _documents(file, whole)
        for end in [] if any(map(_has_target, documents)) else _cuts(whole):
            file.write_bytes(whole[:end])
            yield Mistake(Slip.CUT, f"{file}, after {end} bytes,", True)
        for at, document in enumerate(documents if inside else ()):
            for slip, place, value in _within(document, "$"):
                file.write_text("\n---\n".join(map(json.dumps, (*documents[:at], value, *documents[at + 1 :]))))
                yield Mistake(slip, f"{place} in {file}")
    finally:
        file.write_bytes(whole)


def in_arguments(arguments: dict[str, Any]) -> Iterator[tuple[Mistake, dict[str, Any]]]:
    for slip, place, changed in _within(arguments, "arguments"):
        if changed.keys() <= arguments.keys():  # Python itself refuses a misspelt keyword.
            yield Mistake(slip, place), changed


def _cuts(data: bytes) -> list[int]:
    """The places to cut a file: at the ends of lines, where YAML stays valid, and in the middle."""
    ends = [at + 1 for at, byte in enumerate(data.rstrip()) if byte == ord("\n")]
    return sorted({*ends[:: len(ends) // _MOST_CUTS + 1], len(data) // 2} - {0})


def _documents(file: Path, data: bytes) -> list[Any]:
    with suppress(InputError):
        if file.suffix in (".json", ".yaml", ".yml"):
            return [each.value for each in parse(data, str(file))]
    return []


def _has_target(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    return "target" in value or "probes" in value or any(map(_has_target, value.values()))


def _within(value: Any, place: str) -> Iterator[tuple[Slip, str, Any]]:
    """Copies of a map or a list, each with one slip."""
    if isinstance(value, dict):
        for key, inner in value.items():
            others, here = {name: each for name, each in value.items() if name != key}, f"{place}.{key}"
            if _DESTINATION.search(str(key)):
                continue
            if key in _SOURCES:
                yield from ((slip, at, value | {key: changed}) for slip, at, changed in _within(inner, here))
                continue
            yield Slip.DELETED, here, others
            if (typo := _swapped(str(key))) != key:
                yield Slip.MISSPELT, f"the key {here}", others | {typo: inner}
            yield from ((slip, at, value | {key: changed}) for slip, at, changed in _in_place_of(inner, here))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            before, after, here = value[:index], value[index + 1 :], f"{place}[{index}]"
            yield Slip.DELETED, here, before + after
            yield from ((slip, at, [*before, changed, *after]) for slip, at, changed in _in_place_of(item, here))


def _in_place_of(value: Any, place: str) -> Iterator[tuple[Slip, str, Any]]:
    if value and isinstance(value, dict | list | str):
        yield from ((Slip.EMPTIED, f"{place}, to {json.dumps(blank)},", blank) for blank in (type(value)(), None))
    if isinstance(value, str) and "://" not in value and (typo := _swapped(value)) != value:
        yield Slip.MISSPELT, f"{place}, as {typo},", typo
    yield from _within(value, place)


def _swapped(word: str) -> str:
    """The word with its last pair of different, adjacent letters swapped."""
    for at in reversed(range(1, len(word) - 1) if len(word) >= _SHORTEST_WORD else ()):
        if word[at : at + 2].isalpha() and word[at] != word[at + 1]:
            return word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    return word
