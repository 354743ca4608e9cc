"""Suggest the narrowest ignore rules that excuse some findings, with tests for them."""

from __future__ import annotations

import glob
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verifier.authoring.expectations import is_difference
from verifier.authoring.policy_tests import PolicyTest, Scenario
from verifier.authoring.reproduction import scenario_for
from verifier.authoring.runner import run_test
from verifier.engine.unexcused import Unexcused
from verifier.formats.inputs import documents_of
from verifier.model.errors import InputError, Problem, usage_error
from verifier.model.report import full_name
from verifier.policy.formats import API_VERSION
from verifier.policy.path import last_field
from verifier.project.insertion import as_yaml
from verifier.run.request import Request
from verifier.system import plugins
from verifier.system.files import write_atomically
from verifier.system.shipped_policies import TEST_SUFFIX

_UNFILLED = "  # Say why this difference is acceptable. The rule is refused until you do."


@dataclass(frozen=True, slots=True)
class Suggestion:
    policy: dict[str, Any]
    tests: dict[str, Any]


def default_name(picked: Sequence[Unexcused]) -> str:
    id = picked[0].subject.pair.id
    alone = all(each.subject.pair.id == id for each in picked)
    return _slug(id.kind, id.name, _rule_name(picked[0]) if len(picked) == 1 else "") if alone else "exceptions"


def suggest(picked: Sequence[Unexcused], name: str, reason: str, request: Request) -> Suggestion:
    """Write the rules and their tests, and run those. Raises InputError if no test can reproduce a finding."""
    rules: dict[str, dict[str, Any]] = {}
    for each in picked:
        stem = _rule_name(each)
        rule_name = f"{stem}-{each.finding.fingerprint[:8]}" if stem in rules else stem
        rules[rule_name] = _rule(each, rule_name, reason)
    policy = {"apiVersion": API_VERSION, "kind": "IgnorePolicy", "metadata": {"name": name, "version": "1.0.0"}}
    trial = policy | {"rules": [rule | {"reason": "on trial"} for rule in rules.values()]}
    taken = {each.subject.pair.id.name for each in picked}
    tests = [
        test for each, rule in zip(picked, rules, strict=True) for test in _tests(each, rule, trial, taken, request)
    ]
    named = {} if request.domain == plugins.DEFAULT_DOMAIN else {"domain": request.domain}
    return Suggestion(
        policy | {"rules": list(rules.values())},
        {"apiVersion": API_VERSION, "kind": "PolicyTest", **named, "tests": tests},
    )


def write(suggestion: Suggestion, file: Path) -> list[Path]:
    """Write the policy and its tests. Either both files are written or neither, and no file is overwritten."""
    if file.suffix != ".yaml" or file.name.endswith(TEST_SUFFIX):
        raise usage_error(f"--output must end in .yaml, and not in {TEST_SUFFIX}", "Name the policy's file.")
    texts = {
        file: re.sub(r"""(?m)^( +reason: (''|""))$""", rf"\1{_UNFILLED}", as_yaml(suggestion.policy)),
        file.with_suffix(TEST_SUFFIX): as_yaml(suggestion.tests),
    }
    claimed: list[Path] = []
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        for path in texts:
            path.touch(exist_ok=False)
            claimed.append(path)
        for path, text in texts.items():
            write_atomically(path, text)
    except BaseException as error:
        for path in claimed:
            path.unlink()
        if not isinstance(error, OSError):
            raise
        message, next_step = (
            f"it cannot be written: {str(error.strerror).lower()}",
            "Choose another --name or --output.",
        )
        raise InputError(Problem(message, next_step, str(error.filename), code="unwritable-file")) from None
    return claimed


def _slug(*parts: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", " ".join(parts).lower()))[:80]


def _rule_name(unexcused: Unexcused) -> str:
    return _slug(last_field(unexcused.ruling.difference.path), unexcused.finding.code)


def _rule(unexcused: Unexcused, name: str, reason: str) -> dict[str, Any]:
    finding = unexcused.finding
    match = {key: glob.escape(value) for key, value in unexcused.subject.pair.id._asdict().items()}
    paths = {"paths": [finding.path]} if finding.path else {}
    return {"name": name, "match": match, **paths, "codes": [finding.code], "reason": reason}


def _tests(
    unexcused: Unexcused, rule: str, policy: dict[str, Any], taken: set[str], request: Request
) -> list[dict[str, Any]]:
    id, finding = unexcused.subject.pair.id, unexcused.finding
    domain, other = plugins.new_domain(request.domain), "another"
    while other in taken:
        other += "-one"
    excused = {"name": f"{rule} is excused", **scenario_for(unexcused, id.name, domain)}
    excused["expect"] = {"excused": [rule], "differences": []}
    counter = {"name": f"{rule} is not excused on another {id.kind}", **scenario_for(unexcused, other, domain)}

    def outcome_of(test: dict[str, Any]) -> Any:
        [document] = documents_of([test], "suggestion")
        trial = PolicyTest(Scenario.model_validate(test), document, None, ())
        return run_test(trial, [policy], domain=request.domain, cel=request.cel)

    # Without the resource's schema, a test may name a list item by its position.
    resource = outcome_of(counter | {"expect": {"differences": []}}).resource
    left = list(filter(is_difference, resource.findings)) if resource is not None else []
    if not left or not outcome_of(excused).passed:
        message = (
            f"{finding.code} {finding.path or ''} of {full_name(id)} does not show without the rest of the evidence"
        )
        raise usage_error(message, "Write this rule and its tests by hand; see docs/policies.md.")
    differences = [{"code": each.code} | ({"path": each.path} if each.path else {}) for each in left]
    return [excused, counter | {"expect": {"differences": differences}}]
