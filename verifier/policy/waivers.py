"""The faults of waivers, which show only beside the predicates that they name."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.model.errors import Problem
from verifier.policy.formats import IgnorePolicy, IgnoreRule, Predicate
from verifier.policy.library import Library
from verifier.policy.matcher import applies_in
from verifier.policy.validation import did_you_mean

_NAME_STEP = "Write `policy#check`, without a version; `verifier policy show POLICY` lists the checks."
_ABSENT_STEP = "Correct the name, pass that policy too, or limit this one to its `environments`."


def waiver_faults(library: Library, environment: str | None) -> Iterator[Problem]:
    """The faults of the user's waivers that apply in this environment."""
    for policy in library.own:
        if not (
            isinstance(policy.body, IgnorePolicy) and library.is_on(policy) and applies_in(policy.body, environment)
        ):
            continue
        for index, rule in enumerate(policy.body.rules):
            for position, written in enumerate(rule.checks_waived or ()):
                if fault := _fault(library, rule, written):
                    yield policy.problem(("rules", index, "checks", position), *fault)


def _fault(library: Library, rule: IgnoreRule, written: str) -> tuple[str, str] | None:
    name, _, check = written.partition("#")
    found = library.called(name)
    # The desired state brings these policies, so their names are not known yet. A wrong one is reported as unused.
    is_declared = not found and name.startswith("declared/")
    if not check or "@" in name:
        return f"`{written}` does not name a check", _NAME_STEP
    if not (found or is_declared):
        known = [each.name for each in library.shipped.everything() + library.own if isinstance(each.body, Predicate)]
        return f"there is no policy `{name}`{did_you_mean(name, known)}", _ABSENT_STEP
    checks = {each.name for policy in found if isinstance(policy.body, Predicate) for each in policy.members}
    if found and check not in checks:
        return f"{name} has no check `{check}`{did_you_mean(check, checks)}", _NAME_STEP
    of_environment = any(policy.judges_environment for policy in found)
    if of_environment and rule.match:
        return f"{written} checks the whole environment, which `match` never fits", "Leave `match` out."
    if not (of_environment or rule.match):
        return f"the waiver of {written} names no resources", "Give it a `match`, or `disable` the check."
    return None
