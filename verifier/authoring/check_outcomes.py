"""What became of a named check, including where it should have run and did not."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple

from verifier.authoring.inquiry import Inquiry
from verifier.cel import CelError
from verifier.engine.subject import Subject
from verifier.model.errors import usage_error
from verifier.model.near_misses import did_you_mean
from verifier.model.report import full_name
from verifier.model.sides import ResourceId
from verifier.policy.formats import Predicate
from verifier.policy.policy import Policy


class CheckOutcome(NamedTuple):
    where: str
    check: str
    outcome: str
    """That of a `CheckResult`, or `not run`."""
    expression: str
    values: dict[str, Any]


def outcomes_of(inquiry: Inquiry, name: str, resources: Collection[ResourceId] | None) -> list[CheckOutcome]:
    """On these resources, or with None wherever its policy applies. Raises InputError for an unknown name."""
    policy, label = _named(inquiry, name)
    found = []
    for id, results in inquiry.outcomes.items():
        if resources is None or id in resources:
            where = full_name(id) if id else "the environment"
            own = [
                CheckOutcome(where, label, it.outcome, it.expression, it.values) for it in results if it.check == label
            ]
            if not own and id and (resources is not None or _is_due(inquiry, policy, id)):
                own = [CheckOutcome(where, label, "not run", "", {})]
            found += own
    if resources is None and getattr(policy.body, "undeclared", False) and not inquiry.knows_the_undeclared:
        found.append(CheckOutcome("undeclared objects", label, "unchecked", "", {}))
    return found or [CheckOutcome("some resource", label, "not run", "", {})]


def _named(inquiry: Inquiry, name: str) -> tuple[Policy, str]:
    """The name is that of a check, alone or after `policy#` or `policy@version#`."""
    subjects = next(iter(inquiry.subjects.values()), [])
    policies = subjects[0].setting.rulebook.policies if subjects else ()
    checks = [
        (policy, each.name) for policy in policies if isinstance(policy.body, Predicate) for each in policy.members
    ]
    owner, _, own = name.rpartition("#")
    found = [policy for policy, check in checks if check == own and owner in ("", policy.name, policy.label)]
    if len(found) > 1:
        choices = " or ".join(f"{policy.name}#{own}" for policy in found[:5])
        raise usage_error(f"the check `{name}` could be {choices}", "Name its policy too.")
    if not found:
        hint = did_you_mean(name, [f"{policy.name}#{check}" if owner else check for policy, check in checks])
        raise usage_error(f"no check `{name}` is in force{hint}", "`verifier policy list` shows the policies.")
    return found[0], f"{found[0].label}#{own}"


def _is_due(inquiry: Inquiry, policy: Policy, id: ResourceId) -> bool:
    """A declared resource that the policy is about counts even if it could not be read, or is missing unexcused."""
    return any((inquiry.lists(id) or each.observed) and _applies(policy, each) for each in inquiry.subjects[id])


def _applies(policy: Policy, subject: Subject) -> bool:
    pair = subject.pair
    judges = subject.setting.rulebook.judging.matching(pair.id, pair.labels)
    body = next((each.body for each in judges if each.policy.label == policy.label), None)
    if body is None or not (pair.desired or body.undeclared):
        return False
    if not body.when or pair.gap or not subject.observed:
        return True
    try:
        return subject.holds(policy, body.when, subject.bindings(policy))
    except CelError:
        return True
