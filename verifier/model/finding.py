"""What a report says about one difference or check. Every value in here is already safe to show."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from verifier.model.errors import Problem
from verifier.model.verdict import Verdict

FIELD_CODES = ("changed", "removed", "added")
UNREADY_CODES = ("not-ready", "failed")
EXCUSABLE_CODES = (
    *FIELD_CODES,
    *("missing-live", "not-observed", "orphan-live", "not-comparable", "write-only", "unknown-field"),
)


def unversioned(label: str) -> str:
    """`policy#name` for `policy@version#name`."""
    return f"{label.partition('@')[0]}#{label.rpartition('#')[2]}"


@dataclass(slots=True)
class Finding:
    """A reason why something has not converged."""

    code: str
    verdict: Verdict
    message: str
    next_step: str
    path: str | None = None
    desired: Any = None
    observed: Any = None
    evidence: list[dict[str, Any]] = field(default_factory=list)
    """Each has a `type`: declaration, observation, manager, rule, check or input."""
    cost: str | None = None
    fingerprint: str = ""
    """The same for the same resource, code and path or check in every run."""
    by_deployer: bool = field(default=False, compare=False, repr=False)
    """Whether the tool that deploys the object wrote what was observed. It is no part of the stored report."""

    @classmethod
    def refusal(cls, problem: Problem) -> Finding:
        cited = [{"type": "input", "file": problem.file, "line": problem.line}] if problem.file else []
        return cls(problem.code, Verdict.REFUSED, problem.message, problem.next_step, evidence=cited)

    def cited(self, evidence_type: str) -> list[dict[str, Any]]:
        return [item for item in self.evidence if item.get("type") == evidence_type]

    @property
    def check(self) -> str | None:
        """The `policy@version#check` that gave it, if one did."""
        return next((f"{cited['policy']}#{cited['name']}" for cited in self.cited("check")), None)

    @property
    def file(self) -> str | None:
        """The user's file to look at."""
        return self._place().get("file")

    @property
    def line(self) -> int | None:
        return self._place().get("line")

    def _place(self) -> dict[str, Any]:
        return next(iter(self.cited("declaration") + self.cited("input")), {})


@dataclass(slots=True)
class Excuse:
    """A difference or a failed check that a named rule accepted."""

    code: str
    rule: str
    """`policy@version#rule`."""
    reason: str
    path: str | None = None
    desired: Any = None
    observed: Any = None
    owner: str | None = None
    expires: str | None = None
    resource: str | None = None
    """Set where the whole object was excused, and so is not among the report's resources."""
    file: str | None = None
    """With `line`, where the desired state holds the rule. It is None for a rule from a policy file."""
    line: int | None = None
    check: str | None = None
    """For a waiver, the `policy@version#check` that failed."""


@dataclass(slots=True)
class CheckResult:
    """The outcome of one check, with the values that it read. For a resource, only an explanation has these."""

    check: str
    """`policy@version#check`."""
    outcome: str
    """passed, skipped, unchecked, failed, waived or error."""
    expression: str
    values: dict[str, Any] = field(default_factory=dict)
