"""Which fields a deploy tool wrote. Applying removes those once they are not declared, and leaves all others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from verifier.plugin import Pair, Path
from verifier_kubernetes.ownership import managers

_DEPLOY_TOOLS = ("kubectl", "kubectl-client-side-apply", "kubectl-last-applied", "helm")
_FIELDS_ASKED = 50


def was_deployed(pair: Pair, path: Path) -> bool | None:
    owners = managers(pair.observed[0], path) if pair.observed else None
    if owners is None:
        return None
    names = {each.name for each in owners}
    return not names.isdisjoint(_DEPLOY_TOOLS) or _main_writer(pair) in names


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
