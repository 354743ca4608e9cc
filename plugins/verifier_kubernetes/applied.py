"""The image digests in the manifest that kubectl last applied. They are noted before its copy is sealed."""

from __future__ import annotations

import re
from typing import Any

from verifier.plugin import Lookup
from verifier_kubernetes.openapi import child, sequence, text

_NOTE = "appliedDigests"
_PINNED = re.compile(r'"image":"[^"@]*@(sha256:[0-9a-f]{64})"')


def applied_notes(value: dict[str, Any]) -> dict[str, Any]:
    manifest = text(child(value, "metadata", "annotations").get("kubectl.kubernetes.io/last-applied-configuration"))
    digests = sorted(set(_PINNED.findall(manifest)))
    return {_NOTE: digests} if digests and value.get("kind") != "Secret" else {}


def applied_digests(lookup: Lookup, kind: str, namespace: str, name: str) -> list[str]:
    return [text(each) for entry in lookup.entries(kind, namespace, name) for each in sequence(entry.notes.get(_NOTE))]
