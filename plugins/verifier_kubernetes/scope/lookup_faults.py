"""Lookups that Kubernetes could never answer with an object."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache

from verifier.plugin import ANY, Observation
from verifier_kubernetes.schemas.builtin_table import builtin_table


def lookup_fault(written: str, namespace: str, real: Collection[tuple[str, str]]) -> str | None:
    if "." not in written and not written[:1].isupper() and all(kind != written for _, kind in real):
        return "the first argument is no kind. Write it as objects do, as in `Deployment`, or as `Kind.group`"
    scopes = _scopes(written)
    if namespace == "" and scopes == {True}:
        return "this kind is namespaced, and the namespace is empty. Name one, or write '*' for all"
    if namespace not in ("", ANY) and scopes == {False}:
        return "this kind has no namespace. Write '' in its place, or name a custom kind as `Kind.group`"
    return None


def absence_fault(written: str, observation: Observation) -> str | None:
    if written.rstrip(".") == "Namespace" and observation.coverage.otherwise == "complete":
        return "every cluster has Namespaces, and the dump holds none. Add them to it"
    return None


@cache
def _scopes(written: str) -> frozenset[bool]:
    """Whether each built-in kind of this name is namespaced."""
    rows = builtin_table().kinds.items()
    return frozenset(row["namespaced"] for (group, kind), row in rows if written in (kind, f"{kind}.{group}"))
