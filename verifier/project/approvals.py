"""The key `approvals` of an environment: who must agree before a plan runs."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from verifier.policy.validation import Strict


class ApprovalRule(Strict):
    count: int = Field(default=1, ge=1)
    """How many different identities must approve."""
    roles: list[str] = Field(default_factory=list, max_length=16)
    """Each item needs an approver of its own."""
    exclude: list[Literal["planner", "executor"]] = Field(default_factory=list)

    def __str__(self) -> str:
        roles = f", with {' and '.join(self.roles)}" if self.roles else ""
        others = f", not counting the {' or the '.join(self.exclude)}" if self.exclude else ""
        return f"{max(self.count, len(self.roles))}{roles}{others}"


def stated(value: object) -> object:
    """A key that lost its value must not read as no rule."""
    if value is None:
        raise ValueError("is empty; give it `count`, `roles` or `exclude`, or leave it out")
    return value
