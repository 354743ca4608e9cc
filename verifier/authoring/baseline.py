"""A baseline: an ignore policy that accepts one run's differences, at their values, and its failed checks."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from datetime import date
from typing import Any

from verifier.authoring.ignore_rules import policy_of, rules_for, slug
from verifier.authoring.waivers import waivable, waivers_for
from verifier.fixes.choice import Candidate, Candidates, candidates_in
from verifier.model.times import parse_time
from verifier.policy.policy import Policy, read_policy
from verifier.reading import parse
from verifier.reading.value_text import as_yaml

# These are the findings that say what is there. The others stand for a lack of evidence, which no baseline supplies.
ACCEPTABLE = ("changed", "removed", "added", "unknown-field", "missing-live", "orphan-live")


def baseline_name(run: Candidates) -> str:
    return slug("baseline", run.case.question.environment or "")


def baseline(
    run: Candidates, chosen: Sequence[Candidate], name: str, reason: str, expires: date
) -> tuple[dict[str, Any], list[Candidate]]:
    """The policy, and the findings that it accepts. A rule is kept only if judging again shows its finding gone."""
    differences = [each for each in chosen if each.unexcused and each.finding.code in ACCEPTABLE]
    rules = rules_for([each.unexcused for each in differences if each.unexcused], reason, expires)
    pinned = [
        (each, rule)
        for each, rule in zip(differences, rules, strict=True)
        if "values" in rule or each.finding.code == "missing-live"
    ]
    failed = waivable(run, chosen)
    pinned += zip(failed, waivers_for(failed, reason, expires), strict=True)
    # Environments often share their policies, and what is accepted in one of them says nothing about another.
    environment = run.case.question.environment
    left = _left_by(policy_of(name, [rule for _, rule in pinned], environment), run)
    proven = [(each, rule) for each, rule in pinned if each.finding.fingerprint not in left]
    return policy_of(name, [rule for _, rule in proven], environment), [each for each, _ in proven]


def _left_by(policy: dict[str, Any], run: Candidates) -> set[str]:
    """The fingerprints that remain when the policy, as its file will be read, is in force."""
    [document] = parse(as_yaml(policy), "<baseline>")
    read = read_policy(document)
    assert isinstance(read, Policy)
    library = copy(run.case.library)
    library.own = [*library.own, read]
    again = candidates_in(run.request, replace(run.case, library=library), parse_time(run.report.evaluated_at))
    return {each.finding.fingerprint for each in again.found}
