"""The faults of waivers, which show only beside the predicates that they name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from verifier.model.errors import InputError
from verifier.model.near_misses import did_you_mean
from verifier.policy.formats import IgnorePolicy, IgnoreRule, Predicate
from verifier.policy.library import Library
from verifier.policy.matcher import applies_in
from verifier.policy.policy import Policy, Written

_NAME_STEP = "Write `policy#check`, without a version; `verifier policy show POLICY` lists the checks."
_ABSENT_STEP = "Correct the name, pass that policy too, or limit this one to its `environments`."


class WaiverFault(NamedTuple):
    message: str
    next_step: str
    is_certain: bool = True
    """False if a policy that was not read could put it right."""


def refuse_faulty_waivers(library: Library, environment: str | None) -> None:
    """Raises InputError with the faults of the user's waivers that apply in this environment."""
    problems = [
        policy.problem(written.steps, fault.message, fault.next_step)
        for policy in library.own
        if isinstance(policy.body, IgnorePolicy) and library.is_on(policy) and applies_in(policy.body, environment)
        for rule, written in waived_checks(policy)
        if (fault := waiver_fault(library, rule, written.text))
    ]
    if problems:
        raise InputError(problems)


def waived_checks(policy: Policy) -> Iterator[tuple[IgnoreRule, Written]]:
    for index, rule in enumerate(policy.body.rules if isinstance(policy.body, IgnorePolicy) else ()):
        for position, text in enumerate(rule.checks_waived or ()):
            yield rule, Written(text, ("rules", index, "checks", position))


def waiver_fault(library: Library, rule: IgnoreRule, written: str) -> WaiverFault | None:
    name, _, check = written.partition("#")
    if not check or "@" in name:
        return WaiverFault(f"`{written}` does not name a check", _NAME_STEP)
    found = library.called(name)
    # The desired state brings the `declared/` policies, so their names are not known yet. A wrong one stays unused.
    if not (found or name.startswith("declared/")):
        known = [each.name for each in library.shipped.everything() + library.own if isinstance(each.body, Predicate)]
        return WaiverFault(f"there is no policy `{name}`{did_you_mean(name, known)}", _ABSENT_STEP, is_certain=False)
    checks = {each.name for policy in found if isinstance(policy.body, Predicate) for each in policy.members}
    if found and check not in checks:
        return WaiverFault(f"{name} has no check `{check}`{did_you_mean(check, checks)}", _NAME_STEP)
    of_environment = any(policy.judges_environment for policy in found)
    if of_environment and rule.match:
        return WaiverFault(f"{written} checks the whole environment, which `match` never fits", "Leave `match` out.")
    if not (of_environment or rule.match):
        return WaiverFault(f"the waiver of {written} names no resources", "Give it a `match`, or `disable` the check.")
    return None
