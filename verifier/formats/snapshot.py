"""An observation as a file, for any domain."""

from __future__ import annotations

import json
from dataclasses import astuple
from typing import Any, Literal, NamedTuple

from pydantic import Field

from verifier.formats.entries import StoredEntry, StoredOpaque, entry_from, entry_to_json, with_opaque, without_opaque
from verifier.formats.envelope import SNAPSHOT
from verifier.model.coverage import Coverage, Read
from verifier.model.sides import Observation
from verifier.model.times import format_time, parse_time
from verifier.policy.validation import Strict, validated
from verifier.reading import Document, parse

_READ_KEYS = ("group", "kind", "namespace", "name", "failure", "nextStep")


class Snapshot(NamedTuple):
    domain: str
    observation: Observation
    key_id: str | None
    """The id of the key under which the digests of secrets are stored. None if they are not stored."""


class _Read(Strict):
    group: str
    kind: str
    namespace: str
    name: str
    failure: str | None
    next_step: str | None


class _Coverage(Strict):
    otherwise: Literal["complete", "unstated", "unread"]
    reads: list[_Read]


class _File(Strict):
    format: str
    digest: str
    domain: str
    source: Literal["dump", "live"]
    environment: str | None
    target: dict[str, str]
    started: str | None
    ended: str | None
    key_id: str | None
    warnings: list[str]
    coverage: _Coverage
    details: dict[str, Any]
    opaque: list[StoredOpaque]
    entries: list[StoredEntry]
    deployed: list[StoredEntry] = Field(default_factory=list)
    answers: list[StoredEntry] = Field(default_factory=list)


def snapshot_to_json(snapshot: Snapshot) -> dict[str, Any]:
    observation, key_id = snapshot.observation, snapshot.key_id
    details, opaque = without_opaque(observation.details, key_id)
    reads = [dict(zip(_READ_KEYS, astuple(read), strict=True)) for read in observation.coverage.reads]
    content = {
        "format": SNAPSHOT.name,
        "domain": snapshot.domain,
        "source": observation.source,
        "environment": observation.environment,
        "target": observation.target,
        "started": observation.started and format_time(observation.started),
        "ended": observation.ended and format_time(observation.ended),
        "keyId": key_id,
        "warnings": observation.warnings,
        "coverage": {"otherwise": observation.coverage.otherwise, "reads": reads},
        "details": details,
        "opaque": opaque,
        "entries": [entry_to_json(entry, key_id) for entry in observation.entries],
    }
    if observation.deployed:
        content["deployed"] = [entry_to_json(entry, key_id) for entry in observation.deployed]
    if observation.answers:
        content["answers"] = [entry_to_json(entry, key_id) for entry in observation.answers]
    # The digest must cover what will be read back, and the reader turns 1.0 into 1.
    return SNAPSHOT.with_digest(parse(json.dumps(content), "<snapshot>")[0].value)


def snapshot_text(data: dict[str, Any]) -> str:
    return json.dumps(data, separators=(",", ":")) + "\n"


def read_snapshot(document: Document) -> Snapshot:
    SNAPSHOT.check(document.value, document.file)
    file = validated(_File, document, code="damaged-snapshot", reference="docs/formats.md")
    reads = [Read(**read.model_dump()) for read in file.coverage.reads]
    try:
        observation = Observation(
            [entry_from(entry, file.key_id) for entry in file.entries],
            Coverage(reads, file.coverage.otherwise),
            file.source,
            file.target,
            file.environment,
            parse_time(file.started) if file.started else None,
            parse_time(file.ended) if file.ended else None,
            with_opaque(file.details, file.opaque, file.key_id),
            file.warnings,
            [entry_from(entry, file.key_id) for entry in file.deployed],
            [entry_from(entry, file.key_id) for entry in file.answers],
        )
    except ValueError as error:
        raise SNAPSHOT.damaged(str(error), document.file) from None
    return Snapshot(file.domain, observation, file.key_id)
