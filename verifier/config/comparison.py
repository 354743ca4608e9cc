"""`config compare`: two declarations side by side, by normalized field."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from verifier.config import NOT_LIVE
from verifier.config.classifier import CLASSES, Classifier, Statement
from verifier.config.comparands import Comparand, read_comparand
from verifier.config.side_by_side import SideBySide, counterparts, incomparable, share_secrets, why_unknown
from verifier.engine.differ import Difference
from verifier.engine.rulings import parts_of
from verifier.engine.shown_sides import shown_sides
from verifier.engine.subject import Subject
from verifier.model.errors import usage_error
from verifier.model.schema import ABSENT
from verifier.model.sides import Pair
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
    share_secrets(a, b, sealer)
    table = _Table(a, b, sealer)
    matched = list(counterparts(a, b))
    for one, another in matched:
        table.add(one, another)
    table.unknown += [{"message": f"{each.label} declares nothing"} for each in (a, b) if not each.declaration.entries]
    table.unknown += [{"message": f"{side.label}: {name}: {why}"} for side in (a, b) for name, why in side.unrendered()]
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


class _Table:
    def __init__(self, a: Comparand, b: Comparand, sealer: Sealer) -> None:
        self._a, self._b, self._differ = a, b, SideBySide(a, b)
        self._classifier = Classifier(self._differ.policies, [a.environment, b.environment], sealer)
        self.rows: list[Row] = []
        self.unknown: list[Row] = []

    def add(self, one: Pair | None, other: Pair | None) -> None:
        present = [pair for pair in (one, other) if pair]
        pair = present[0]
        if gap := incomparable(present):
            self.unknown.append(pair.id._asdict() | {"message": gap.message})
            return
        left, right = one.desired if one else None, other.desired if other else None
        subject, differences = self._differ.compare(one, other)
        statements = self._classifier.about(present)
        for difference in (part for whole in differences for part in _split(whole, subject, statements)):
            path = difference.path
            row = pair.id._asdict() | {"path": format_path(path)}
            if difference.code not in ("added", "removed", "changed"):
                self.unknown.append(row | {"message": why_unknown(difference)})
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


def _mirrored(path: Path) -> Path:
    return tuple(step if isinstance(step, str) else Item(step.observed_index, step.desired_index) for step in path)
