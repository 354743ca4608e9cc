"""Which cluster an Application is bound for: the one that is verified, the one where Argo CD runs, or another."""

from __future__ import annotations

from verifier.plugin import InputError, Problem
from verifier_kubernetes.gitops.context import RenderContext
from verifier_kubernetes.nodes import Node, child, text
from verifier_kubernetes.settings import ArgoCd
from verifier_kubernetes.sources.chart_pulls import without_user

_HUB = {"in-cluster", "https://kubernetes.default.svc", "https://kubernetes.default.svc.cluster.local"}


def destination_of(spec: Node) -> str:
    """The cluster's name or URL."""
    destination = child(spec, "destination")
    given = [text(destination.get(key)) for key in ("name", "server") if destination.get(key)]
    if len(given) != 1:
        raise InputError(Problem("its `destination` must have either a `name` or a `server`", "Give one of them."))
    return _plain(given[0])


def is_hub(destination: str) -> bool:
    return destination in _HUB


def is_verified(destination: str, context: RenderContext) -> bool:
    return verifies_hub(context) if is_hub(destination) else destination in _names(context)


def verifies_hub(context: RenderContext) -> bool:
    """Whether Argo CD and its Applications are in the verified cluster."""
    return not _names(context) or any(map(is_hub, _names(context)))


def _names(context: RenderContext) -> list[str]:
    return list(map(_plain, context.settings.destination)) if isinstance(context.settings, ArgoCd) else []


def _plain(written: str) -> str:
    return without_user(written).rstrip("/").removesuffix(":443")
