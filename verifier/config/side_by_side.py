"""Two declarations side by side: which objects belong together, and how they differ."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from verifier.config.comparands import Comparand
from verifier.engine.differ import Differ, Difference
from verifier.engine.shape import Shape
from verifier.engine.subject import Setting, Subject
from verifier.model.coverage import Coverage, Gap
from verifier.model.opaque import Unknowable
from verifier.model.schema import ABSENT
from verifier.model.sides import Entry, Observation, Pair, ResourceId
from verifier.secrets.credentials import Credentials
from verifier.secrets.sealer import Sealer


def share_secrets(a: Comparand, b: Comparand, sealer: Sealer) -> None:
    """What is secret to one side is secret in both. Both must have been read with this sealer."""
    for side, other in ((a, b), (b, a)):
        side.run.tools.seal(other.declaration.entries)
        opposite = Observation(other.declaration.entries, Coverage())
        side.declaration, opposite = side.run.domain.conceal(side.declaration, opposite, side.run.tools)
        other.declaration = replace(other.declaration, entries=opposite.entries)
    # The side that was read first may hold a plain copy of a secret that only the other one knows as such.
    Credentials(sealer).seal_declared([*a.declaration.entries, *b.declaration.entries])


def counterparts(a: Comparand, b: Comparand) -> Iterator[tuple[Pair | None, Pair | None]]:
    """Pair the objects by id, and the rest across the two default namespaces.

    Two revisions of one environment are paired only by id, since a move to another namespace is a change.
    """
    left, right, here, there = a.objects(), b.objects(), a.namespace, b.namespace
    across = a.environment != b.environment
    for id, pairs in sorted(left.items()):
        other = id
        if across and here and there and id not in right:
            if id.namespace == here:
                other = id._replace(namespace=there)
            elif not id.namespace and id.name == here:
                other = id._replace(name=there)
        for pair in pairs:
            free = right.get(other) if other == id or other not in left else None
            yield pair, free.pop(0) if free else None
    yield from ((None, pair) for _, pairs in sorted(right.items()) for pair in pairs)


class SideBySide:
    """Compares two declared objects under the Normalization policies of both sides."""

    def __init__(self, a: Comparand, b: Comparand) -> None:
        groups = {entry.id.group for side in (a, b) for entry in side.declaration.entries}
        self.policies = list(
            {(each.label, each.body.kind): each for side in (a, b) for each in side.library.in_force(groups)}.values()
        )
        rulebook = a.run.rulebook_of(self.policies)
        for rule in rulebook.normalization_rules:
            # These settings describe what a server does to an object, and both sides are only declarations.
            rule.body = replace(rule.body, allocated={}, write_only=[])
        self._setting = Setting(a.run.domain, rulebook, Observation([], Coverage()), datetime.now(UTC))

    def compare(self, one: Pair | None, other: Pair | None) -> tuple[Subject, list[Difference]]:
        """In each difference, `one` is the desired side and `other` the observed one."""
        pair, setting = one or other, self._setting
        assert pair
        left, right = one.desired if one else None, other.desired if other else None
        rules = setting.rulebook.normalizing.matching(pair.id, pair.labels)
        shape = Shape.root(pair.schema, rules, setting.domain.spellings())
        subject = Subject(setting, pair, right, shape)
        if left and right:
            return subject, Differ(subject.evaluate_setting).compare(left.value, _as_if(right, left.id), shape)
        values = (entry.value if entry else ABSENT for entry in (left, right))
        return subject, [Difference("removed" if left else "added", (), next(values), next(values), shape)]


def incomparable(pairs: Sequence[Pair]) -> Gap | None:
    return next((each.gap for each in pairs if each.gap and each.gap.code == "not-comparable"), None)


def _as_if(entry: Entry, id: ResourceId) -> dict[str, Any]:
    """The object with its counterpart's name and namespace, so that those do not count as differences."""
    metadata = entry.value.get("metadata")
    if entry.id == id or not isinstance(metadata, dict):
        return entry.value
    moved = {key: getattr(id, key) for key in ("namespace", "name") if metadata.get(key) == getattr(entry.id, key)}
    return entry.value | {"metadata": metadata | moved}


def why_unknown(difference: Difference) -> str:
    reasons = (side.reason for side in (difference.desired, difference.observed) if isinstance(side, Unknowable))
    return difference.error or next(reasons, "is a secret on one side only; mark the field `secret`")
