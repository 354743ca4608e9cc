"""Try the ignore rules on a text, and then on the data inside it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from verifier.engine.differ import Difference
from verifier.engine.rulings import Ignorer, Ruling, rule_on
from verifier.engine.subject import Subject
from verifier.policy.pattern import Reach


def rule_on_field(difference: Difference, subject: Subject, rules: Sequence[Ignorer]) -> list[Ruling]:
    """Only a user's rule whose path leads into a text excuses a part of its data. The others mean real fields."""
    rulings = rule_on(difference, subject, rules)
    if not difference.inside or (whole := rulings[0]).excused_by or whole.failed:
        return rulings
    inner = [rule for rule in rules if not rule.policy.shipped and Reach.BELOW in rule.reaches(difference.path)]
    parts = (each for part in difference.inside for each in rule_on_field(part, subject, inner))
    return [
        replace(each, expired=whole.expired + each.expired, outgrown=whole.outgrown + each.outgrown) for each in parts
    ]
