"""A change in a few sentences. Each claims only what a record shows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from verifier.change import states

Data = Mapping[str, Any]

_NAMED = 3
_VERDICTS = {
    "converged": "has converged",
    "drift": "has not converged",
    "pending": "has not converged yet",
}


def summary_of(change: Data) -> str:
    """`change` is as `timeline.change_of` gives it."""
    return " ".join(_sentences(change))


def _sentences(change: Data) -> Iterator[str]:
    last = {step["state"]: step for step in change["timeline"] if not step["late"]}
    yield _opening(change, last)
    if change["readBack"]:
        yield from _read_back(change["readBack"], partial=states.APPLIED not in last)
    elif states.APPLY_STARTED in last:
        yield "No read-back has an outcome, so it is not known what runs there."
    if change["state"] in states.IN_PROGRESS:
        yield "The run holds the environment until it ends or is closed."
    if step := last.get(states.ACCEPTED):
        yield f"{step['actor']} accepted it with a deviation: {step['details']['reason'].rstrip('.')}."
    if step := last.get(states.ROLLED_BACK):
        yield f"It was rolled back by {step['details']['by']}."


def _opening(change: Data, last: Data) -> str:
    plan = f"Plan {change['plan']} for {change['environment']}, digest {change['digest'].rpartition(':')[2][:12]},"
    if states.APPLY_STARTED not in last:
        steps = (each for each in change["timeline"] if each["state"] == states.APPROVED)
        names = " and ".join(dict.fromkeys(each["details"].get("identity", each["actor"]) for each in steps))
        return f"{plan} is approved by {names}, and has not been run." if names else f"{plan} is not approved."
    start = last[states.APPLY_STARTED]
    target = start["details"]["target"]
    name = target.get("uid") or target.get("server") or ", ".join(target.values())
    where = f"verified {start['details']['targetNoun']} {name}"
    approvals = start["details"].get("approvals") or [start["details"]["approval"]]
    plan += " approved by " + " and ".join(f"{each['approver']} in role {each['role']}" for each in approvals) + ","
    if states.APPLIED in last:
        return f"{plan} was applied to {where}."
    if step := last.get(states.FAILED):
        code = step["details"]["exitCode"]
        return f"{plan} failed on {where}, with {f'signal {-code}' if code < 0 else f'exit code {code}'}."
    closed = f" {step['actor']} closed it." if (step := last.get(states.ABANDONED)) else ""
    return f"{plan} was started on {where} at {start['time']}, and has no outcome.{closed}"


def _read_back(facts: Data, *, partial: bool) -> Iterator[str]:
    noun = "workloads" if facts["workloads"]["declared"] else "objects"
    if facts[noun]["declared"]:
        yield f"{facts[noun]['observed']:,} of {facts[noun]['declared']:,} {noun} were observed."
    if (probes := facts.get("probes")) and probes["declared"]:
        yield f"{probes['held']:,} of {probes['declared']:,} probes held."
    if partial and facts["effects"]:
        done = sum(each["effect"] == "as-planned" for each in facts["effects"])
        yield f"Of the objects that it changes, {done:,} of {len(facts['effects']):,} were seen as planned."
    for each in facts["excused"][:_NAMED]:
        field = f"{str(each['path']).rpartition('.')[2]} difference"
        yield f"{_some(each['count'], field)} excused: {each['reason'].rstrip('.')}."
    if others := sum(each["count"] for each in facts["excused"][_NAMED:]):
        yield f"{_some(others, 'more difference')} excused."
    if facts["deviations"]:
        yield f"{_some(len(facts['deviations']), 'difference')} covered by a recorded deviation."
    verdict = f"the environment {_VERDICTS.get(facts['verdict'], 'is not known to have converged')}."
    yield f"{_causes(facts['findings'])}, so {verdict}" if facts["findings"] else verdict.capitalize()
    if not facts["findings"] and facts["verdict"] == "converged":
        yield "No finding is left."


def _some(count: int, noun: str) -> str:
    return f"One {noun} is" if count == 1 else f"{count:,} {noun}s are"


def _causes(findings: list[Data]) -> str:
    alike = Counter((each["code"], each["message"]) for each in findings)
    causes = []
    for (code, message), count in alike.most_common(_NAMED):
        first = next(each for each in findings if (each["code"], each["message"]) == (code, message))
        more = f" (and {count - 1:,} more like it)" if count > 1 else ""
        causes.append(" ".join(filter(None, (first["resource"], first["path"], message))) + more)
    if rest := sum(count for _, count in alike.most_common()[_NAMED:]):
        causes.append(f"there are other findings ({rest:,})")
    text = "; ".join(causes)
    return text[0].upper() + text[1:]
