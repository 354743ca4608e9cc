"""The records of one release, read from the target. Their content holds secrets, and never leaves memory."""

from __future__ import annotations

import base64
import json
import os
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from verifier.plugin import Entry, EvidenceError, InputError, ResourceId
from verifier_kubernetes.live.client import METADATA_LIST, ApiError, Client
from verifier_kubernetes.nodes import Node, child, labels_of, sequence, text
from verifier_kubernetes.objects.helm_hooks import lasting, passing
from verifier_kubernetes.objects.helm_releases import (
    RECORD_PREFIX,
    RECORD_SELECTOR,
    Release,
    record_stores,
    revision_of,
)

MAX_BYTES = 256 * 1024 * 1024

_GZIP = b"\x1f\x8b"


class UnreadableRecord(EvidenceError):
    def __init__(self, message: str, next_step: str, *, forbidden: bool = False) -> None:
        super().__init__(message)
        self.message, self.next_step, self.forbidden = message, next_step, forbidden


@dataclass(frozen=True, repr=False, eq=False)
class ReleaseRecord:
    """Helm's record of one revision. Reading its content raises UnreadableRecord if that is damaged."""

    release: Release
    stored: Node

    def __str__(self) -> str:
        return f"Helm release {self.release}, revision {self.revision}"

    @property
    def revision(self) -> int:
        return revision_of(self.stored)

    @property
    def status(self) -> str:
        return text(labels_of(self.stored).get("status"))

    @cached_property
    def content(self) -> Node:
        try:
            data = base64.b64decode(text(child(self.stored, "data").get("release")))
            data = base64.b64decode(data) if self.stored.get("kind") == "Secret" else data
            if data.startswith(_GZIP):
                data = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16).decompress(data, MAX_BYTES)
            content: Any = json.loads(data)
        except (ValueError, RecursionError, zlib.error):
            content = None
        if not child(content, "info"):
            raise UnreadableRecord(f"the record of {self} is damaged", "Check it with `helm status`, or deploy again.")
        return child(content)

    @property
    def manifest(self) -> str:
        return text(self.content.get("manifest"))

    @property
    def hooks(self) -> list[Node]:
        return [child(each) for each in sequence(self.content.get("hooks"))]

    @property
    def is_install(self) -> bool:
        info = self.content["info"]
        return self.revision == 1 or info.get("first_deployed", 1) == info.get("last_deployed")


History = list[ReleaseRecord] | UnreadableRecord


def read_history(client: Client, release: Release, *, contents: bool) -> list[ReleaseRecord]:
    """The records since the release was last uninstalled, newest first. Raises UnreadableRecord."""
    history = read_histories(client, [release], contents=contents)[release]
    if isinstance(history, UnreadableRecord):
        raise history
    return history


def read_histories(client: Client, releases: Sequence[Release], *, contents: bool) -> dict[Release, History]:
    """The same for several releases of one namespace, which share the requests."""
    if os.environ.get("HELM_DRIVER") == "sql":
        message, next_step = "is in a database, which verifier does not read", "Check it with `helm status`."
        return {
            each: UnreadableRecord(f"Helm's record of {each} {message}", next_step, forbidden=True) for each in releases
        }
    found: dict[str, list[Node]] = {}
    histories: dict[Release, History] = {each: [] for each in releases}
    usual, _ = stores = record_stores()
    for store in stores:
        if not (names := [each.name for each in releases if each.name not in found]):
            break
        path = f"/api/v1/namespaces/{quote(releases[0].namespace, safe='')}/{store}"
        selector = {"labelSelector": f"{RECORD_SELECTOR},name in ({','.join(names)})"}
        try:
            listed = client.list(path, selector, None if contents else METADATA_LIST)
        except ApiError as error:
            if store == usual:
                histories = {each: _failure(error, each, store) for each in releases}
            continue
        for record in listed:
            if text(child(record, "metadata").get("name")).startswith(RECORD_PREFIX):
                found.setdefault(text(labels_of(record).get("name")), []).append(record)
    return histories | {each: since_install(each, found[each.name]) for each in releases if each.name in found}


def since_install(release: Release, found: Sequence[Node]) -> list[ReleaseRecord]:
    """Those of the release's stored records that are newer than its last uninstall, newest first."""
    records = [ReleaseRecord(release, each) for each in sorted(found, key=revision_of, reverse=True)]
    return records[: next((n for n, each in enumerate(records) if each.status == "uninstalled"), len(records))]


def _failure(error: ApiError, release: Release, store: str) -> UnreadableRecord:
    message = f"Helm's record of {release} cannot be read"
    if error.status != HTTPStatus.FORBIDDEN:
        return UnreadableRecord(f"{message}: {error}", "Check that the API server is healthy, and observe again.")
    rule = f'{{apiGroups: [""], resources: [{store}], verbs: [list]}}'
    next_step = f"Grant {rule} in a Role in {release.namespace}."
    return UnreadableRecord(f"{message}: that is forbidden", next_step, forbidden=True)


class Contents:
    """The objects in a release's records. `history` has the newest record first. Raises UnreadableRecord."""

    def __init__(self, history: Sequence[ReleaseRecord], read: Callable[[bytes], list[Entry]]) -> None:
        self.history, self.latest = history, history[0]
        self._read = read
        self._everything = cache(self._everything_in)
        self._hooks = cache(self._hooks_of)

    @property
    def is_whole(self) -> bool:
        """Whether the history goes back to the install. Helm deletes the oldest records."""
        return self.history[-1].is_install

    @cached_property
    def last_runs(self) -> dict[ResourceId, ReleaseRecord]:
        """The revision that last ran each hook.

        Start times decide, since a rollback copies hooks without running them.
        """
        runs = [(at, entry.id, each) for each in self.history for entry, at in self._hooks(each) if at is not None]
        return {id: record for _, id, record in sorted(runs, key=lambda run: run[0])}

    def was_install(self, record: ReleaseRecord) -> bool:
        """Whether the manifest was rendered as an install, which also holds for a rollback to the install."""
        return any(each.is_install and each.manifest == record.manifest for each in (record, self.history[-1]))

    def objects(self, record: ReleaseRecord) -> list[Entry]:
        return lasting(self._everything(record))

    def passing_hooks(self, record: ReleaseRecord) -> list[Entry]:
        return passing(self._everything(record))

    def left_by_hooks(self) -> list[ResourceId]:
        """The objects that hooks left. Helm does not mark them as the release's, nor remove them with their hook."""
        staying = cache(lambda record: {entry.id for entry in lasting([each for each, _ in self._hooks(record)])})
        return sorted(id for id, record in self.last_runs.items() if id in staying(record))

    def _everything_in(self, record: ReleaseRecord) -> list[Entry]:
        return [*self._entries(record, record.manifest), *(entry for entry, _ in self._hooks(record))]

    def _hooks_of(self, record: ReleaseRecord) -> list[tuple[Entry, float | None]]:
        return [
            (entry, _start_of(child(hook, "last_run")))
            for hook in record.hooks
            for entry in self._entries(record, f"# Source: {text(hook.get('path'))}\n{text(hook.get('manifest'))}")
        ]

    def _entries(self, record: ReleaseRecord, manifest: str) -> list[Entry]:
        try:
            return self._read(manifest.encode(errors="replace"))
        except InputError as error:
            first = error.problems[0]
            raise UnreadableRecord(
                f"the manifest of {record} cannot be read: {first.message}", first.next_step
            ) from None


def _start_of(run: Node) -> float | None:
    try:
        return datetime.fromisoformat(text(run.get("started_at"))).timestamp() if run.get("phase") else None
    except (ValueError, OverflowError):
        return None
