"""The records of one release, read from the target. Their content holds secrets, and never leaves memory."""

from __future__ import annotations

import base64
import json
import os
import zlib
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

from verifier.plugin import EvidenceError
from verifier_kubernetes.live.client import ApiError, Client
from verifier_kubernetes.manifests import labels_of
from verifier_kubernetes.openapi import Node, child, sequence, text
from verifier_kubernetes.releases import RECORD_PREFIX, RECORD_SELECTOR, Release, record_stores, revision_of

MAX_BYTES = 256 * 1024 * 1024

_METADATA_ONLY = "application/json;g=meta.k8s.io;v=v1;as=PartialObjectMetadataList,application/json"
_GZIP = b"\x1f\x8b"


class UnreadableRecord(EvidenceError):
    def __init__(self, message: str, next_step: str, *, forbidden: bool = False) -> None:
        super().__init__(message)
        self.message, self.next_step, self.forbidden = message, next_step, forbidden


@dataclass(frozen=True, repr=False, eq=False)
class ReleaseRecord:
    """One revision. Whatever needs its content raises UnreadableRecord if that is damaged."""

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


def read_history(client: Client, release: Release, *, contents: bool) -> list[ReleaseRecord]:
    """The newest first, and none from before the release was last uninstalled. Raises UnreadableRecord."""
    if os.environ.get("HELM_DRIVER") == "sql":
        message = f"Helm's record of {release} is in a database, which verifier does not read"
        raise UnreadableRecord(message, "Check it with `helm status`.", forbidden=True)
    found: list[Node] = []
    failure = None
    usual, _ = stores = record_stores()
    for store in stores:
        path = f"/api/v1/namespaces/{quote(release.namespace, safe='')}/{store}"
        selector = {"labelSelector": f"{RECORD_SELECTOR},name={release.name}"}
        try:
            listed = client.list(path, selector, None if contents else _METADATA_ONLY)
        except ApiError as error:
            failure = _failure(error, release, store) if store == usual else failure
            continue
        if found := [each for each in listed if text(child(each, "metadata").get("name")).startswith(RECORD_PREFIX)]:
            break
    if failure and not found:
        raise failure
    records = [ReleaseRecord(release, each) for each in sorted(found, key=revision_of, reverse=True)]
    return records[: next((n for n, each in enumerate(records) if each.status == "uninstalled"), len(records))]


def _failure(error: ApiError, release: Release, store: str) -> UnreadableRecord:
    message = f"Helm's record of {release} cannot be read"
    if error.status != HTTPStatus.FORBIDDEN:
        return UnreadableRecord(f"{message}: {error}", "Check that the API server is healthy, and observe again.")
    rule = f'{{apiGroups: [""], resources: [{store}], verbs: [list]}}'
    next_step = f"Grant {rule} in a Role in {release.namespace}."
    return UnreadableRecord(f"{message}: that is forbidden", next_step, forbidden=True)
