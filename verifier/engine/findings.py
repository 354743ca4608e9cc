"""Turn rulings into findings and excuses: the message, the next step, and values that are safe to show."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from verifier.engine.differ import Difference, Equivalence
from verifier.engine.embedded import is_inside_text
from verifier.engine.pins import holds_secrets, items_digest
from verifier.engine.rulings import Ignorer, Ruling
from verifier.engine.shown_sides import shown_pair, shown_sides
from verifier.engine.subject import Subject
from verifier.model.finding import FIELD_CODES, Excuse, Finding
from verifier.model.opaque import Sealed, Unknowable
from verifier.model.report import Report
from verifier.model.schema import ABSENT
from verifier.model.verdict import Verdict
from verifier.policy.path import format_path, value_name
from verifier.secrets.masks import hides_something, shown_value

_DRIFT_CODES = (*FIELD_CODES, "missing-live", "orphan-live")
_OR_EXCUSE = "or excuse this path with an ignore rule."
_TEXTS = {
    "changed": ("differs from the declaration", f"Deploy again, change the declaration, {_OR_EXCUSE}"),
    "removed": ("is declared but not there", f"Deploy again, drop it from the declaration, {_OR_EXCUSE}"),
    "added": ("is not declared", f"Remove it (deploying again may leave it in place), declare it, {_OR_EXCUSE}"),
    "missing-live": ("is declared but does not exist", "Deploy it, or drop it from the declaration."),
    "orphan-live": ("is not declared", "Delete it, declare it, or excuse it with `codes: [orphan-live]`."),
    "write-only": (
        "is never returned by the target, so it cannot be compared",
        "Accept that with an ignore rule that has `codes: [write-only]`.",
    ),
    "unknown-field": (
        "is undeclared, has no owner and is newer than the table of defaults, so it may be a default",
        "Upgrade verifier, declare the field, or give its default in a Normalization policy.",
    ),
    "not-comparable": (
        "is a secret that the two sides did not seal with one key",
        "Observe and verify with the same secret key (--secret-key-file), or verify against the live target.",
    ),
    "expression-failed": ("could not be judged", "Correct the expression, or supply the evidence that it needs."),
}


def finding_for(ruling: Ruling, subject: Subject) -> Finding:
    difference, path = ruling.difference, ruling.difference.path
    code, evidence = difference.code, subject.cite(path)
    if items := items_digest(difference):
        evidence = [each | {"items": items} if each["type"] == "declaration" else each for each in evidence]
    message, next_step = _explain(difference, subject)
    is_inside = is_inside_text(path, subject.pair)
    if difference.why_as_text:
        message += f"; it is compared as text, because {difference.why_as_text}"
    if is_inside and code in FIELD_CODES:
        next_step = f"Deploy again, change the declared text, {_OR_EXCUSE}"
    if (difference.observed is not ABSENT or is_inside) and path:
        managers = subject.managers(path)
        evidence += [{"type": "manager", **manager._asdict()} for manager in managers or ()]
        if managers == [] and code == "added":
            message += "; no manager owns it, so a webhook or a write that left no record may have set it"
    if difference.rule:
        evidence.append(difference.rule.citation())
    for rule in ruling.expired:
        message += f"; the rule {rule.label} would excuse it, but expired on {rule.body.expires}"
        evidence.append(rule.citation() | {"expired": str(rule.body.expires)})
    for rule in ruling.outgrown:
        keyed = ", or was written under another secret key" if holds_secrets(difference, subject) else ""
        message += f"; the rule {rule.label} accepts other values{keyed}"
    for rule, error, values in ruling.failed:
        message += f"; the rule {rule.label} may excuse it, but its expression failed: {error}"
        evidence.append(rule.citation() | {"expression": rule.body.when, "values": values, "difference": code})
    if ruling.failed:
        code, next_step = "expression-failed", _TEXTS["expression-failed"][1]
    verdict = Verdict.DRIFT if code in _DRIFT_CODES else Verdict.UNKNOWN
    desired, observed = shown_sides(difference)
    cost = difference.shape.cost if code in FIELD_CODES else None
    return Finding(
        code, verdict, message, next_step, format_path(path) if path else None, desired, observed, evidence, cost
    )


def name_fixes(report: Report, arguments: Sequence[str]) -> None:
    """Put the command that fixes a difference in place of the general advice. What was added to that advice stays."""
    command = shlex.join(["verifier", "fix", *arguments])
    for finding in (each for resource in report.resources for each in resource.findings):
        if finding.code not in _DRIFT_CODES or finding.verdict is not Verdict.DRIFT or finding.cited("check"):
            continue
        if finding.code != "added" and hides_something([finding.desired, finding.observed]):
            continue  # No script prints a secret, so the advice to deploy again stands.
        advice = _TEXTS[finding.code][1]
        if finding.code == "orphan-live":
            does = "the command that deletes it. Or declare it, or excuse it with `codes: [orphan-live]`."
        else:
            does = "a script that undoes it. To keep it, use --adopt in place of --revert, or an ignore rule."
        fix = f"`{command} --fingerprint {finding.fingerprint} --revert` prints {does}"
        finding.next_step = finding.next_step.replace(advice, fix, 1)


def excuse_for(difference: Difference, rule: Ignorer) -> Excuse:
    body, path = rule.body, format_path(difference.path) if difference.path else None
    expires = str(body.expires) if body.expires else None
    return Excuse(difference.code, rule.label, body.reason, path, *shown_sides(difference), body.owner, expires)


def describe_equivalence(equivalence: Equivalence) -> Excuse:
    label, path, desired, observed = equivalence
    reason = "equal after normalization"
    return Excuse("equivalent", label, reason, format_path(path), *shown_pair(desired, observed, path))


def _explain(difference: Difference, subject: Subject) -> tuple[str, str]:
    if subject.pair.gap:
        return subject.pair.gap.message, subject.pair.gap.next_step
    message, next_step = _TEXTS[difference.code]
    unknowable = next(
        (side for side in (difference.desired, difference.observed) if isinstance(side, Unknowable)), None
    )
    if difference.code == "not-comparable" and unknowable:
        return f"cannot be compared: {unknowable.reason}", unknowable.next_step
    if difference.code == "not-comparable" and (type(difference.desired) is Sealed) != (
        type(difference.observed) is Sealed
    ):
        return "is a secret on one side only", "Mark the field `secret` in a Normalization policy."
    if difference.code == "orphan-live":
        message = f"is {subject.pair.why_orphan} but not declared"
    elif difference.error and difference.rule:
        message += f": the expression of {difference.rule.label} failed: {difference.error}"
    elif difference.reordered:
        message = "is in another order than declared, and its order counts"
    elif difference.code == "added" and type(difference.default) in (str, int, float, bool):
        default = shown_value(difference.default, value_name(difference.path))
        message = (
            f"is not declared, and is off its default ({str(default).lower() if type(default) is bool else default})"
        )
    return message, next_step
