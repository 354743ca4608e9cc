"""`${env:NAME}` as a whole value: a secret that the file does not hold."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable
from typing import Any

from verifier.plugin import InputError, Opaque, Problem, Sealer, Unknowable

_REFERENCE = re.compile(r"(\$*)\$\{env:([A-Za-z_][A-Za-z0-9_]*)\}")


def resolved(value: Any, sealer: Sealer) -> Any:
    """Replace each reference with its variable's value, sealed even in a field that no policy calls secret."""

    def sealed(name: str) -> Opaque:
        if not (secret := os.environ.get(name)):
            return Unknowable(f"the variable {name} is not set", f"Set {name}.")
        return sealer.seal(json.dumps(secret).encode())

    return _replaced(value, sealed)


def in_the_clear(value: Any) -> Any:
    """Replace each reference with its variable's value, for a deploy command. Raises InputError if one is not set."""

    def read(name: str) -> str:
        if not (secret := os.environ.get(name)):
            raise InputError(Problem(f"the variable {name} is not set, so the render is incomplete", f"Set {name}."))
        return secret

    return _replaced(value, read)


def _replaced(value: Any, variable: Callable[[str], Any]) -> Any:
    if isinstance(value, dict):
        return {key: _replaced(inner, variable) for key, inner in value.items()}
    if isinstance(value, list):
        return [_replaced(item, variable) for item in value]
    if not isinstance(value, str) or not (found := _REFERENCE.fullmatch(value)):
        return value
    return value[1:] if found[1] else variable(found[2])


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
