"""Stand-ins for the secrets in names and keys, which cannot be sealed. Both sides get the same ones."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from verifier.plugin import Coverage, Entry, Observation, Read, ResourceId, Sealed

_SHORTEST_INSIDE_A_TEXT = 6
_NEVER_SECRET = ("apiVersion", "kind")


class Aliases:
    """It holds secrets, and lives only in memory. A short name is replaced only where it is the whole text."""

    def __init__(self, words: Mapping[str, str]) -> None:
        self._words = dict(words)
        long = sorted((each for each in words if len(each) >= _SHORTEST_INSIDE_A_TEXT), key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, long)) or "(?!)")

    def __bool__(self) -> bool:
        return bool(self._words)

    def undone(self) -> Aliases:
        return Aliases({alias: real for real, alias in self._words.items()})

    def text(self, text: str) -> str:
        return self._words.get(text) or self._pattern.sub(lambda found: self._words[found[0]], text)

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {
                self.text(key): inner if key in _NEVER_SECRET else self.value(inner) for key, inner in value.items()
            }
        if isinstance(value, list):
            return list(map(self.value, value))
        if isinstance(value, Sealed) and value.outline:
            return replace(value, outline=self.text(value.outline))
        return self.text(value) if isinstance(value, str) else value

    def id(self, id: ResourceId) -> ResourceId:
        return id._replace(namespace=self.text(id.namespace), name=self.text(id.name))

    def entry(self, entry: Entry) -> Entry:
        parts = {"value": entry.value, "cited": entry.cited, "notes": entry.notes}
        # A plan deploys an object into the namespace of its id, which must not be a stand-in.
        written = entry.written if self.text(entry.id.namespace) == entry.id.namespace else None
        return replace(entry, id=self.id(entry.id), written=written, **{k: self.value(v) for k, v in parts.items()})

    def observation(self, observation: Observation) -> Observation:
        reads = map(self._read, observation.coverage.reads)
        return replace(
            observation,
            entries=list(map(self.entry, observation.entries)),
            deployed=list(map(self.entry, observation.deployed)),
            coverage=Coverage(reads, observation.coverage.otherwise),
            details=self.value(observation.details),
            warnings=self.value(observation.warnings),
        )

    def _read(self, read: Read) -> Read:
        return Read(read.group, read.kind, *self.value([read.namespace, read.name, read.failure, read.next_step]))
