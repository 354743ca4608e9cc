"""`config compare`: two declarations side by side, by normalized field."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from verifier.config import NOT_LIVE
from verifier.config.classifier import CLASSES, Classifier, Statement
from verifier.config.comparands import Comparand, read_comparand
from verifier.engine.differ import Differ, Difference
from verifier.engine.rulings import parts_of
from verifier.engine.shape import Shape
from verifier.engine.shown_sides import shown_sides
from verifier.engine.subject import Setting, Subject
from verifier.model.coverage import Coverage
from verifier.model.errors import usage_error
from verifier.model.opaque import Unknowable
from verifier.model.schema import ABSENT
from verifier.model.sides import Entry, Observation, Pair, ResourceId
from verifier.policy.path import Item, Path, format_path
from verifier.policy.pattern import Reach
from verifier.run.options import Options
from verifier.secrets.sealer import Sealer

Row = dict[str, Any]


def compare(first: str, second: str, options: Options) -> Row:
    """Raises InputError."""
    sealer = Sealer()
    a, b = (read_comparand(text, options, sealer) for text in (first, second))
    if a.run.domain.name != b.run.domain.name:
        raise usage_error(f"{first} and {second} are of different domains", "Compare two of one domain.")
    return comparison_of(a, b, sealer)


def comparison_of(a: Comparand, b: Comparand, sealer: Sealer) -> Row:
    """Both sides must have been read with this sealer."""
    for side, other in ((a, b), (b, a)):
        # What is secret to one side is secret in both.
        side.run.tools.seal(other.declaration.entries)
        opposite = Observation(other.declaration.entries, Coverage())
        side.declaration, opposite = side.run.domain.conceal(side.declaration, opposite, side.run.tools)
        other.declaration = replace(other.declaration, entries=opposite.entries)
    table = _Table(a, b, sealer)
    matched = list(_matched(a, b))
    for one, another in matched:
        table.add(one, another)
    table.unknown += [{"message": f"{each.label} declares nothing"} for each in (a, b) if not each.declaration.entries]
    counts = {name: sum(row["class"] == name for row in table.rows) for name in CLASSES}
    return {
        "format": "verifier.comparison/v1",
        "verdict": "drift" if len(table.rows) > counts["intended"] else "unknown" if table.unknown else "converged",
        "notice": NOT_LIVE,
        "a": {"name": a.label, "namespace": a.namespace},
        "b": {"name": b.label, "namespace": b.namespace},
        "objects": len(matched),
        "counts": counts,
        "differences": table.rows,
        "unknown": table.unknown,
        "warnings": [text.replace(*side.unpacked) for side in (a, b) for text in side.declaration.warnings],
    }


def _matched(a: Comparand, b: Comparand) -> Iterator[tuple[Pair | None, Pair | None]]:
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


class _Table:
    def __init__(self, a: Comparand, b: Comparand, sealer: Sealer) -> None:
        self._a, self._b, domain = a, b, a.run.domain
        groups = {entry.id.group for side in (a, b) for entry in side.declaration.entries}
        policies = list(
            {(each.label, each.body.kind): each for side in (a, b) for each in side.library.in_force(groups)}.values()
        )
        nothing = Observation([], Coverage())
        rulebook = a.run.rulebook_of(policies)
        for rule in rulebook.normalization_rules:
            # These settings describe what a server does to an object, and both sides are only declarations.
            rule.body = rule.body.model_copy(update={"allocated": {}, "write_only": []})
        self._setting = Setting(domain, rulebook, nothing, datetime.now(UTC))
        self._classifier = Classifier(policies, [a.environment, b.environment], sealer)
        self.rows: list[Row] = []
        self.unknown: list[Row] = []

    def add(self, one: Pair | None, other: Pair | None) -> None:
        present = [pair for pair in (one, other) if pair]
        pair, setting = present[0], self._setting
        if gap := next((each.gap for each in present if each.gap and each.gap.code == "not-comparable"), None):
            self.unknown.append(pair.id._asdict() | {"message": gap.message})
            return
        left, right = one.desired if one else None, other.desired if other else None
        rules = setting.rulebook.normalizing.matching(pair.id, pair.labels)
        shape = Shape.root(pair.schema, rules, setting.domain.spellings())
        subject, statements = Subject(setting, pair, right, shape), self._classifier.about(present)
        if left and right:
            differences = Differ(subject.evaluate_setting).compare(left.value, _as_if(right, left.id), shape)
        else:
            values = (entry.value if entry else ABSENT for entry in (left, right))
            differences = [Difference("removed" if left else "added", (), next(values), next(values), shape)]
        for difference in (part for whole in differences for part in _split(whole, subject, statements)):
            path = difference.path
            row = pair.id._asdict() | {"path": format_path(path)}
            if difference.code not in ("added", "removed", "changed"):
                self.unknown.append(row | {"message": _why_unknown(difference)})
                continue
            name, statement = self._classifier.classify(difference, statements)
            shown = shown_sides(difference) if path else ("(the object)", "(the object)")
            row |= {
                "class": name,
                "a": None if difference.desired is ABSENT else {"value": shown[0]} | self._a.cite(left, path),
                "b": None
                if difference.observed is ABSENT
                else {"value": shown[1]} | self._b.cite(right, _mirrored(path)),
            }
            self.rows.append(row | ({"rule": statement.label, "reason": statement.body.reason} if statement else {}))


def _split(whole: Difference, subject: Subject, statements: Sequence[Statement]) -> Iterator[Difference]:
    """Split a map or list that one side lacks into its parts, if a rule matches paths inside it."""
    inside = whole.path and any(Reach.BELOW in each.reaches(whole.path) for each in statements)
    parts = list(parts_of(whole, subject)) if inside else []
    yield from [each for part in parts for each in _split(part, subject, statements)] or [whole]


def _as_if(entry: Entry, id: ResourceId) -> dict[str, Any]:
    """The object with its counterpart's name and namespace, so that those do not count as differences."""
    metadata = entry.value.get("metadata")
    if entry.id == id or not isinstance(metadata, dict):
        return entry.value
    moved = {key: getattr(id, key) for key in ("namespace", "name") if metadata.get(key) == getattr(entry.id, key)}
    return entry.value | {"metadata": metadata | moved}


def _mirrored(path: Path) -> Path:
    return tuple(step if isinstance(step, str) else Item(step.observed_index, step.desired_index) for step in path)


def _why_unknown(difference: Difference) -> str:
    reasons = (side.reason for side in (difference.desired, difference.observed) if isinstance(side, Unknowable))
    return difference.error or next(reasons, "is a secret on one side only; mark the field `secret`")
