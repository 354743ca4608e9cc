"""The values that an expression read, as evidence for a finding."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from verifier.cel.api import CelError
from verifier.cel.reads import PathRead
from verifier.model.errors import EvidenceError
from verifier.model.opaque import Opaque
from verifier.model.schema import ABSENT


def cite(reads: Sequence[PathRead], bindings: Mapping[str, Any]) -> dict[str, Any]:
    """Printed path to value, in source order. What cannot be read is left out: it is not known to be absent."""
    parents = {(read.variable, read.path[:length]) for read in reads for length in range(len(read.path))}
    cited = {}
    for variable, path, use in reads:
        if use == "presence" and (variable, path) in parents:
            continue  # the deeper path says as much, in less room
        try:
            steps, value = _follow(bindings, (variable, *path))
            cited[variable + "".join(map(_printed, steps[1:]))] = _solid(value)
        except (CelError, EvidenceError, RecursionError):
            continue
    return cited


def _follow(value: Any, steps: tuple[str, ...]) -> tuple[tuple[str, ...], Any]:
    for index, step in enumerate(steps):
        if isinstance(value, list | tuple | Opaque):
            return steps[:index], value
        value = value.get(step, ABSENT) if isinstance(value, Mapping) else ABSENT
    return steps, value


def _solid(value: Any) -> Any:
    """The value without lazy mappings, which could fail later in an output."""
    if isinstance(value, Mapping):
        return {key: _solid(item) for key, item in value.items()}
    return [_solid(item) for item in value] if isinstance(value, list | tuple) else value


def _printed(key: str) -> str:
    return f".{key}" if key.isascii() and key.isidentifier() else f"[{key!r}]"
