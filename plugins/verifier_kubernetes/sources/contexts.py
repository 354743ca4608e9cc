"""Which of a Helmfile's releases are meant for the target."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

from verifier.plugin import InputError, Problem, Question
from verifier_kubernetes.live.kubeconfig import select
from verifier_kubernetes.target import canonical


def foreign_contexts(named: Collection[str], own: str | None, question: Question, file: str) -> set[str]:
    """Those that lead to another cluster. `own` is the name that the user says the target has. Raises InputError."""
    if own is not None and own not in named:
        next_step = f"Write one of: {', '.join(sorted(named))}." if named else "Leave `kubeContext` out."
        raise InputError(Problem(f"no release has the context `{own}`", next_step, file))
    others = set(named) - {own, question.target.get("context")}
    if own is not None or not others:
        return others
    if not question.target and len(named) == 1:
        return set()  # A dump does not say where it came from, so it is taken for what it is offered as.
    target = _server(question, question.target.get("context"))
    servers = {name: _server(question, name) for name in others}
    if unknown := sorted(name for name, server in servers.items() if not (server and target)):
        message = f"a release is for the context `{unknown[0]}`, and nothing shows whether that is the target"
        raise InputError(Problem(message, "Set the source's `kubeContext` to the target's name in this file.", file))
    return {name for name, server in servers.items() if server != target}


def _server(question: Question, context: str | None) -> str | None:
    if context:
        with suppress(InputError):
            cluster, _ = select({"kubeconfig": question.target.get("kubeconfig"), "context": context}, question.base)
            return canonical("server", cluster.text("server"))
    return None
