"""Every difference between a declaration and the target, those that a rule excuses included."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from verifier.engine.embedded import outside_text
from verifier.engine.evaluation import Case
from verifier.engine.rulings import Ignorer, Ruling
from verifier.engine.subject import Subject
from verifier.model.finding import Finding
from verifier.model.report import Report, full_name
from verifier.model.schema import ABSENT, Schema
from verifier.model.sides import Pair
from verifier.policy.path import Item, Path
from verifier.run.entry import judged


@dataclass(frozen=True, slots=True)
class Sighting:
    """One difference, with what a report leaves out."""

    finding: Finding
    """For an excused difference, this is the finding that it would have been without the rule."""
    pair: Pair
    path: Path
    excused_by: Ignorer | None
    is_inside_text: bool = False
    """The difference is in the data of the text at `path`."""

    @property
    def resource(self) -> str:
        return full_name(self.pair.id)

    @property
    def is_platforms(self) -> bool:
        """Whether a shipped rule shows that the platform made it, as an autoscaler does."""
        return self.excused_by is not None and self.excused_by.policy.shipped

    @property
    def written_by(self) -> str | None:
        """The field's managers and their times. This shows a new write even if the value is hidden or the same."""
        writes = (f"{each['name']} at {each['time']}" for each in self.finding.cited("manager"))
        return ", ".join(sorted(writes)) or None

    def is_in_replaced_value(self) -> bool:
        """A declared text, or a list whose items have no identity, is written whole, so what was added to it goes."""
        if self.is_inside_text:
            return True
        schema = self.pair.schema
        for depth, step in enumerate(self.path):
            if isinstance(step, str):
                schema = schema.fields.get(step) or schema.values or Schema()
            elif schema.keys or schema.unordered:
                schema = schema.items or Schema()
            else:
                return declared_at(self.pair.desired and self.pair.desired.value, self.path[:depth]) is not ABSENT
        return False


def sightings_in(case: Case) -> tuple[Report, list[Sighting]]:
    seen: list[Sighting] = []

    def watch(finding: Finding, ruling: Ruling, subject: Subject) -> None:
        path = ruling.difference.path
        field = outside_text(path, subject.observed and subject.observed.value)
        seen.append(Sighting(finding, subject.pair, field, ruling.excused_by, len(field) < len(path)))

    return judged(replace(case, watch=watch, watch_excused=watch)), seen


def declared_at(value: Any, path: Path) -> Any:
    """The value at the path, or ABSENT. A list without keys is returned whole, since its items may have moved."""
    for step in path:
        if isinstance(step, str):
            value = value.get(step, ABSENT) if isinstance(value, dict) else ABSENT
        elif not isinstance(value, list):
            return ABSENT
        elif step.keys or step.by_value:
            value = next((item for item in value if _is_item(item, step)), ABSENT)
        else:
            break
    return value


def _is_item(item: Any, step: Item) -> bool:
    if not step.keys:
        return item in step.sides
    # A key that an item leaves out has its default.
    stated = [key for key in step.keys if isinstance(item, dict) and key in item]
    return bool(stated) and all(item[key] == step.sides[0].get(key) for key in stated)
