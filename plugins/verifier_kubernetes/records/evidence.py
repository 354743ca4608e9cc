"""Read the records of the declared releases, and keep of them only what a verdict needs."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Any

from verifier.plugin import Declaration, Entry, Tools
from verifier_kubernetes.live.client import Client
from verifier_kubernetes.live.reads import in_parallel
from verifier_kubernetes.objects.helm_releases import Release, declared_releases, stored_as
from verifier_kubernetes.records.completion import Rendered
from verifier_kubernetes.records.history import Contents, ReleaseRecord, UnreadableRecord, read_history
from verifier_kubernetes.records.outcome import RECIPES, RELEASES


def read_records(client: Client | None, declaration: Declaration, tools: Tools) -> tuple[dict[str, Any], list[Entry]]:
    """An observation's `details` and `deployed`. `client` is None unless the target has proved its identity."""
    completions = declaration.completions if isinstance(declaration, Rendered) else {}
    stored = stored_as(declaration)

    def history_of(release: Release) -> list[ReleaseRecord] | UnreadableRecord:
        if client is None:
            return UnreadableRecord(f"Helm's record of {release} was not read", "Check the target, and observe again.")
        try:
            history = read_history(client, stored[release], contents=release in completions)
        except UnreadableRecord as error:
            return error
        if not history and stored[release] != release:
            # Until its controller takes over a release that was installed by hand, the records are in the usual place.
            with suppress(UnreadableRecord):
                return read_history(client, release, contents=release in completions)
        return history

    releases, states, deployed = declared_releases(declaration), {}, []
    for release, history in zip(releases, in_parallel(history_of, releases, "Reading releases", tools), strict=True):
        state: dict[str, Any] = {}
        states[str(release)] = state
        try:
            if isinstance(history, UnreadableRecord):
                raise history
            if history:
                state |= {"revision": history[0].revision, "status": history[0].status}
            if history and (completion := completions.get(release)):
                completed = completion.completed(Contents(history, completion.read))
                state |= {"absent": completed.absent, "hooks": completed.hooks, "aged": completed.aged}
                state |= {"left": completed.left, "undeployed": completed.undeployed}
                deployed += [replace(entry) for entry in completed.entries]
        except UnreadableRecord as error:
            state |= {"failure": error.message, "nextStep": error.next_step, "failed": not error.forbidden}
    recipes = {RECIPES: dict(declaration.details[RECIPES])} if completions and RECIPES in declaration.details else {}
    return {RELEASES: states} | recipes, deployed
