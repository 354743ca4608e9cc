"""Run the predicates on a resource, or on the whole environment."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from verifier.cel.api import AbsentField, CelError
from verifier.engine.bindings import Bindings
from verifier.engine.subject import Setting, Standpoint, Subject
from verifier.engine.waivers import waive
from verifier.model.finding import CheckResult, Finding
from verifier.model.report import Advisory, Report, ResourceReport
from verifier.model.verdict import Verdict
from verifier.policy.formats import Check
from verifier.policy.rulebook import Judge, Rule
from verifier.secrets.masks import masked_text, shown_value

MAX_DETAIL_LENGTH = 500
_READINESS_CODES = {"pending": "not-ready", "drift": "failed"}
_NEXT_STEPS = {
    "pending": "Wait, and verify again.",
    "drift": "Correct the {} or its declaration.",
    "unknown": "Supply the evidence that the check needs.",
    "refused": "Correct the declaration.",
}


def judge(subject: Subject, result: ResourceReport) -> None:
    pair = subject.pair
    judges = subject.setting.rulebook.judging.matching(pair.id, pair.labels)
    explained = False
    for fallback in (False, True):
        if not (fallback and explained):
            deciding = [each for each in judges if each.body.fallback is fallback and _run(each, subject, result)]
            explained = explained or any(each.body.readiness for each in deciding)
    if not explained and subject.setting.domain.needs_readiness:
        result.findings.append(_unexplained(subject, judges, result))


def judge_one_side(subject: Subject, result: ResourceReport) -> None:
    """Judge an object that has only one side, by the predicates that ask for it or that the domain wants to run.

    A check that did not ask for such an object, and that fails by reading the absent side, does not apply.
    """
    pair, setting = subject.pair, subject.setting
    always, undeclared = pair.always_judged and not pair.gap, subject.observed and not pair.desired
    if not (always or (undeclared and setting.rulebook.undeclared_judges)):
        return
    for each in setting.rulebook.judging.matching(pair.id, pair.labels):
        if undeclared and each.body.undeclared:
            _run(each, subject, result)
        elif always and not each.body.readiness:
            trial = ResourceReport(*pair.id, excused=result.excused, predicates=result.predicates)
            first = len(setting.advisories)
            _run(each, subject, trial)
            result.findings += [finding for finding in trial.findings if _applies(finding)]
            setting.advisories[first:] = [each for each in setting.advisories[first:] if _applies(each.finding)]


def _applies(finding: Finding) -> bool:
    """If it was a waiver's expression that failed, the check itself did apply."""
    return finding.code != "expression-failed" or bool(finding.cited("rule"))


def judge_environment(setting: Setting, report: Report) -> None:
    whole = ResourceReport("", "", "", "", findings=report.findings, excused=report.excused, checks=report.checks)
    for each in setting.rulebook.environment_judges:
        _run(each, Standpoint(setting), whole)


def _unexplained(subject: Subject, judges: Sequence[Judge], result: ResourceReport) -> Finding:
    kind = subject.pair.id.kind
    message = f"no predicate explains when this {kind} is ready"
    next_step = f"Write a Predicate for {kind} with `readiness: true`; give it `checks: []` if it has no readiness."
    if advising := [
        each.policy.name for each in judges if each.body.readiness and each.policy.label in result.predicates
    ]:
        message = f"only advisory checks explain when this {kind} is ready"
        next_step = f"Enforce {' and '.join(advising)}, because an advisory check cannot show that an object is ready."
    return Finding("readiness-unknown", Verdict.UNKNOWN, message, next_step, evidence=subject.cite())


def _run(judge: Judge, subject: Standpoint, result: ResourceReport) -> bool:
    """Run one predicate, and return whether it has a say in the verdict. If its `when` fails, it gives unknown.

    A predicate that is wholly advisory has none. Nor has one with an unmet check that the selection made advisory,
    since its other checks were not written to stand alone.
    """
    policy, when = judge.policy, judge.body.when
    bindings = subject.bindings(policy)
    decides = not policy.is_advisory
    try:
        if when and not subject.holds(policy, when, bindings):
            return False
    except CelError as error:
        subject.setting.applied.add(policy)
        label = f"{policy.label}#when"
        cited = {"type": "check", "policy": policy.label, "name": "when", "digest": policy.digest}
        failure = _failure(label, error, _evidence(subject, cited, bindings, when or ""))
        if decides:
            result.findings.append(failure)
        else:
            subject.setting.advisories.append(Advisory(label, failure, subject.id))
        return decides
    if policy.label not in result.predicates:
        result.predicates.append(policy.label)
    skipped = 0
    for check in judge.checks:
        source = check.body.when or check.body.expect
        found: Sequence[Finding] = ()
        try:
            outcome, absent = "failed", ""
            try:
                if check.body.when and not subject.holds(policy, source, bindings):
                    outcome, skipped = "skipped", skipped + 1
                elif subject.holds(policy, source := check.body.expect, bindings):
                    outcome = "passed"
            except AbsentField as error:
                if not check.body.requires_fields:
                    raise
                absent = str(error)
            if outcome == "failed" and check.body.otherwise == "unchecked":
                outcome = "unchecked"
                subject.setting.unchecked.setdefault(check, {})[subject.id] = None
            elif outcome == "failed":
                unmet = _placed(_unmet(judge, check, subject, bindings, absent), check.body, bindings)
                found, waived = waive(check, unmet, subject)
                result.excused += waived
                outcome = "waived" if waived else "failed"
        except CelError as error:
            outcome = "error"
            found = [_failure(check.label, error, _evidence(subject, check.citation(), bindings, source))]
        if found and policy.only_advises(check.body):
            subject.setting.advisories += [Advisory(check.label, finding, subject.id) for finding in found]
            decides = decides and check.body.advisory
        else:
            result.findings += found
        if result.checks is not None:
            result.checks.append(CheckResult(check.label, outcome, source.strip(), bindings.cite(source)))
    if skipped < len(judge.checks) or not judge.checks:
        subject.setting.applied.add(policy)
    return decides


def _unmet(judge: Judge, check: Rule[Check], subject: Standpoint, bindings: Bindings, absent: str) -> Finding:
    body, message = check.body, check.body.message.strip()
    if body.detail:
        with suppress(CelError):
            detail = bindings.evaluate(body.detail)
            if isinstance(detail, str) and detail.strip():
                message = f"{message.rstrip('.')}: {masked_text(detail.strip())[:MAX_DETAIL_LENGTH]}"
    if absent:
        message = f"{message.rstrip('.')} ({absent})"
    code = body.code or (judge.body.readiness and _READINESS_CODES.get(body.otherwise)) or "check-failed"
    evidence = _evidence(subject, check.citation(), bindings, body.expect)
    next_step = body.next or _NEXT_STEPS[body.otherwise].format("resource" if subject.id else "environment")
    return Finding(code, Verdict(body.otherwise), message, next_step, evidence=evidence)


def _placed(finding: Finding, check: Check, bindings: Bindings) -> list[Finding]:
    """A copy of the finding for each path that the check's `differences` lists, or else the finding itself."""
    listed = None
    with suppress(CelError):
        listed = check.differences and bindings.evaluate(check.differences)
    placed: dict[str, Finding] = {}
    for each in listed if isinstance(listed, list) else ():
        if isinstance(each, dict) and isinstance(each.get("path"), str):
            path = masked_text(each["path"])
            desired, observed = (
                shown_value(each.get(side), path.rpartition(".")[2]) for side in ("desired", "observed")
            )
            placed.setdefault(path, replace(finding, path=path, desired=desired, observed=observed))
    return list(placed.values()) or [finding]


def _failure(label: str, error: CelError, evidence: list[dict[str, Any]]) -> Finding:
    message = f"the expression of {label} failed: {error}"
    next_step = "Correct the expression (guard optional fields with has()), or supply the evidence that it needs."
    return Finding("expression-failed", Verdict.UNKNOWN, message, next_step, evidence=evidence)


def _evidence(subject: Standpoint, cited: dict[str, Any], bindings: Bindings, source: str) -> list[dict[str, Any]]:
    return [*subject.cite(), cited | {"expression": source.strip(), "values": bindings.cite(source)}]
