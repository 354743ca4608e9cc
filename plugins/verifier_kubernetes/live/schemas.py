"""The OpenAPI v3 schemas of custom kinds, cached on disk under the hash that the server gives each document."""

from __future__ import annotations

import hashlib
import json
import os
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

from verifier.plugin import Tools
from verifier_kubernetes.live.client import ApiError, Client
from verifier_kubernetes.live.discovery import Served, version_path
from verifier_kubernetes.live.reads import in_parallel
from verifier_kubernetes.nodes import Node, child, text
from verifier_kubernetes.schemas.openapi import resources, trim_openapi


def read_schemas(client: Client, kinds: Collection[Served], tools: Tools) -> tuple[list[Node], dict[Served, str]]:
    """The trimmed OpenAPI documents, and the reason for each kind that they do not describe."""
    if not kinds:
        return [], {}
    try:
        index = child(client.get("/openapi/v3"), "paths")
    except ApiError as error:
        return [], dict.fromkeys(kinds, str(error))

    def read(group_version: tuple[str, str]) -> Node | ApiError:
        path = version_path(*group_version)
        url = text(child(index, path[1:]).get("serverRelativeURL"))
        try:
            document = _document(client, f"/openapi/v3{path}", parse_qs(urlsplit(url).query).get("hash", [""])[0])
        except ApiError as error:
            return error
        return trim_openapi(document, {each.kind for each in kinds if (each.group, each.version) == group_version})

    versions = sorted({(served.group, served.version) for served in kinds})
    answers = dict(zip(versions, in_parallel(read, versions, "Reading schemas", tools), strict=True))
    failures = {}
    for served in kinds:
        answer = answers[served.group, served.version]
        if isinstance(answer, ApiError):
            failures[served] = str(answer)
        elif not any(resource.kind == served.kind for resource in resources(answer)):
            failures[served] = "the server's OpenAPI does not describe it"
    return [answer for answer in answers.values() if isinstance(answer, dict)], failures


def _document(client: Client, path: str, server_hash: str) -> Node:
    if not server_hash:
        return client.get(path)
    url = f"{path}?{urlencode({'hash': server_hash})}"
    document = _cached(url)
    if document is None:
        document = client.get(url)
        _store(url, document)
    return document


def _cache_file(url: str) -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return folder / "verifier" / "openapi-v1" / _checksum(url.encode()).decode()


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()


def _cached(url: str) -> Node | None:
    """The first line is a checksum, since a damaged schema would change verdicts."""
    with suppress(OSError, RuntimeError, ValueError):
        checksum, _, content = _cache_file(url).read_bytes().partition(b"\n")
        if checksum == _checksum(content):
            return child(json.loads(content))
    return None


def _store(url: str, document: Node) -> None:
    content = json.dumps(document).encode()
    with suppress(OSError, RuntimeError):
        file = _cache_file(url)
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent) as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(_checksum(content) + b"\n" + content)
            draft.replace(file)
