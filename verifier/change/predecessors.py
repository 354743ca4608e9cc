"""What was declared before a plan, and which of those objects it drops."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from verifier.change import states
from verifier.change.plan import RedactedObject, Version
from verifier.change.versions import plans_that_were
from verifier.engine.evaluation import Case
from verifier.model.sides import Entry, Pair, ResourceId
from verifier.run.run import Run

if TYPE_CHECKING:
    from verifier.ledger.store import Ledger


class Earlier(NamedTuple):
    """The versions of which something may be live, the latest first."""

    versions: list[Version]
    is_complete: bool
    """The oldest was verified or accepted. Otherwise something may be live that the ledger never saw."""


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
    """Each entry of a top-level map that an earlier version declared otherwise."""
    now = {tuple(each.id): each.value for each in version.objects}
    for old in (each for before in earlier.versions for each in before.objects):
        for field, new in now.get(tuple(old.id), {}).items():
            if isinstance(new, dict) and isinstance(was := old.value.get(field, {}), dict):
                yield from ((ResourceId(*old.id), [field, key]) for key in new | was if new.get(key) != was.get(key))


def leftovers(run: Run, case: Case, dropped: Sequence[RedactedObject]) -> list[Pair]:
    """Those that are live or cannot be read, as orphans. They are asked for by name, whatever the scope."""
    if not dropped:
        return []
    entries = [Entry(ResourceId(*each.id), each.value, notes=dict(each.notes)) for each in dropped]
    declaration = replace(case.declaration, entries=[*case.declaration.entries, *entries])
    observation = case.domain.observe(case.question, declaration, set(), run.tools)
    # A domain may correct an id while it pairs, so the dropped ones are told by what is not declared now.
    kept = {pair.id for pair in case.domain.pair(case.declaration, observation, case.question).pairs if pair.desired}
    return [
        replace(pair, desired=None, gap=None if pair.observed else pair.gap)
        for pair in case.domain.pair(declaration, observation, case.question).pairs
        if pair.desired and pair.id not in kept and (pair.observed or (pair.gap and pair.gap.code == "unreadable"))
    ]
