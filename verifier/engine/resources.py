"""Assess one pair: find its differences, try to excuse each of them, and run the predicates."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from verifier.engine.differ import Differ, Difference, Equivalence
from verifier.engine.embedded import Texts
from verifier.engine.findings import describe_equivalence, excuse_for, finding_for
from verifier.engine.opt_in import OptIns
from verifier.engine.predicates import judge, judge_one_side
from verifier.engine.rulings import Ruling
from verifier.engine.shape import Shape
from verifier.engine.subject import Setting, Subject
from verifier.engine.text_rulings import rule_on_field
from verifier.model.finding import UNREADY_CODES, Finding
from verifier.model.report import ResourceReport
from verifier.model.schema import ABSENT
from verifier.model.sides import Entry, Pair
from verifier.policy.path import Path

Watch = Callable[[Finding, Ruling, Subject], None]
"""Is called with a difference's finding, the ruling on it and the object that it is in."""


def _merged(findings: list[Finding]) -> list[Finding]:
    """Combine equal findings from several observed copies of an object into one that cites each copy."""
    kept: dict[str, Finding] = {}
    for finding in findings:
        first = kept.setdefault(repr((replace(finding, evidence=[]), finding.cited("check"))), finding)
        if first is not finding:
            first.evidence += finding.cited("observation")
    return list(kept.values())


def _edited_to_default(
    equivalences: list[Equivalence], was_edited: Callable[[Path], bool], root: Shape
) -> Iterator[Difference]:
    for each in equivalences:
        if each.desired is ABSENT and was_edited(each.path):
            shape = root
            for step in each.path:
                shape = shape.child(step) if isinstance(step, str) else shape.items
            if not shape.not_compared:
                yield Difference("added", each.path, ABSENT, each.observed, shape)


class Assessor:
    def __init__(
        self,
        setting: Setting,
        opt_ins: OptIns,
        watch: Watch | None = None,
        watch_excused: Watch | None = None,
        watch_subject: Callable[[Subject], None] | None = None,
    ) -> None:
        self._opt_ins = opt_ins
        self._watch, self._watch_excused, self._watch_subject = watch, watch_excused, watch_subject
        self._setting = setting
        self._spellings = setting.domain.spellings()
        self._texts = Texts(setting.observation.details)
        self._shapes: dict[tuple[object, int], Shape] = {}
        self.equivalences: Counter[str] = Counter()

    @cached_property
    def _causes(self) -> Callable[[Entry], list[dict[str, Any]]]:
        return self._setting.domain.causes(self._setting.observation)

    def assess(self, pair: Pair, *, explain: bool = False) -> ResourceReport:
        result = ResourceReport(*pair.id, findings=[replace(finding) for finding in pair.findings])
        if explain:
            result.checks, result.equivalences = [], []
        shape = self._shape(pair)
        for copy in pair.observed or (None,):
            subject = Subject(self._setting, pair, copy, shape)
            if self._watch_subject:
                self._watch_subject(subject)
            result.evidence += [cited for cited in subject.cite() if cited not in result.evidence[:1]]
            if pair.gap or not (pair.desired and copy):
                code = pair.gap.code if pair.gap else "missing-live" if pair.desired else "orphan-live"
                self._account_for([Difference(code, (), ABSENT, ABSENT, shape)], subject, result)
                judge_one_side(subject, result)
                continue
            differ = Differ(subject.evaluate_setting, self._texts)
            differences = differ.compare(pair.desired.value, copy.value, shape)
            if pair.was_edited:
                differences += _edited_to_default(differ.equivalences, pair.was_edited, shape)
            self._account_for(differences, subject, result)
            self.equivalences.update([equivalence.label for equivalence in differ.equivalences])
            if result.equivalences is not None:
                result.equivalences += map(describe_equivalence, differ.equivalences)
            judged = len(result.findings)
            judge(subject, result)
            if unready := [each for each in result.findings[judged:] if each.code in UNREADY_CODES]:
                max(unready, key=lambda each: each.verdict.severity).evidence += self._causes(copy)
        if len(pair.observed) > 1:
            result.findings = _merged(result.findings)
        return result

    def cited_again(self, result: ResourceReport, pair: Pair) -> ResourceReport:
        """An earlier result for a pair with one observed copy, which now cites this observation."""
        return replace(result, evidence=Subject(self._setting, pair, pair.observed[0], self._shape(pair)).cite())

    def _account_for(self, differences: list[Difference], subject: Subject, result: ResourceReport) -> None:
        if not differences:
            return
        rules = self._setting.rulebook.ignoring.matching(subject.pair.id, subject.pair.labels)
        for difference in differences:
            if difference.code == "added" and not difference.shape.known and not subject.managers(difference.path):
                difference.code = "unknown-field"
            for ruling in rule_on_field(difference, subject, rules):
                if ruling.excused_by:
                    place = ruling.excused_by.policy.place_of(ruling.excused_by.body.name)
                    result.excused.append(replace(excuse_for(ruling.difference, ruling.excused_by), **place))
                    if self._watch_excused:
                        self._watch_excused(finding_for(replace(ruling, failed=[]), subject), ruling, subject)
                else:
                    result.findings.append(finding_for(ruling, subject))
                    self._setting.domain.annotate(result.findings[-1], subject.pair, ruling.difference.path)
                    self._opt_ins.advise(result.findings[-1], ruling.difference, subject)
                    if self._watch:
                        self._watch(result.findings[-1], ruling, subject)

    def _shape(self, pair: Pair) -> Shape:
        rules = self._setting.rulebook.normalizing.matching(pair.id, pair.labels)
        key = (pair.schema, id(rules))
        if key not in self._shapes:
            self._setting.applied.update(rule.policy for rule in rules)
            self._shapes[key] = Shape.root(pair.schema, rules, self._spellings)
        return self._shapes[key]
