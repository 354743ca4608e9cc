"""A render as a deploy command takes it, with its secrets in the clear."""

from __future__ import annotations

import base64
import json
from collections.abc import Sequence
from typing import Any

from verifier.plugin import Entry
from verifier_kubernetes.openapi import child
from verifier_kubernetes.secrets import is_secret

_NEEDED_FIRST = ("Namespace", "CustomResourceDefinition")


def reveal(entry: Entry) -> dict[str, Any] | None:
    if entry.written is None:
        return None
    metadata = {
        key: each for key, each in entry.written["metadata"].items() if key not in ("namespace", "managedFields")
    }
    if entry.id.namespace:
        metadata["namespace"] = entry.id.namespace
    value = entry.written | {"metadata": metadata}
    if is_secret(value) and (plain := value.pop("stringData", None)):
        encoded = {
            key: text and base64.b64encode(text.encode(errors="replace")).decode() for key, text in plain.items()
        }
        value["data"] = child(value, "data") | encoded
    return value


def export(objects: Sequence[dict[str, Any]]) -> bytes:
    items = sorted(objects, key=lambda each: each["kind"] not in _NEEDED_FIRST)
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": items}, indent=1).encode() + b"\n"
