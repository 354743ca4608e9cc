"""The data inside texts, for the fields that Normalization rules call `embedded`.

A text that holds a credential is sealed as a whole, and cannot be parsed any more. So its data is noted in the
observation's details while the run still knows the text. That copy shows only what the text's outline shows, and has a
seal of its own for each other value.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from verifier.engine.normalize import identical
from verifier.engine.secret_fields import embedded_texts
from verifier.engine.shape import Normalizer
from verifier.model.opaque import MASK, Sealed
from verifier.model.sides import Entry, Observation, Pair
from verifier.policy.path import Path
from verifier.reading.embedded import read_embedded
from verifier.reading.embedded_values import NotData
from verifier.secrets.sealer import Sealer

_DETAIL = "sealedTexts"
_STRING_OR_MASK = rf"""("(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')|{re.escape(MASK)}(?=(\s*\n\s*")?)"""


class Texts:
    """Gives the data of one run's texts."""

    def __init__(self, details: Mapping[str, Any]) -> None:
        self._details = details

    @cached_property
    def notes(self) -> dict[tuple[Any, ...], dict[str, Any]]:
        return {_key(note["text"], note["format"]): note for note in self._details.get(_DETAIL, ()) if note["text"].mac}

    def data_of(self, desired: Any, observed: Any, format: str) -> tuple[Any, Any]:
        """Raises NotData, whose text says which side is at fault."""
        notes = [self.notes.get(_key(text, format)) for text in (desired, observed) if isinstance(text, Sealed)]
        seals = [note["seal"] for note in notes if note]
        if len(seals) == 2 and identical(*seals):  # The layout may decide how much of each is masked.
            return {}, {}
        return self._data(desired, format, "declared"), self._data(observed, format, "observed")

    def _data(self, text: Any, format: str, side: str) -> Any:
        if isinstance(text, Sealed):
            if (data := self.notes.get(_key(text, format), {}).get("data")) is None:
                raise NotData(f"the {side} text holds a credential, and its {format} could not be read around that")
            return data
        try:
            return _collection(text, format)
        except NotData as error:
            raise NotData(f"the {side} text {error}") from None


def note_sealed_texts(
    observation: Observation, entries: Sequence[Entry], rules: Sequence[Normalizer], sealer: Sealer
) -> None:
    """Call this when all is sealed. A snapshot's note is dropped if more of its text has been masked since."""
    stored, notes = Texts(observation.details).notes, {}
    for text, format in embedded_texts(entries, rules):
        if isinstance(text, Sealed) and text.outline and (key := _key(text, format)) not in notes:
            notes[key] = stored.get(key) or _note(text, format, sealer)
    if notes or _DETAIL in observation.details:
        observation.details = {**observation.details, _DETAIL: [note for note in notes.values() if note]}


def outside_text(path: Path, observed: Any) -> Path:
    """The part of the path that is a place in the object. The rest leads on into a text."""
    for depth, step in enumerate(path):
        if isinstance(observed, str | Sealed):
            return path[:depth]
        if isinstance(step, str):
            observed = observed.get(step) if isinstance(observed, dict) else None
        elif isinstance(observed, list) and step.observed_index is not None and step.observed_index < len(observed):
            observed = observed[step.observed_index]
        else:
            break
    return path


def is_inside_text(path: Path, pair: Pair) -> bool:
    return any(len(outside_text(path, copy.value)) < len(path) for copy in pair.observed)


def _key(text: Sealed, format: str) -> tuple[Any, ...]:
    return text.key_id, text.mac, text.outline, format


def _collection(text: Any, format: str) -> Any:
    """Nearly any text is a valid YAML scalar, so only a map or a list counts as data."""
    data = read_embedded(text, format, exact=True) if isinstance(text, str) else None
    if not isinstance(data, dict | list):
        raise NotData("holds no map or list")
    return data


def _note(text: Sealed, format: str, sealer: Sealer) -> dict[str, Any] | None:
    written = sealer.sealed_as(text)
    try:
        data = _collection(written and json.loads(written), format)
    except NotData:
        return None
    note: dict[str, Any] = {"text": text, "format": format, "seal": _sealed(data, MASK, sealer)}
    with suppress(NotData):
        shown = _concealed(data, _collection(_with_quoted_masks(str(text), format), format), sealer)
        note |= {} if isinstance(shown, Sealed) else {"data": shown}
    return note


def _with_quoted_masks(outline: str, format: str) -> str:
    """A mask also covers the quotes of its value, and sometimes the comma after it."""

    def quoted(found: re.Match[str]) -> str:
        return found[1] or f'"{MASK}"' + ("," if found[2] and format == "json" else "")

    return re.sub(_STRING_OR_MASK, quoted, outline) if format in ("json", "toml") else outline


def _concealed(data: Any, shown: Any, sealer: Sealer) -> Any:
    """The data, with each part sealed that the outline does not show as it is."""
    if isinstance(data, dict) and isinstance(shown, dict) and data.keys() == shown.keys():
        return {key: _concealed(inner, shown[key], sealer) for key, inner in data.items()}
    if isinstance(data, list) and isinstance(shown, list) and len(data) == len(shown):
        return [_concealed(item, other, sealer) for item, other in zip(data, shown, strict=True)]
    if identical(data, shown):
        return data
    return _sealed(data, shown if isinstance(shown, str) and MASK in shown else MASK, sealer)


def _sealed(data: Any, outline: str, sealer: Sealer) -> Sealed:
    return sealer.seal_scalar(json.loads(json.dumps(data, sort_keys=True)), outline)
