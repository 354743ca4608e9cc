"""A gate's decision as terminal text."""

from __future__ import annotations

from verifier.gates.decision import Decision
from verifier.output.text import counted, paint, plain

_STYLES = {"allow": "converged", "deny": "drift", "refuse": "refused", "wait": "pending"}


def render_decision(decision: Decision, *, colour: bool = False) -> str:
    summary = counted(len(decision.reasons), "reason") if decision.reasons else "nothing stands against it"
    if decision.tolerated:
        summary += f", {counted(len(decision.tolerated), 'drift finding')} tolerated"
    facts = {
        "environment": decision.environment,
        "observed": decision.evidence.get("observedAt"),
        "revision": decision.asked.get("revision"),
        "images": ", ".join(decision.asked.get("images", ())),
        "stable for": decision.asked.get("stableFor"),
        "signed by": ", ".join(decision.signers),
        "decided by": decision.decided_by and f"{', '.join(decision.decided_by)} at {decision.decided_at}",
        "report": decision.decided_by and decision.evidence.get("report"),
        "record": decision.record,
        "replayed": decision.replayed and "; ".join(["yes", *decision.replay_notes]),
        "gates": ", ".join(each["policy"] for each in decision.gates),
    }
    lines = [f"  {name:12}{value}" for name, value in facts.items() if value]
    for reason in decision.reasons:
        subject = " ".join(filter(None, (reason.decision.upper(), reason.code, reason.resource, reason.rule)))
        path = f"{reason.path} " if reason.path and reason.path != "$" else ""
        lines += ["", subject, f"  why   {path}{reason.message}", f"  next  {reason.next_step}"]
    for each in decision.tolerated:
        subject = " ".join(filter(None, (each.code, each.resource, each.path)))
        until = f" (until {each.expires})" if each.expires else ""
        lines += ["", f"TOLERATED {subject}", f"  by    {each.rule}: {each.reason}{until}"]
    if decision.not_checked:
        lines += ["", "Not checked:", *(f"  {each.code}: {each.message}" for each in decision.not_checked)]
    heading = f"{paint(decision.decision.upper(), _STYLES[decision.decision], colour)}: {summary}"
    return "\n".join([heading, *map(plain, lines)]) + "\n"
