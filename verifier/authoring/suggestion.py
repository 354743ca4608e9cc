"""Suggest the narrowest ignore rules that excuse some findings, with tests for them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from verifier.authoring.expectations import is_difference
from verifier.authoring.ignore_rules import policy_of, rules_for, slug, subject_of
from verifier.authoring.policy_tests import PolicyTest, Scenario
from verifier.authoring.reproduction import scenario_for
from verifier.authoring.runner import run_test
from verifier.engine.unexcused import Unexcused
from verifier.formats.inputs import documents_of
from verifier.model.errors import usage_error
from verifier.policy.formats import API_VERSION
from verifier.reading.value_text import as_yaml
from verifier.run.request import Request
from verifier.system import plugins
from verifier.system.files import create_files
from verifier.system.shipped_policies import TEST_SUFFIX

_UNFILLED = "  # Say why this difference is acceptable. The rule is refused until you do."


@dataclass(frozen=True, slots=True)
class Suggestion:
    policy: dict[str, Any]
    tests: dict[str, Any] | None = None
    untested: Sequence[str] = ()


def default_name(picked: Sequence[Unexcused]) -> str:
    id = picked[0].subject.pair.id
    alone = all(each.subject.pair.id == id for each in picked)
    return slug(id.kind, id.name, subject_of(picked[0]) if len(picked) == 1 else "") if alone else "exceptions"


def suggest(
    picked: Sequence[Unexcused], name: str, reason: str, expires: date | None, request: Request, *, pinned: bool
) -> Suggestion:
    """Write the rules and their tests, and run those. A finding that needs more than its two objects gets no test."""
    trial = policy_of(name, rules_for(picked, "on trial", None, pinned=pinned))
    taken = {each.subject.pair.id.name for each in picked}
    by_rule = {
        rule["name"]: _tests(each, rule, trial, taken, request)
        for each, rule in zip(picked, trial["rules"], strict=True)
    }
    tests = [test for each in by_rule.values() for test in each]
    # A test must still pass when the rule has expired.
    tests = [test | {"at": f"{expires}T00:00:00Z"} if expires else test for test in tests]
    # Environments often share their policies, and what is accepted in one of them says nothing about another.
    environment = request.question.environment if pinned else None
    tests = [test | {"environment": environment} if environment else test for test in tests]
    named = {} if request.domain == plugins.DEFAULT_DOMAIN else {"domain": request.domain}
    return Suggestion(
        policy_of(name, rules_for(picked, reason, expires, pinned=pinned), environment),
        {"apiVersion": API_VERSION, "kind": "PolicyTest", **named, "tests": tests} if tests else None,
        [rule for rule, each in by_rule.items() if not each],
    )


def write(suggestion: Suggestion, file: Path) -> list[Path]:
    """Write the policy and its tests. Either both files are written or neither, and no file is overwritten."""
    endings = (".yaml",) if suggestion.tests else (".yaml", ".yml")  # Tests are found only beside a .yaml file.
    if file.suffix not in endings or file.name.endswith(TEST_SUFFIX):
        raise usage_error(f"--output must end in .yaml, and not in {TEST_SUFFIX}", "Name the policy's file.")
    texts = {file: re.sub(r"""(?m)^(  reason: (''|""))$""", rf"\1{_UNFILLED}", as_yaml(suggestion.policy))}
    if suggestion.tests:
        texts[file.with_suffix(TEST_SUFFIX)] = as_yaml(suggestion.tests)
    create_files(texts)
    return list(texts)


def _tests(
    unexcused: Unexcused, rule: dict[str, Any], policy: dict[str, Any], taken: set[str], request: Request
) -> list[dict[str, Any]]:
    id, name = unexcused.subject.pair.id, rule["name"]
    domain, other, pin = plugins.new_domain(request.domain), "another", rule.get("values", {})
    while other in taken:
        other += "-one"

    def outcome_of(test: dict[str, Any]) -> Any:
        [document] = documents_of([test], "suggestion")
        trial = PolicyTest(Scenario.model_validate(test), document, None, ())
        return run_test(trial, [policy], domain=request.domain, cel=request.cel)

    own = scenario_for(unexcused, id.name, domain, pin)
    if "digest" in pin:
        # No test can hold the values behind a digest, so its stand-ins show that other values are not excused.
        tests, counter = [], {"name": f"{name} is not excused at other values", **own}
    else:
        tests = [{"name": f"{name} is excused", **own, "expect": {"excused": [name], "differences": []}}]
        counter = {"name": f"{name} is not excused on another {id.kind}", **scenario_for(unexcused, other, domain, pin)}
    # Without the resource's schema, a test may name a list item by its position.
    resource = outcome_of(counter | {"expect": {"differences": []}}).resource
    left = list(filter(is_difference, resource.findings)) if resource is not None else []
    if not left or not all(outcome_of(each).passed for each in tests):
        return []
    differences = [{"code": each.code} | ({"path": each.path} if each.path else {}) for each in left]
    return [*tests, counter | {"expect": {"differences": differences}}]
