"""Build CEL conditions. An empty text stands for a condition that always holds."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from verifier_kubernetes.imports.draft import Untranslatable, cel

NEVER = "false"


def all_of(terms: Iterable[str]) -> str:
    kept = [term for term in dict.fromkeys(terms) if term]
    return NEVER if NEVER in kept else " && ".join(kept)


def any_of(terms: Iterable[str]) -> str:
    kept = [term for term in dict.fromkeys(terms) if term != NEVER]
    if "" in kept:
        return ""
    return f"({' || '.join(kept)})" if len(kept) > 1 else kept[0] if kept else NEVER


def negated(term: str) -> str:
    return {"": NEVER, NEVER: ""}.get(term, f"!({term})")


def one_of(subject: str, values: Sequence[str]) -> str:
    return f"{subject} == {cel(values[0])}" if len(values) == 1 else f"{subject} in {cel(list(values))}"


def known_keys(value: Any, what: str, keys: Iterable[str]) -> dict[str, Any]:
    """The map without its nulls. An unknown key might change what the policy means, so it raises Untranslatable."""
    if not isinstance(value, dict | None):
        raise Untranslatable(f"`{what}` must be a map")
    if unknown := sorted((value or {}).keys() - set(keys)):
        raise Untranslatable(f"the key `{unknown[0]}` of `{what}` is not known")
    return {key: each for key, each in (value or {}).items() if each is not None}


def listed(holder: dict[str, Any], key: str) -> list[Any]:
    if not isinstance(value := holder.get(key), list | None):
        raise Untranslatable(f"`{key}` must be a list")
    return value or []


def strings(holder: dict[str, Any], key: str) -> list[str]:
    if not all(isinstance(each, str) for each in listed(holder, key)):
        raise Untranslatable(f"`{key}` must be a list of strings")
    return listed(holder, key)


def choice(holder: dict[str, Any], key: str, *choices: str) -> str:
    """The value of the key. The first choice is the default."""
    if (value := holder.get(key) or choices[0]) not in choices:
        raise Untranslatable(f"`{key}` must be one of {', '.join(choices)}")
    return str(value)
