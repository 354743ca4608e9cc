"""Try the ignore rules on a difference."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import field, replace
from typing import Any

from verifier.cel import CelError
from verifier.engine.bindings import Bindings, Lazy
from verifier.engine.differ import Differ, Difference
from verifier.engine.pins import has_values, items_digest
from verifier.engine.shown_sides import shown_sides
from verifier.engine.subject import Subject
from verifier.model.digest import digest
from verifier.model.opaque import Opaque
from verifier.model.records import record
from verifier.model.schema import ABSENT
from verifier.policy.formats import IgnoreRule
from verifier.policy.path import Item, format_path, last_field
from verifier.policy.pattern import Reach
from verifier.policy.rulebook import Rule
from verifier.secrets.excerpt import excerpt
from verifier.secrets.masks import hides_something

Ignorer = Rule[IgnoreRule]


@record(slots=True)
class Ruling:
    difference: Difference
    excused_by: Ignorer | None = None
    expired: list[Ignorer] = field(default_factory=list)
    """Rules that would excuse it but for their date."""
    outgrown: list[Ignorer] = field(default_factory=list)
    """Rules that accept other values in its place."""
    failed: list[tuple[Ignorer, str, dict[str, Any]]] = field(default_factory=list)
    """Rules that might excuse it, each with its error and the values that it read."""


def rule_on(difference: Difference, subject: Subject, rules: Sequence[Ignorer]) -> list[Ruling]:
    """Give one ruling on the difference, or one on each of its parts if a rule matches paths inside it."""
    ruling, reach_inside = Ruling(difference), []
    for rule in rules:
        if not (rule.may_reach(difference.path) and takes_code(rule, difference)):
            continue
        reaches = rule.reaches(difference.path)
        if Reach.COVERS in reaches:
            _try(rule, ruling, subject)
            if ruling.excused_by:
                return [ruling]
        elif Reach.BELOW in reaches:
            reach_inside.append(rule)
    if reach_inside and not ruling.failed:
        parts = [each for part in parts_of(difference, subject) for each in rule_on(part, subject, reach_inside)]
        if any(part.excused_by or part.expired or part.outgrown or part.failed for part in parts):
            return [replace(part, expired=ruling.expired + part.expired) for part in parts]
    return [ruling]


def takes_code(rule: Ignorer, difference: Difference) -> bool:
    codes = rule.body.excuses
    # A rule that excuses added fields also excuses those that are newer than our schema.
    return difference.code in codes or (difference.code == "unknown-field" and "added" in codes)


def _try(rule: Ignorer, ruling: Ruling, subject: Subject) -> None:
    body = rule.body
    if rule.policy.is_deviation and not _is_the_recorded_one(ruling.difference, rule):
        return
    if body.values and not has_values(body.values, ruling.difference, subject):
        ruling.outgrown.append(rule)
        return
    expired = body.expires is not None and subject.setting.at.date() > body.expires
    if body.when:
        names = _names_for(rule, ruling.difference, subject)
        bindings = subject.bindings(rule.policy, names)
        try:
            if not subject.holds(rule.policy, body.when, bindings, names):
                return
        except CelError as error:
            if not expired:
                subject.setting.used_rules.add(rule.label)
                ruling.failed.append((rule, str(error), bindings.cite(body.when)))
            return
    subject.setting.used_rules.add(rule.label)
    if expired:
        ruling.expired.append(rule)
    else:
        ruling.excused_by = rule


def _is_the_recorded_one(difference: Difference, rule: Ignorer) -> bool:
    path = format_path(difference.path) if difference.path else None
    if "items" in rule.policy.params and rule.policy.params["items"] != items_digest(difference):
        return False

    def is_recorded(desired: Any, observed: Any) -> bool:
        found = {"path": path, "desired": desired, "observed": observed}
        # Digests are compared because in Python True equals 1. The ledger keeps only an excerpt of a large value.
        same = all(digest(excerpt(found[key])) == digest(excerpt(rule.policy.params.get(key))) for key in found)
        return same and not hides_something(observed)

    # Release 0.1 recorded the whole of a text, not only the lines that differ, so both forms are tried.
    return any(is_recorded(*shown_sides(difference, whole=whole)) for whole in (False, True))


def bindings_for(rule: Ignorer, difference: Difference, subject: Subject) -> Bindings:
    return subject.bindings(rule.policy, _names_for(rule, difference, subject))


def _names_for(rule: Ignorer, difference: Difference, subject: Subject) -> dict[str, Lazy]:
    path = difference.path
    known = {
        "code": "added" if difference.code == "unknown-field" and "added" in rule.body.excuses else difference.code,
        "key": last_field(path),
        "reordered": difference.reordered,
        "desired": None if difference.desired is ABSENT else difference.desired,
        "observed": None if difference.observed is ABSENT else difference.observed,
        "sealed": isinstance(difference.desired, Opaque) or isinstance(difference.observed, Opaque),
    }
    later = {
        "path": lambda: format_path(path),
        "items": lambda: [step.sides[-1] for step in path if isinstance(step, Item)],
        "positions": lambda: [
            {"desired": step.desired_index, "observed": step.observed_index} for step in path if isinstance(step, Item)
        ],
        "managers": lambda: [manager.name for manager in subject.managers(path) or ()],
        "ownershipKnown": lambda: subject.managers(path) is not None,
    }
    return {"difference": Lazy(known, later)}


def parts_of(whole: Difference, subject: Subject) -> Iterator[Difference]:
    """Split an added or removed map or list into one difference for each thing in it.

    A list item is not split, because excusing each of its fields would not excuse the item's presence.
    """
    value = whole.observed if whole.code == "added" else whole.desired
    if whole.code in ("added", "removed") and type(value) in (dict, list) and isinstance(whole.path[-1], str):
        sides = (type(value)(), value) if whole.code == "added" else (value, type(value)())
        for part in Differ(subject.evaluate_setting).compare(*sides, whole.shape):
            yield replace(part, path=whole.path + part.path)
