"""Evaluate Gate policies on a report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any

from verifier.cel import CelError, Compiler
from verifier.engine.bindings import Bindings, Lazy
from verifier.formats.report import finding_to_json, report_to_json
from verifier.gates.decision import Reason, Tolerated
from verifier.model.finding import Finding
from verifier.model.report import Report, ResourceReport, full_name
from verifier.policy.formats import Gate, GateRule
from verifier.policy.policy import Policy
from verifier.policy.rulebook import Rulebook


class GateRules:
    """`fired` and `held_back` gather the labels of the rules that did and did not take effect, for coverage."""

    def __init__(self, policies: Sequence[Policy], compiler: Compiler, report: Report, at: datetime) -> None:
        self._rulebook, self._report, self._at = Rulebook((), compiler), report, at
        self.policies = policies
        self._rules = [
            (f"{policy.label}#{rule.name}", policy, rule)
            for policy in policies
            if isinstance(policy.body, Gate)
            for rule in policy.body.rules
            if rule.name not in policy.switched_off
        ]
        self.fired: set[str] = set()
        self.held_back: set[str] = set()

    def unmet(self) -> Iterator[Reason]:
        for label, policy, rule in self._rules:
            if rule.require is None:
                continue
            try:
                bindings = self._bindings(policy, finding=None, resource=None)
                met = not _applies(rule, bindings) or bindings.holds(rule.require)
            except CelError as error:
                yield _failure(label, error)
                continue
            (self.held_back if met else self.fired).add(label)
            if not met:
                next_step = rule.next or "Meet the requirement, or change the Gate policy."
                yield Reason("requirement-unmet", rule.reason, next_step, rule.otherwise, rule=label)

    def tolerate(self, resource: ResourceReport, finding: Finding) -> tuple[Tolerated | None, list[Reason]]:
        """Every rule is tried, even after a match, so that a faulty rule refuses whatever its position."""
        name, tolerated, reasons, expired = full_name(resource.id), None, [], []
        for label, policy, rule in self._rules:
            if rule.tolerate is None:
                continue
            try:
                bindings = self._bindings(policy, finding=finding_to_json(finding), resource=resource.id._asdict())
                fits = _applies(rule, bindings) and bindings.holds(rule.tolerate)
            except CelError as error:
                reasons.append(_failure(label, error, name, finding.path))
                continue
            if fits and not (rule.expires and self._at.date() > rule.expires):
                self.fired.add(label)
                expires = str(rule.expires) if rule.expires else None
                tolerated = tolerated or Tolerated(
                    finding.code, name, finding.path, label, rule.reason, rule.owner, expires
                )
                continue
            self.held_back.add(label)
            if fits:
                message = f"{label} would tolerate this, but expired on {rule.expires}"
                next_step = "Remove the drift, or renew the rule."
                expired.append(Reason("expired-toleration", message, next_step, "deny", name, finding.path, label))
        return tolerated, reasons if tolerated else reasons + expired

    def _bindings(self, policy: Policy, **names: Any) -> Bindings:
        return Bindings(self._rulebook, policy, Lazy({"now": self._at}, {"report": lambda: self._seen}), names)

    @cached_property
    def _seen(self) -> dict[str, Any]:
        report = self._report
        ran = {label for resource in report.resources for label in resource.predicates}
        ran |= {each.check.partition("#")[0] for each in report.checks}
        return (
            {"advisories": [], "checks": []}
            | report_to_json(report)
            | {
                "predicates": sorted(ran | {label.partition("@")[0] for label in ran}),
                "excusedCount": len(report.excused) + sum(len(resource.excused) for resource in report.resources),
            }
        )


def _applies(rule: GateRule, bindings: Bindings) -> bool:
    return rule.when is None or bindings.holds(rule.when)


def _failure(label: str, error: CelError, resource: str | None = None, path: str | None = None) -> Reason:
    message = f"{label} could not be evaluated: {error}"
    return Reason("expression-failed", message, "Correct the Gate policy.", "refuse", resource, path, label)
