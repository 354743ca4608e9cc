"""An observation as a file, for any domain."""

from __future__ import annotations

import json
from dataclasses import astuple
from typing import Any, Literal, NamedTuple

from pydantic import Field

from verifier.formats.entries import StoredEntry, StoredOpaque, entry_from, entry_to_json, with_opaque, without_opaque
from verifier.model.coverage import Coverage, Read
from verifier.model.digest import digest
from verifier.model.errors import InputError, Problem
from verifier.model.sides import Observation
from verifier.model.times import format_time, parse_time
from verifier.model.versions import refuse_newer
from verifier.policy.validation import Strict, validated
from verifier.reading import Document, parse

FORMAT = "verifier.snapshot/v1"
_READ_KEYS = ("group", "kind", "namespace", "name", "failure", "nextStep")


class Snapshot(NamedTuple):
    domain: str
    observation: Observation
    key_id: str | None
    """Of the user's key or the machine's, if the secrets' digests are stored."""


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


def snapshot_to_json(snapshot: Snapshot) -> dict[str, Any]:
    observation, key_id = snapshot.observation, snapshot.key_id
    details, opaque = without_opaque(observation.details, key_id)
    reads = [dict(zip(_READ_KEYS, astuple(read), strict=True)) for read in observation.coverage.reads]
    content = {
        "format": FORMAT,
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
    # The digest must cover what will be read, and the reader has one spelling for 1.0 and 1.
    content = parse(json.dumps(content), "<snapshot>")[0].value
    return {"format": FORMAT, "digest": digest(content), **content}


def snapshot_text(data: dict[str, Any]) -> str:
    return json.dumps(data, separators=(",", ":")) + "\n"


def read_snapshot(document: Document) -> Snapshot:
    _check_format(document)
    if document.value.get("digest") != digest({key: part for key, part in document.value.items() if key != "digest"}):
        raise _damaged(document, "its content does not match its digest")
    file = validated(_File, document, code="damaged-snapshot", reference="docs/project.md")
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
        )
    except ValueError as error:
        raise _damaged(document, str(error)) from None
    return Snapshot(file.domain, observation, file.key_id)


def _check_format(document: Document) -> None:
    written = document.value["format"]
    refuse_newer(written, FORMAT, document.file)
    if written != FORMAT:
        raise _damaged(document, f"its format is not {FORMAT}")


def _damaged(document: Document, cause: str) -> InputError:
    message = f"the snapshot was edited or is damaged: {cause}"
    return InputError(Problem(message, "Observe again.", document.file, code="damaged-snapshot"))
