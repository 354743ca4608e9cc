"""Try the waivers on a check that failed."""

from __future__ import annotations

from dataclasses import replace

from verifier.cel import CelError
from verifier.engine.subject import Standpoint
from verifier.model.finding import Excuse, Finding
from verifier.model.verdict import Verdict
from verifier.policy.formats import Check, IgnoreRule
from verifier.policy.rulebook import Rule

WAIVABLE = (Verdict.DRIFT, Verdict.PENDING)


def waive(check: Rule[Check], findings: list[Finding], subject: Standpoint) -> tuple[list[Finding], list[Excuse]]:
    """The findings of one failed check that remain, or else the excuses that stand for them."""
    name, setting = f"{check.policy.name}#{check.body.name}", subject.setting
    for rule in subject.waivers():
        body = rule.body
        if name not in (body.checks_waived or ()):
            continue
        if Verdict(check.body.otherwise) not in WAIVABLE:
            findings = _noted(findings, f"the rule {rule.label} cannot waive what is {check.body.otherwise}")
            continue
        expired = body.expires is not None and setting.at.date() > body.expires
        bindings = subject.bindings(rule.policy)
        try:
            if body.when and not subject.holds(rule.policy, body.when, bindings):
                continue
        except CelError as error:
            if not expired:
                setting.used_rules.add(rule.label)
                cited = rule.citation() | {"expression": body.when, "values": bindings.cite(body.when or "")}
                findings = _noted(
                    findings, f"the rule {rule.label} may waive it, but its expression failed: {error}", cited
                )
                findings = [_undecided(each) for each in findings]
            continue
        setting.used_rules.add(rule.label)
        if not expired:
            return [], [_excuse(check, each, rule) for each in findings]
        note = f"the rule {rule.label} would waive it, but expired on {body.expires}"
        findings = _noted(findings, note, rule.citation() | {"expired": str(body.expires)})
    return findings, []


def _noted(findings: list[Finding], note: str, *cited: dict[str, object]) -> list[Finding]:
    return [
        replace(each, message=f"{each.message.rstrip('.')}; {note}", evidence=[*each.evidence, *cited])
        for each in findings
    ]


def _undecided(finding: Finding) -> Finding:
    next_step = "Correct the waiver's expression, or supply the evidence that it needs."
    return replace(finding, code="expression-failed", verdict=Verdict.UNKNOWN, next_step=next_step)


def _excuse(check: Rule[Check], finding: Finding, rule: Rule[IgnoreRule]) -> Excuse:
    body = rule.body
    return Excuse(
        finding.code,
        rule.label,
        body.reason,
        finding.path,
        finding.desired,
        finding.observed,
        body.owner,
        str(body.expires) if body.expires else None,
        check=check.label,
    )
