"""The expressions behind a failed policy test, with the values that they read."""

from __future__ import annotations

from verifier.authoring.expectations import names_of
from verifier.authoring.runner import ScenarioOutcome
from verifier.model.finding import CheckResult


def expressions_behind(outcome: ScenarioOutcome) -> list[CheckResult]:
    """Those that gave a finding, those of checks that were expected to, and each `when` that withheld an excuse."""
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
    named = {each.check for each in expect.findings or ()}
    wants_a_finding = expect.verdict not in (None, "converged") or bool(expect.findings)
    own = {each["name"] for each in outcome.report.policies.get("inForce", ()) if not each["shipped"]}
    for check in resource.checks or ():
        suspect = wants_a_finding and (not own or check.check.partition("@")[0] in own)
        if check.outcome in ("passed", "skipped") and (suspect or named.intersection(names_of(check.check))):
            result = "true" if check.outcome == "passed" else "false"
            found.append(CheckResult(check.check, result, check.expression, check.values))
    return found
