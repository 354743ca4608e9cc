"""A plan as text for the one who approves it."""

from __future__ import annotations

import json
from collections.abc import Iterator

from verifier.change.plan import FieldChange, ObjectChange, Plan, PlanRevision
from verifier.output.text import plain, shortened
from verifier.output.values import ValueFormatter
from verifier.system.plugins import DEFAULT_DOMAIN

_VALUE_WIDTH, _CONTEXT = 100, 20
_REMARKS = {"remove": "only if the deploy command prunes", "keep": "applying leaves what is not declared"}


def plan_lines(plan: Plan) -> list[str]:
    """The plan as lines that are safe to print."""
    needs = plan.rollback_needs
    where = [f"{key} {value}" for key, value in plan.identity.items() if key != "server"]
    rows = [
        ("intent", plan.intent or "not stated"),
        ("environment", plan.environment),
        (
            "cluster" if plan.domain == DEFAULT_DOMAIN else "target",
            ", ".join(filter(None, [plan.target.get("server"), *where])),
        ),
        ("tenant", plan.tenant or "none"),
        ("digest", plan.digest),
        ("before", _revision(plan.revisions.before) if plan.revisions.before else "no recorded version"),
        ("after", _revision(plan.revisions.after)),
        ("risk", plan.risk),
        ("window", str(plan.window or "any time")),
        *([("probes", ", ".join(plan.probes))] if plan.probes else []),
        *([("planner", plan.planner.identity)] if plan.planner else []),
        *([("approvers", str(plan.approvals.rule))] if plan.approvals else []),
        ("executor", plan.executor or "anyone"),
        ("secrets", "bound by the secret key" if plan.secrets_bound else "not bound"),
        *(
            ("requires", f"{each.name}: {'met' if each.met else 'NOT MET'}, {each.detail}")
            for each in plan.prerequisites
        ),
        ("rollback", f"to {needs.plan}" if needs.plan else "no applied version to return to"),
        *(("one way", f"{each.resource}: {each.message}") for each in needs.obstacles if not plan.rollback),
    ]
    title = f"Plan {plan.id}" + (f", a rollback to {plan.rollback.to}" if plan.rollback else "")
    lines = [title, *(f"  {label:12} {text}" for label, text in rows), ""]
    lines += [line for change in plan.changes for line in change_lines(change)] or ["No differences."]
    if plan.rollback:
        lines += [f"cannot go back: {each.resource}: {each.message}" for each in plan.rollback.obstacles]
    return [*map(plain, lines)]


def _revision(revision: PlanRevision) -> str:
    commits = dict.fromkeys(str(each["revision"]) for each in revision.sources if each.get("revision"))
    return ", ".join(filter(None, [revision.plan, f"render {revision.render_digest[:19]}", *commits]))


def change_lines(change: ObjectChange) -> Iterator[str]:
    remark = _REMARKS.get(change.action, change.cost)
    yield f"{change.action} {change.resource}" + (f" ({remark})" if remark else "")
    for each in change.differences:
        excused = f" (although {each.excused_by} excuses it)" if each.excused_by else ""
        if each.path and each.stays:
            yield f"  {each.path}: {shortened(json.dumps(each.before), _VALUE_WIDTH)} is not declared, and stays"
        elif lines := ValueFormatter(full=True).diff(each.before, each.after):
            yield f"  {each.path}:{excused}"
            yield from (f"    {line}" for line in lines)
        elif each.path:
            yield f"  {each.path}: {' -> '.join(_sides(each))}{excused}"
        elif change.action == "unknown":
            yield f"  {each.code}"
    if change.dependants:
        yield f"  used by {', '.join(change.dependants)}"


def _sides(change: FieldChange) -> list[str]:
    """The values before and after. Long ones are shown from the place where they start to differ."""
    texts = [json.dumps(side) for side in (change.before, change.after)]
    shared = next(
        (at for at, (one, other) in enumerate(zip(*texts, strict=False)) if one != other), min(map(len, texts))
    )
    if shared > _VALUE_WIDTH // 2 and max(map(len, texts)) > _VALUE_WIDTH:
        texts = ["..." + text[shared - _CONTEXT :] for text in texts]
    return [shortened(text, _VALUE_WIDTH) for text in texts]
