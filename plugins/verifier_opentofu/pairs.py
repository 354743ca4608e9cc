"""Pair the two sides of a plan, and say what caused each difference and what undoing it costs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from verifier.plugin import (
    Declaration,
    Finding,
    Gap,
    Observation,
    Pair,
    Pairing,
    Path,
    Schema,
    Unknowable,
    Verdict,
    format_path,
)
from verifier_opentofu.sides import PLANNED

_SCHEMA = Schema()
_PLAN_AGAIN = "Plan again without -target, -exclude or -refresh-only."
_GAPS = {
    "left-out": Gap("not-observed", "the plan leaves it out", _PLAN_AGAIN),
    "no-instance": Gap(
        "not-observed",
        "the plan has no instance of it, and does not say whether it was targeted",
        "Run the plan with --desired DIR, or vouch that it was not with --complete.",
    ),
    "read": Gap("not-comparable", "this data source is read only during apply", "Apply the plan, and verify again."),
    "other": Gap("unreadable", "the plan has an action for it that is not understood", "Upgrade verifier."),
}
_COSTS = {"update": "in-place", "replace": "replace", "create": "create", "delete": "delete", "forget": "in-place"}
_CAUSES = {
    "outside": "changed outside OpenTofu",
    "configuration": "the configuration changed",
    "both": "changed outside OpenTofu, and the configuration changed too",
}
_REASONS = {
    "replace_because_tainted": "is tainted, and will be replaced",
    "replace_by_request": "will be replaced, as -replace asked",
    "replace_by_triggers": "will be replaced, because of replace_triggered_by",
}
_LIFECYCLE = {"address": "will move to another address", "imported": "exists, but is not imported yet"}


def pairing_of(declaration: Declaration, observation: Observation) -> Pairing:
    observed = {each.id: each for each in observation.entries if each.id.namespace != PLANNED}
    desired = {each.id: each for each in declaration.entries}
    desired |= {each.id._replace(namespace=""): each for each in observation.entries if each.id.namespace == PLANNED}
    pairs = []
    for id in sorted({*desired, *observed}):
        wanted, found = desired.get(id), observed.get(id)
        notes = (found or desired[id]).notes
        facts = {
            "action": notes.get("action", "none"),
            "reason": notes.get("reason", ""),
            "deletedOutside": notes.get("deletedOutside", False),
            "deposed": notes.get("deposed", False),
            **{
                key: [format_path((name,)) for name in notes.get(key, ())]
                for key in ("outside", "accepted", "reconfigured")
            },
        }
        gap = _GAPS.get(notes.get("gap", "")) or (None if found else observation.coverage.gap(*id))
        wanted = wanted and replace(wanted, value=_with_harmless_unknowns(wanted.value))
        pair = Pair(id, wanted, (found,) if found else (), _SCHEMA, facts=facts, gap=gap, why_orphan="in the state")
        pair.always_judged = True
        pairs.append(pair)
    return Pairing(
        pairs,
        "the state",
        [*_of_the_plan(observation.details), *_outdated(declaration, observation), *_misspelt(declaration)],
    )


def _with_harmless_unknowns(value: Any) -> Any:
    """Let the value opposite an unknown one be shown. If it were a secret, it would already be sealed."""
    if isinstance(value, dict):
        return {key: _with_harmless_unknowns(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_with_harmless_unknowns(item) for item in value]
    return replace(value, may_be_secret=False) if isinstance(value, Unknowable) else value


def _outdated(declaration: Declaration, observation: Observation) -> Iterator[Finding]:
    now, then = (side.details.get("configuration", {}) for side in (declaration, observation))
    seals, earlier = (side.details.get("seals", {}) for side in (declaration, observation))
    resealed = any(seal.same_as(earlier[part]) is False for part, seal in seals.items() if part in earlier)
    if resealed or (then and any(then.get(part) != digest for part, digest in now.items())):
        message = "the configuration or its variables have changed since this plan was made"
        yield Finding("plan-outdated", Verdict.UNKNOWN, message, "Observe again.")


def _misspelt(declaration: Declaration) -> Iterator[Finding]:
    for name, meant in declaration.details.get("misspelt", {}).items():
        message = f"a variable file sets `{name}`, which is not declared, so the plan ignored it"
        yield Finding(
            "undeclared-variable",
            Verdict.UNKNOWN,
            message,
            f"Write `{meant}`, or remove it.",
            format_path(("variables", name)),
        )


def _of_the_plan(details: Mapping[str, Any]) -> Iterator[Finding]:
    if details.get("errored"):
        next_step = "Run `tofu plan` yourself to read the error, after `tofu init` if the folder is new."
        yield Finding("plan-errored", Verdict.UNKNOWN, "planning failed, so the plan is partial at best", next_step)
    if reasons := details.get("incomplete"):
        yield Finding("plan-incomplete", Verdict.UNKNOWN, f"the plan is partial: {'; '.join(reasons)}", _PLAN_AGAIN)
    for name, status in sorted(details.get("checks", {}).items()):
        verdict, outcome = (Verdict.DRIFT, "fails") if status == "fail" else (Verdict.UNKNOWN, "is not decided")
        message, next_step = f"a condition of {name} {outcome}", "Run `tofu plan` to read its message."
        yield Finding("check-failed", verdict, message, next_step, format_path(("checks", name)))


def annotate(finding: Finding, pair: Pair, path: Path) -> None:
    if finding.verdict is not Verdict.DRIFT:
        return
    facts, attribute = pair.facts, format_path(path[:1])
    cause = "outside" if facts["deletedOutside"] else "configuration"
    if attribute in facts["outside"]:
        cause = "both" if attribute in facts["reconfigured"] else "outside"
    if path[:1] == ("lifecycle",):
        planned = _REASONS.get(facts["reason"], f"has a planned {facts['action']} that no attribute explains")
        finding.message = _LIFECYCLE.get(str(path[-1]), planned)
        cause = "state" if facts["reason"] in ("replace_because_tainted", "replace_by_request") else cause
    elif facts["action"] == "forget":
        finding.message = "will be dropped from the state, and left as it is"
    elif facts["deposed"]:
        finding.message, cause = "is left over from an unfinished replacement", "state"
    if attribute not in facts["accepted"]:
        finding.cost = _COSTS.get(facts["action"]) or ("in-place" if attribute == "$.lifecycle" else None)
        finding.next_step = "Apply the plan, change the configuration, or excuse this with an ignore rule."
    else:
        finding.next_step = "No apply will undo this: undo it by hand, or accept it with `tofu apply -refresh-only`."
    if cause != "state":
        finding.message += f" ({_CAUSES[cause]})"
    finding.evidence.append({"type": "plan", "action": facts["action"], "cause": cause})
