"""Read the records of the declared releases, and keep of them only what a verdict needs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from verifier.plugin import Declaration, Entry, Tools
from verifier_kubernetes.live.client import Client
from verifier_kubernetes.live.reads import in_parallel
from verifier_kubernetes.objects.helm_releases import Release, declared_releases, stored_as
from verifier_kubernetes.records.completion import Rendered
from verifier_kubernetes.records.history import Contents, History, UnreadableRecord, read_histories
from verifier_kubernetes.records.outcome import RECIPES, RELEASES

_RELEASES_IN_A_REQUEST = 20


def read_records(client: Client | None, declaration: Declaration, tools: Tools) -> tuple[dict[str, Any], list[Entry]]:
    """An observation's `details` and `deployed`. `client` is None unless the target has proved its identity."""
    completions = declaration.completions if isinstance(declaration, Rendered) else {}
    histories = _histories(client, declaration, bool(completions), tools)
    states, deployed = {}, []
    for release, history in histories.items():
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


def _histories(client: Client | None, declaration: Declaration, contents: bool, tools: Tools) -> dict[Release, History]:
    releases, stored = declared_releases(declaration), stored_as(declaration)
    if client is None:
        next_step = "Check the target, and observe again."
        return {each: UnreadableRecord(f"Helm's record of {each} was not read", next_step) for each in releases}

    def read(wanted: Iterable[Release]) -> dict[Release, History]:
        groups = [list(group) for _, group in groupby(sorted(set(wanted)), key=lambda each: each.namespace)]
        size = _RELEASES_IN_A_REQUEST
        batches = [group[start : start + size] for group in groups for start in range(0, len(group), size)]
        answers = in_parallel(partial(read_histories, client, contents=contents), batches, "Reading releases", tools)
        return {release: history for answer in answers for release, history in answer.items()}

    found = read(stored[each] for each in releases)
    histories = {each: found[stored[each]] for each in releases}
    # Until its controller takes over a release that was installed by hand, the records are in the usual place.
    lacking = [each for each in releases if stored[each] != each and not histories[each]]
    usual = read(lacking) if lacking else {}
    return histories | {each: history for each, history in usual.items() if isinstance(history, list)}
