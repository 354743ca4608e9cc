"""`${env:NAME}` as a whole value: a secret that the file does not hold."""

from __future__ import annotations

import json
import os
import re
from typing import Any

from verifier.plugin import Opaque, Sealer, Unknowable

_REFERENCE = re.compile(r"(\$*)\$\{env:([A-Za-z_][A-Za-z0-9_]*)\}")


def resolved(value: Any, sealer: Sealer) -> Any:
    """Replace each reference with its variable's value, sealed even in a field that no policy calls secret."""
    if isinstance(value, dict):
        return {key: resolved(inner, sealer) for key, inner in value.items()}
    if isinstance(value, list):
        return [resolved(item, sealer) for item in value]
    if not isinstance(value, str) or not (found := _REFERENCE.fullmatch(value)):
        return value
    if found[1]:
        return value[1:]
    if not (secret := os.environ.get(found[2])):
        return Unknowable(f"the variable {found[2]} is not set", f"Set {found[2]}.")
    return sealer.seal(json.dumps(secret).encode())


def referenced(value: Any, place: tuple[str, ...], taken: set[str]) -> Any:
    """Replace each secret with a reference to a variable that is named after its place."""
    if isinstance(value, dict):
        return {key: referenced(value[key], (*place, key), taken) for key in sorted(value)}
    if isinstance(value, list):
        return [referenced(item, (*place, str(index)), taken) for index, item in enumerate(value)]
    if not isinstance(value, Opaque):
        return f"${value}" if isinstance(value, str) and _REFERENCE.fullmatch(value) else value
    name = re.sub(r"^(?=\d)|[^A-Z0-9]+", "_", "_".join(place).upper())
    while name in taken:
        name += "_"
    taken.add(name)
    return f"${{env:{name}}}"
