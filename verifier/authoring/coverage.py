"""Which rules and checks a passing test shows to fire, and to hold back. See docs/policies.md."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from verifier.authoring.expectations import names_of
from verifier.authoring.runner import ScenarioOutcome
from verifier.engine.shape import Normalizer, Shape
from verifier.engine.unexcused import Unexcused
from verifier.model.verdict import Verdict, worst
from verifier.policy.formats import Check, NormalizationRule, Predicate
from verifier.policy.policy import Policy
from verifier.policy.waivers import waived_checks


def fired(outcome: ScenarioOutcome, policies: Sequence[Policy]) -> Iterator[str]:
    if (resource := outcome.resource) is None:
        return
    yield from (excuse.rule for excuse in resource.excused + (resource.equivalences or []))
    expect = outcome.test.scenario.expect
    for label, check, result in _checks(outcome, policies):
        if result == "failed" and _is_advisory(label, check, outcome):
            stated = expect.advisories is not None
        elif result == "failed":
            stated = expect.findings is not None or expect.verdict == check.otherwise
        else:
            stated = result == "unchecked" and expect.unchecked is not None
        if stated:
            yield label


def held_back(outcome: ScenarioOutcome, policies: Sequence[Policy]) -> Iterator[str]:
    expect = outcome.test.scenario.expect
    verdict = Verdict(expect.verdict) if expect.verdict else None
    for label, check, result in _checks(outcome, policies):
        if check.otherwise == "unchecked":
            would_show = expect.unchecked is not None
        elif _is_advisory(label, check, outcome):
            would_show = expect.advisories is not None
        else:
            worsens = verdict is not None and worst([verdict, Verdict(check.otherwise)]) != verdict
            would_show = expect.findings is not None or worsens
        if would_show and result == ("skipped" if check.expect.strip() == "false" else "passed"):
            yield label
    yield from _waivers_held_back(outcome, policies)
    for each in outcome.unexcused:
        asserted = expect.findings is not None or expect.differences is not None or verdict is each.finding.verdict
        if asserted and each.finding.code != "expression-failed":
            yield from each.near_misses()
            yield from _normalizers_held_back(each)


def effect(outcome: ScenarioOutcome) -> object:
    """A summary of the object's findings. It differs between two runs if disabling a rule had any effect."""
    findings = outcome.resource.findings if outcome.resource is not None else []
    return [(each.code, each.path, each.desired, each.observed, each.cost) for each in findings]


def _checks(outcome: ScenarioOutcome, policies: Sequence[Policy]) -> Iterator[tuple[str, Check, str]]:
    checks = {
        f"{policy.label}#{check.name}": check
        for policy in policies
        if isinstance(policy.body, Predicate)
        for check in policy.body.checks
    }
    for result in (outcome.resource.checks if outcome.resource is not None else None) or ():
        if result.check in checks:
            yield result.check, checks[result.check], result.outcome


def _is_advisory(label: str, check: Check, outcome: ScenarioOutcome) -> bool:
    chosen = outcome.report.policies.get("selection", {}).get("advisory", ())
    return check.advisory or any(name in chosen for name in (label.partition("@")[0], *names_of(label)))


def _waivers_held_back(outcome: ScenarioOutcome, policies: Sequence[Policy]) -> Iterator[str]:
    """The waivers of a check that failed all the same, in a test that would notice if it did not."""
    expect, resource = outcome.test.scenario.expect, outcome.resource
    if resource is None or not (expect.findings or expect.advisories or expect.verdict in ("drift", "pending")):
        return
    failed = {name for each in resource.checks or () if each.outcome == "failed" for name in names_of(each.check)}
    for policy in policies:
        yield from (f"{policy.label}#{rule.name}" for rule, check in waived_checks(policy) if check.text in failed)


def _normalizers_held_back(unexcused: Unexcused) -> Iterator[str]:
    subject, path = unexcused.subject, unexcused.ruling.difference.path
    if not (path and subject.observed):
        return
    shape, naming = subject.shape, set()
    for step in path:
        for rule in shape.selecting if isinstance(step, str) else ():
            if {step, "*"} & _tolerated(rule.body):
                yield rule.label
            elif {step, "*"} & _marked(rule.body):
                naming.add(rule)
        shape = shape.child(step) if isinstance(step, str) else shape.items
    for rule in set(_selecting_within(subject.observed.value, subject.shape)) - naming:
        if not _tolerated(rule.body):
            yield rule.label


def _tolerated(rule: NormalizationRule) -> set[str]:
    """The fields in which the rule treats some differences as equal, while it must still report the others."""
    lists = (*rule.keyed, *rule.unordered, *rule.ordered_when)
    return {*rule.defaults, *rule.computed, *rule.allocated, *rule.spellings, *rule.empty_is_absent, *lists}


def _marked(rule: NormalizationRule) -> set[str]:
    return {*rule.ordered, *rule.not_compared, *rule.secret, *rule.readable, *rule.write_only, *rule.cost}


def _selecting_within(value: Any, shape: Shape) -> Iterator[Normalizer]:
    if isinstance(value, dict):
        yield from shape.selecting
        for key, inner in value.items():
            yield from _selecting_within(inner, shape.child(key))
    elif isinstance(value, list):
        for item in value:
            yield from _selecting_within(item, shape.items)
