"""Name the opt-in policy that would excuse a difference."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from verifier.engine.differ import Difference
from verifier.engine.rulings import Ignorer, rule_on
from verifier.engine.subject import Setting, Subject
from verifier.model.finding import Finding


class OptIns:
    def __init__(self, make_setting: Callable[[], Setting], known_kinds: Callable[[], set[tuple[str, str]]]) -> None:
        """`make_setting` loads the policies that are off. That takes time, so it is called only for a finding."""
        self._make_setting = make_setting
        self._known_kinds = known_kinds
        self.named: set[str] = set()

    @cached_property
    def _setting(self) -> Setting:
        return self._make_setting()

    @cached_property
    def _served(self) -> set[str]:
        return {name for group, kind in self._known_kinds() for name in (kind, f"{kind}.{group}")}

    def advise(self, finding: Finding, difference: Difference, subject: Subject) -> None:
        rules = self._setting.rulebook.ignoring.matching(subject.pair.id, subject.pair.labels)
        rulings = rule_on(difference, subject.under(self._setting), rules) if rules else []
        able = [[each.excused_by] if each.excused_by else [*self._lacking_evidence(each.failed)] for each in rulings]
        if able and all(able):
            names = sorted({rule.policy.name for each in able for rule in each})
            self.named.update(names)
            would = "would" if all(each.excused_by for each in rulings) else "may"
            flags = " ".join(f"--enable {name}" for name in names)
            finding.next_step += f" The opt-in policy {' with '.join(names)} {would} excuse it: `{flags}`."

    def _lacking_evidence(self, failed: Sequence[tuple[Ignorer, str, object]]) -> Iterator[Ignorer]:
        """The rules that failed only because a live run does not read what a disabled policy would look up."""
        for rule, _, _ in failed:
            kinds = [kind for kind, _ in self._setting.rulebook.lookups(rule)]
            if kinds and self._setting.observation.source == "live" and self._served.issuperset(kinds):
                yield rule
