"""What the gate answers."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from verifier.model.times import parse_time

DECISION_FORMAT = "verifier.decision/v1"
Answer = Literal["allow", "deny", "refuse", "wait"]
EXIT_CODES: dict[Answer, int] = {"allow": 0, "deny": 1, "refuse": 2, "wait": 4}
STRICTEST_FIRST: tuple[Answer, ...] = ("refuse", "deny", "wait", "allow")


@dataclass(frozen=True, slots=True)
class Reason:
    """Why the answer is not `allow`."""

    code: str
    message: str
    next_step: str
    """What would change the answer."""
    decision: Answer = "refuse"
    resource: str | None = None
    path: str | None = None
    rule: str | None = None


@dataclass(frozen=True, slots=True)
class Tolerated:
    """Drift that a Gate policy let through."""

    code: str
    resource: str
    path: str | None
    rule: str
    reason: str
    owner: str | None = None
    expires: str | None = None


@dataclass(frozen=True, slots=True)
class Unchecked:
    """What the decision does not vouch for."""

    code: str
    message: str


@dataclass(slots=True)
class Decision:
    """The answer is derived from the reasons, so it cannot disagree with them. It is true only if it allows."""

    decided_at: str
    reasons: list[Reason] = field(default_factory=list)
    tolerated: list[Tolerated] = field(default_factory=list)
    not_checked: list[Unchecked] = field(default_factory=list)
    environment: str | None = None
    evidence: dict[str, Any] = field(default_factory=dict)
    """What was decided on: digests, the target and the time of the observation."""
    asked: dict[str, Any] = field(default_factory=dict)
    """The `revision`, `images` and `stableFor` that the gate was asked about."""
    signers: list[str] = field(default_factory=list)
    replayed: bool = False
    replay_notes: list[str] = field(default_factory=list)
    gates: list[dict[str, str]] = field(default_factory=list)
    decided_by: list[str] = field(default_factory=list)
    """Who signed the decision, as a trust file names them."""
    record: int | None = None
    """Its number in the ledger."""

    @property
    def decision(self) -> Answer:
        return min((reason.decision for reason in self.reasons), key=STRICTEST_FIRST.index, default="allow")

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.decision]

    def __bool__(self) -> bool:
        return self.decision == "allow"

    def to_json(self) -> dict[str, Any]:
        return {
            "format": DECISION_FORMAT,
            "decision": self.decision,
            "decidedAt": self.decided_at,
            "environment": self.environment,
            "reasons": list(map(_as_json, self.reasons)),
            "tolerated": list(map(_as_json, self.tolerated)),
            "notChecked": list(map(_as_json, self.not_checked)),
            "authenticated": bool(self.signers),
            "signers": self.signers,
            "replayed": self.replayed,
            "replayNotes": self.replay_notes,
            "asked": self.asked,
            "evidence": self.evidence,
            "gates": self.gates,
            "decidedBy": self.decided_by,
            "record": self.record,
        }


def decision_from_json(data: Any) -> Decision | None:
    """None if it is not what `to_json` gives."""
    from pydantic import TypeAdapter
    from pydantic.alias_generators import to_snake

    try:
        fields = {to_snake(key): value for key, value in data.items()}
        fields["reasons"] = [{to_snake(key): value for key, value in each.items()} for each in data["reasons"]]
        decision = TypeAdapter(Decision).validate_python(fields)
        parse_time(decision.decided_at)
        return decision if (data["format"], data["decision"]) == (DECISION_FORMAT, decision.decision) else None
    except (KeyError, TypeError, ValueError, AttributeError):
        return None


def _as_json(part: Reason | Tolerated | Unchecked) -> dict[str, Any]:
    return {"nextStep" if key == "next_step" else key: getattr(part, key) for key in part.__dataclass_fields__}
