"""The gate for a request. What a caller sends can only add conditions."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from typing import Any

from verifier.gates.decision import Answer, Decision, Reason
from verifier.gates.inputs import GateOptions, ask_gate
from verifier.model.errors import usage_error
from verifier.model.times import format_time
from verifier.monitor.state import EnvironmentState, has_evidence
from verifier.project.file import Project

STATUSES: dict[Answer, int] = {"allow": 200, "deny": 409, "refuse": 422, "wait": 425}
_PARAMETERS = ("image", "stable-for", "revision")
_SENT_BY_FLAGGER = ("name", "namespace", "phase", "checksum")
_MOST_VALUES = 100

Parameters = dict[str, list[str]]


class _Members(list[tuple[str, Any]]):
    """A JSON object as it was sent. A dict would drop the first of two members with one name."""


def parameters_from(query: Iterable[tuple[str, str]], body: bytes) -> Parameters:
    """Raises InputError. A misspelt condition would otherwise go unchecked."""
    given: Parameters = {name: [] for name in _PARAMETERS}
    for name, value in [*query, *_parameters_in(_members(body))]:
        if name not in given:
            raise usage_error(f"there is no parameter `{name[:40]}`", "Use `image`, `stable-for` and `revision`.")
        values = value if type(value) is list else [value]
        if not values or not all(isinstance(each, str) and each.strip() for each in values):
            raise usage_error(f"`{name}` is empty, or is not text", "Give it a value, or leave it out.")
        given[name] += values
    for name, values in given.items():
        if len(set(values)) > (most := _MOST_VALUES if name == "image" else 1):
            raise usage_error(f"`{name}` has too many values", f"Give it at most {most}.")
    return {name: list(dict.fromkeys(values)) for name, values in given.items()}


def _members(body: bytes) -> _Members:
    try:
        members = json.loads(body, object_pairs_hook=_Members) if body.strip() else _Members()
    except (ValueError, RecursionError):
        members = None
    if not isinstance(members, _Members):
        raise usage_error("the body is not a JSON object", "Send one, or put the parameters into the URL.")
    return members


def _parameters_in(members: _Members) -> Iterator[tuple[str, Any]]:
    """Argo Rollouts sends what its user wrote. Flagger describes the canary, and puts that under `metadata`."""
    for name, value in members:
        if name == "metadata" and isinstance(value, _Members | None):
            yield from value or ()
        elif name not in _SENT_BY_FLAGGER:
            yield name, value


def decision_on(state: EnvironmentState, project: Project, given: Parameters, *, is_behind: bool) -> Decision:
    if not state.serial:
        reason = Reason("never-observed", "it is being read for the first time", "Ask again in a moment.", "wait")
        return Decision(format_time(state.at), [reason], environment=state.name)
    if is_behind and has_evidence(state.report):  # Without evidence, the gate refuses and says why.
        message = "a change is still being verified, or the ledger is slow to answer"
        reason = Reason("not-yet-verified", message, "Ask again in a moment.", "wait")
        return Decision(format_time(state.at), [reason], environment=state.name)
    options = GateOptions(
        environment=state.name,
        project=project.file,
        # The monitor follows the sources, so the gate need not render them again.
        desired_digest=state.report.desired.get("digest"),
        images=given["image"],
        stable_for=next(iter(given["stable-for"]), None),
        revision=next(iter(given["revision"]), None),
    )
    decision = ask_gate(state.report, options, None, first_hand=True)
    if options.stable_for and (failure := state.report.record_failure):
        message = f"the ledger may lack a change, so it cannot show for how long this has been converged: {failure}"
        decision.reasons.insert(0, Reason("unproven-history", message, "Restore the ledger, and ask again."))
    return decision
