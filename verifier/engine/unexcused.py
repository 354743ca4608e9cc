"""A difference that stayed a finding, and how near each ignore rule came to excusing it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from verifier.cel import CelError
from verifier.engine.differ import Difference
from verifier.engine.rulings import Ignorer, Ruling, bindings_for, parts_of, takes_code
from verifier.engine.subject import Subject
from verifier.model.finding import CheckResult, Finding
from verifier.policy.pattern import Reach


@dataclass(frozen=True, slots=True)
class Unexcused:
    finding: Finding
    ruling: Ruling
    subject: Subject

    def false_conditions(self) -> Iterator[CheckResult]:
        """The false `when` of each rule that would otherwise have excused this difference."""
        for rule in self._matching():
            for difference in self._covered(rule, self.ruling.difference) if rule.body.when else ():
                bindings, source = bindings_for(rule, difference, self.subject), rule.body.when or ""
                try:
                    if not bindings.holds(source):
                        yield CheckResult(rule.label, "false", source.strip(), bindings.cite(source))
                except CelError:
                    continue  # The finding cites it.

    def near_misses(self) -> Iterator[str]:
        """The labels of the rules that failed to excuse it on exactly one condition.

        A rule that has a `when` counts only if that is the condition which failed.
        """
        yield from (each.check for each in self.false_conditions())
        matching, difference = self._matching(), self.ruling.difference
        for rule in self.subject.setting.rulebook.ignore_rules:
            met = [rule in matching, takes_code(rule, difference), Reach.COVERS in rule.reaches(difference.path)]
            if not rule.body.when and (met.count(False) == 1 or rule in self.ruling.expired + self.ruling.outgrown):
                yield rule.label

    def _matching(self) -> tuple[Ignorer, ...]:
        return self.subject.setting.rulebook.ignoring.matching(self.subject.pair.id, self.subject.pair.labels)

    def _covered(self, rule: Ignorer, difference: Difference) -> Iterator[Difference]:
        reaches = rule.reaches(difference.path) if takes_code(rule, difference) else set()
        if Reach.COVERS in reaches:
            yield difference
        elif Reach.BELOW in reaches:
            for part in parts_of(difference, self.subject):
                yield from self._covered(rule, part)
