"""The plain hashes that Flux keeps of what it applied. A guess at a secret could be tested against them."""

from __future__ import annotations

from verifier_kubernetes.nodes import Node, child, sequence

_GROUPS = ("helm.toolkit.fluxcd.io", "kustomize.toolkit.fluxcd.io")
_HASHES = frozenset(
    {
        "digest",
        "configDigest",
        "lastAttemptedConfigDigest",
        "lastAttemptedValuesChecksum",
        "observedPostRenderersDigest",
    }
)


def without_flux_hashes(group: str, status: Node) -> Node:
    """The status of an object of that API group. Nothing is judged by these hashes, so they are left out."""
    if group not in _GROUPS:
        return status
    history = [_without(child(each)) for each in sequence(status.get("history"))]
    return _without(status) | ({"history": history} if history else {})


def _without(node: Node) -> Node:
    return {key: value for key, value in node.items() if key not in _HASHES}
