"""Which fields a deploy tool wrote. Applying removes those once they are not declared, and leaves all others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import Any

from verifier.plugin import Pair, Path
from verifier_kubernetes.openapi import child
from verifier_kubernetes.ownership import managers

_DEPLOY_TOOLS = ("kubectl", "kubectl-client-side-apply", "kubectl-last-applied", "helm", "Helm")
_FIELDS_ASKED = 50


def was_deployed(pair: Pair, path: Path) -> bool | None:
    owners = managers(pair.observed[0], path) if pair.observed else None
    if owners is None:
        return None
    # Both `kubectl apply --server-side` and `kubectl scale` call themselves kubectl.
    names = {each.name for each in owners if each.name != "kubectl" or each.operation == "Apply"}
    if _is_in_patched_list(pair, path):
        return True
    return not names.isdisjoint(_DEPLOY_TOOLS) or _main_writer(pair) in names


def _is_in_patched_list(pair: Pair, path: Path) -> bool:
    """Without server-side apply, a custom resource gets a JSON merge patch, which replaces every declared list."""
    fields = list(takewhile(lambda step: isinstance(step, str), path))
    if pair.facts.get("builtin") or pair.desired is None or len(fields) == len(path):
        return False
    is_declared = fields[-1] in child(pair.desired.value, *map(str, fields[:-1]))
    return is_declared and not any(each.operation == "Apply" for each in managers(pair.observed[0], ()) or ())


def _main_writer(pair: Pair) -> str | None:
    """Any other tool shows itself by owning most of what is declared. kubectl's other verbs are edits by hand."""
    declared = islice(_fields(pair.desired.value, ()), _FIELDS_ASKED) if pair.desired else ()
    names = Counter(each.name for path in declared for each in managers(pair.observed[0], path) or ())
    return next((name for name, _ in names.most_common(1) if not name.startswith("kubectl-")), None)


def _fields(value: Any, path: Path) -> Iterator[Path]:
    if not isinstance(value, dict):
        yield path
        return
    for key, inner in value.items():
        yield from _fields(inner, (*path, key))
