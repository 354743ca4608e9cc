"""What was declared before a plan, and which of those objects it drops."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from verifier.change import states
from verifier.change.plan import RedactedObject, Version
from verifier.change.versions import plans_that_were
from verifier.engine.evaluation import Case
from verifier.ledger.store import Ledger
from verifier.model.sides import Entry, Pair, ResourceId
from verifier.run.run import Run


class Earlier(NamedTuple):
    """The earlier versions that may still have parts on the target, the latest first."""

    versions: list[Version]
    is_complete: bool
    """Whether the oldest was verified or accepted. If not, the target may hold things that the ledger never saw."""


def earlier_versions(ledger: Ledger, environment: str, identity: Mapping[str, str]) -> Earlier:
    versions = []
    for plan in plans_that_were(states.APPLY_STARTED, ledger, environment, identity):
        versions.append(plan.version)
        if any(ledger.rows((states.VERIFIED, states.ACCEPTED), subject=plan.id, limit=1)):
            return Earlier(versions, True)
    return Earlier(versions, False)


def dropped_objects(earlier: Earlier, version: Version) -> list[RedactedObject]:
    declared = {tuple(each.id) for each in version.objects}
    latest = {tuple(each.id): each for before in reversed(earlier.versions) for each in before.objects}
    return [each for id, each in sorted(latest.items()) if id not in declared]


def redeclared(earlier: Earlier, version: Version) -> Iterator[tuple[ResourceId, list[str]]]:
    """The entries of top-level maps, such as `data`, whose declared value differs from an earlier version's."""
    now = {tuple(each.id): each.value for each in version.objects}
    for old in (each for before in earlier.versions for each in before.objects):
        for field, new in now.get(tuple(old.id), {}).items():
            if isinstance(new, dict) and isinstance(was := old.value.get(field, {}), dict):
                yield from ((ResourceId(*old.id), [field, key]) for key in new | was if new.get(key) != was.get(key))


def leftovers(run: Run, case: Case, dropped: Sequence[RedactedObject]) -> list[Pair]:
    """The dropped objects that still exist or cannot be read, as orphans. Each is read by name, whatever the scope."""
    if not dropped:
        return []
    entries = [Entry(ResourceId(*each.id), each.value, notes=dict(each.notes)) for each in dropped]
    declaration = replace(case.declaration, entries=[*case.declaration.entries, *entries])
    observation = case.domain.observe(case.question, declaration, set(), run.tools)
    # A domain may change an id while it pairs, so an object counts as dropped if no present declaration pairs to it.
    kept = {pair.id for pair in case.domain.pair(case.declaration, observation, case.question).pairs if pair.desired}
    return [
        replace(pair, desired=None, gap=None if pair.observed else pair.gap)
        for pair in case.domain.pair(declaration, observation, case.question).pairs
        if pair.desired and pair.id not in kept and (pair.observed or (pair.gap and pair.gap.code == "unreadable"))
    ]
