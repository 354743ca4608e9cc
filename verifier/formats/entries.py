"""Entries as JSON, for any file that stores a side.

A sealed or unknown value is stored as null, and its path is listed beside the content, so that no content can be
mistaken for one.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pydantic import Field

from verifier.model.opaque import Opaque, Sealed, Unknowable
from verifier.model.sides import Entry, Place, ResourceId
from verifier.policy.validation import Strict

Steps = list[str | int]


class StoredOpaque(Strict):
    path: Steps = Field(min_length=1)
    mac: str | None = Field(default=None, pattern=r"^[0-9a-f]{64}$")
    reason: str | None = None
    """Why the value cannot be known. A sealed value has no reason."""
    next_step: str = ""
    was_null: bool = False
    outline: str | None = Field(default=None, exclude=True)
    """Left out of a plan, which holds the outline in the value's place."""


class StoredEntry(Strict):
    id: list[str] = Field(min_length=4, max_length=4)
    value: dict[str, Any]
    file: str | None = None
    line: int | None = None
    cited: dict[str, str] = Field(default_factory=dict)
    notes: dict[str, Any] = Field(default_factory=dict)
    opaque: list[StoredOpaque] = Field(default_factory=list)


def entry_to_json(entry: Entry, key_id: str | None) -> dict[str, Any]:
    """`key_id` names a key that outlasts the run. A secret that any other key sealed is stored with no digest."""
    content, opaque = without_opaque({"value": entry.value, "notes": entry.notes}, key_id)
    origin = {"file": entry.origin.file, "line": entry.origin.line} if entry.origin else {}
    optional = {**origin, "cited": entry.cited, "notes": content["notes"], "opaque": opaque}
    return {"id": list(entry.id), "value": content["value"], **{key: part for key, part in optional.items() if part}}


def entry_from(stored: StoredEntry, key_id: str | None) -> Entry:
    """Raises ValueError."""
    content = with_opaque({"value": stored.value, "notes": stored.notes}, stored.opaque, key_id)
    origin = Place(stored.file, stored.line) if stored.file else None
    return Entry(ResourceId(*stored.id), content["value"], origin, stored.cited, content["notes"])


def without_opaque(content: dict[str, Any], key_id: str | None) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """A plain copy, and the records of what was taken out of it."""
    records: list[dict[str, Any]] = []

    def plain(value: Any, path: tuple[str | int, ...]) -> Any:
        if isinstance(value, dict):
            return {key: plain(inner, (*path, key)) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [plain(item, (*path, index)) for index, item in enumerate(value)]
        if isinstance(value, Opaque):
            records.append({"path": list(path), **_record(value, key_id)})
            return None
        return value

    return plain(content, ()), records


def with_opaque(content: dict[str, Any], records: Sequence[StoredOpaque], key_id: str | None) -> dict[str, Any]:
    """Puts the values back, in place. Raises ValueError."""
    for record in records:
        holder: Any = content
        try:
            for step in record.path[:-1]:
                holder = holder[step]
            if holder[record.path[-1]] is not None:
                raise LookupError
        except (LookupError, TypeError):
            raise ValueError("the path of a sealed or unknown value leads to no empty place") from None
        holder[record.path[-1]] = _value(record, key_id)
    return content


def _record(value: Opaque, key_id: str | None) -> dict[str, Any]:
    if isinstance(value, Unknowable):
        return {"reason": value.reason, "nextStep": value.next_step}
    if not isinstance(value, Sealed):
        return {}
    mac = value.mac.hex() if value.mac and key_id and value.key_id == key_id else None
    return {
        key: part for key, part in {"mac": mac, "wasNull": value.was_null, "outline": value.outline}.items() if part
    }


def _value(record: StoredOpaque, key_id: str | None) -> Opaque:
    if record.reason is not None:
        return Unknowable(record.reason, record.next_step)
    if record.mac and key_id:
        return Sealed(key_id, bytes.fromhex(record.mac), record.was_null, record.outline)
    return Sealed(was_null=record.was_null, outline=record.outline)
