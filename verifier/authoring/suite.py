"""Find the tests of some policies, run them, and total what they cover."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from verifier.authoring import coverage
from verifier.authoring.expectations import names_of
from verifier.authoring.policy_tests import read_tests, sibling_of
from verifier.authoring.runner import ScenarioOutcome, run_test
from verifier.authoring.sketches import SKETCH_KINDS, read_sketches
from verifier.authoring.sources import domain_of
from verifier.model.errors import InputError, Problem, gathered
from verifier.model.finding import CheckResult
from verifier.policy.formats import IgnoreRule, Normalization
from verifier.policy.policy import Policy, read_policy
from verifier.reading import find_files, read_file
from verifier.run.context import library_for
from verifier.run.request import Request
from verifier.system import plugins
from verifier.system.shipped_policies import TEST_SUFFIX


@dataclass(slots=True)
class SuiteResult:
    """The result of one test of any kind. `fired` and `held_back` hold labels such as `policy@version#rule`."""

    name: str
    file: str
    line: int | None
    mismatches: list[str]
    expressions: list[CheckResult] = field(default_factory=list)
    fired: set[str] = field(default_factory=set)
    held_back: set[str] = field(default_factory=set)


@dataclass(slots=True)
class Covered:
    rule: str
    file: str
    line: int | None
    fired: bool = False
    held_back: bool = False


@dataclass(slots=True)
class Suite:
    results: list[SuiteResult]
    rules: list[Covered]

    @property
    def percent(self) -> float:
        """Each rule or check counts twice: a test must show it to fire, and a test must show it to hold back."""
        return (
            100 * sum(each.fired + each.held_back for each in self.rules) / (2 * len(self.rules)) if self.rules else 100
        )


def _run_policy_tests(file: Path, policies: Sequence[Policy], domain: str, cel: str) -> Iterator[SuiteResult]:
    tests = read_tests(file)
    sources = None if tests[0].sibling else [policy.document for policy in policies]
    passed = []
    for test in tests:
        outcome = run_test(test, sources, domain=domain, cel=cel)
        result = SuiteResult(test.scenario.name, str(file), test.document.line, outcome.mismatches)
        result.expressions = _expressions_behind(outcome)
        if outcome.passed:
            result.fired = set(coverage.fired(outcome, policies))
            result.held_back = set(coverage.held_back(outcome, policies))
            passed.append((outcome, result))
        yield result
    # Reports do not cite rules for order, cost or a parent's default, so each is disabled to see its effect.
    for policy in (each for each in policies if isinstance(each.body, Normalization)):
        for rule in policy.members:
            label, off = f"{policy.label}#{rule.name}", [f"{policy.name}#{rule.name}"]
            for outcome, result in () if any(label in each.fired for _, each in passed) else passed:
                without = run_test(outcome.test, sources, domain=domain, cel=cel, disable=off)
                # Disabling a rule that gives an object its identity makes the object vanish, which is an effect too.
                comparable = without.resource is not None or getattr(rule, "identity", None)
                if comparable and coverage.effect(without) != coverage.effect(outcome):
                    result.fired.add(label)
                    break


def _run_sketches(kind: str, file: Path, policies: Sequence[Policy], domain: str, cel: str) -> Iterator[SuiteResult]:
    for sketch in read_sketches(file, kind):
        mismatches, fired, held_back = sketch.run([each.document for each in policies], domain, cel)
        yield SuiteResult(sketch.scenario.name, str(file), sketch.document.line, mismatches, [], {*fired}, {*held_back})


_RUNNERS: dict[str, Callable[[Path, Sequence[Policy], str, str], Iterator[SuiteResult]]] = {
    "PolicyTest": _run_policy_tests,
    **{kind: partial(_run_sketches, kind) for kind in SKETCH_KINDS},
}
"""For each kind of test document, the function that runs a file, given the policies, domain and CEL engine."""


def run_suite(
    paths: Sequence[str | os.PathLike[str]], *, domain: str = plugins.DEFAULT_DOMAIN, cel: str = plugins.DEFAULT_ENGINE
) -> Suite:
    """Raises InputError if a file is not valid, or if there are no tests."""
    policies, tests = _read(paths, domain, cel)
    if not tests:
        next_step = f"Put the tests of x.yaml in x{TEST_SUFFIX}; see docs/policies.md."
        raise InputError(Problem("no tests were found", next_step, code="invalid-test"))
    covered = {file: list(_uncovered(each)) for file, each in policies.items()}
    results: list[SuiteResult] = []
    problems: list[Problem] = []
    for file, kind in tests.items():
        files = [sibling] if (sibling := sibling_of(file)) else list(policies)
        with gathered(problems):
            own = list(
                _RUNNERS[kind](
                    file, [each for name in files for each in policies.get(name, ())], domain_of(file, domain), cel
                )
            )
            results += own
            for rule in (each for name in files for each in covered.get(name, ())):
                rule.fired |= any(rule.rule in result.fired for result in own)
                rule.held_back |= any(rule.rule in result.held_back for result in own)
    if problems:
        raise InputError(problems)
    return Suite(results, [rule for rules in covered.values() for rule in rules])


def _read(
    paths: Sequence[str | os.PathLike[str]], domain: str, cel: str
) -> tuple[dict[Path, list[Policy]], dict[Path, str]]:
    policies: dict[Path, list[Policy]] = {}
    tests: dict[Path, str] = {}
    problems: list[Problem] = []
    for file in _with_siblings(paths):
        with gathered(problems):
            documents = read_file(file)
            kinds = [str(each.value.get("kind")) for each in documents if isinstance(each.value, dict)]
            if (kind := next((each for each in kinds if each in _RUNNERS), None)) or file.name.endswith(TEST_SUFFIX):
                if kinds and not kind:
                    message, next_step = "its `kind` is no kind of test", f"Write one of {', '.join(_RUNNERS)}."
                    raise InputError(
                        Problem(message, next_step, str(file), documents[0].line_of(["kind"]), "invalid-test")
                    )
                tests[file] = kind or "PolicyTest"
                continue
            policies[file] = [each for each in map(read_policy, documents) if isinstance(each, Policy)]
            # A policy that is not valid is refused even if no test loads it.
            for policy in policies[file]:
                library_for(Request(policies=[policy.document], domain=domain_of(file, domain), cel=cel))
    if problems:
        raise InputError(problems)
    return policies, tests


def _with_siblings(paths: Sequence[str | os.PathLike[str]]) -> list[Path]:
    if "-" in paths:
        raise InputError(Problem("tests cannot come from standard input", "Name files or folders.", code="bad-usage"))
    files: dict[tuple[str, str], Path] = {}
    for file in (Path(found.path) for found in find_files(paths)):
        tests = file.with_name(file.name.removesuffix(".yaml") + TEST_SUFFIX)
        for each in (sibling_of(file), file, tests if tests.is_file() else None):
            if each:
                files.setdefault((os.path.realpath(each.parent), each.name), each)
    return list(files.values())


def _uncovered(policies: Sequence[Policy]) -> Iterator[Covered]:
    for policy in policies:
        for index, member in enumerate(policy.members):
            if not (isinstance(member, IgnoreRule) and _is_exact(member)):
                line = policy.document.line_of([policy.members_key, index])
                yield Covered(f"{policy.label}#{member.name}", policy.document.file, line)


def _is_exact(rule: IgnoreRule) -> bool:
    """A rule that is tied to its values, or a waiver for named objects, holds no logic. A baseline has hundreds."""
    named = all(each.name and "*" not in "".join(each.name) for each in rule.match or ())
    return bool(rule.values or (rule.checks_waived and named and not rule.when))


def _expressions_behind(outcome: ScenarioOutcome) -> list[CheckResult]:
    """The expressions that explain why a test failed, with the values that they read.

    These are the ones that gave a finding, those of checks that were expected to give one, and each `when` that kept a
    rule from excusing a difference.
    """
    if outcome.passed or (resource := outcome.resource) is None:
        return []
    expect = outcome.test.scenario.expect
    found = [result for each in outcome.unexcused for result in each.false_conditions()]
    for finding in resource.findings:
        result = "error" if finding.code == "expression-failed" else "false"
        for cited in finding.cited("rule") + finding.cited("check"):
            judged = cited["type"] == "rule" or expect.verdict or expect.findings is not None
            if judged and "expression" in cited:
                label = f"{cited['policy']}#{cited['name']}"
                found.append(CheckResult(label, result, cited["expression"].strip(), cited["values"]))
    named = {each.check for each in [*(expect.findings or ()), *(expect.advisories or ())]}
    wants_a_finding = expect.verdict not in (None, "converged") or bool(expect.findings)
    own = {each["name"] for each in outcome.report.policies.get("inForce", ()) if not each["shipped"]}
    for check in resource.checks or ():
        suspect = wants_a_finding and (not own or check.check.partition("@")[0] in own)
        if check.outcome in ("passed", "skipped") and (suspect or named.intersection(names_of(check.check))):
            result = "true" if check.outcome == "passed" else "false"
            found.append(CheckResult(check.check, result, check.expression, check.values))
    return found
