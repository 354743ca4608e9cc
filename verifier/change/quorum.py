"""Do enough of the right people agree that a plan runs?"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from verifier.change import parties
from verifier.change.approval import APPROVE, Approval, refuse_unmet, valid_approvals
from verifier.change.bound_probes import refuse_other_probes
from verifier.change.plan import Plan
from verifier.ledger.chain import Record, current_actor
from verifier.model.errors import InputError, Problem, usage_error
from verifier.project.approvals import ApprovalRule
from verifier.project.file import Project
from verifier.signing.trust import EXECUTOR, PLANNER, Signer, Trust, person_of, project_trust

if TYPE_CHECKING:
    from securesystemslib.signer import Signer as PrivateKey


@dataclass(frozen=True, slots=True)
class Quorum:
    """The rule in the plan and the rule in the project must both be met. Every method raises InputError."""

    plan: Plan
    trust: Trust
    rules: Sequence[ApprovalRule]

    @classmethod
    def of(cls, plan: Plan, project: Project) -> Quorum:
        refuse_other_probes(plan, project)
        trust, present = project_trust(project), project.environment(plan.environment).approvals
        rules = [] if present is None else [present]
        if plan.approvals is None:
            return cls(plan, trust, rules)
        return cls(plan, plan.approvals.narrowed(trust), [plan.approvals.rule, *rules])

    def executor_proof(self, key: PrivateKey | None) -> dict[str, Any]:
        """What `admit` needs from whoever runs the plan."""
        if key is not None:
            self.trust.holder(key, EXECUTOR, self.plan.environment)
        return parties.signed_as(EXECUTOR, self.plan, key)

    def admit(self, records: Sequence[Record], proof: dict[str, Any], at: datetime) -> dict[str, Any]:
        """What the start of the run records about those who allowed it."""
        refuse_unmet(self.plan)
        named = {PLANNER: self._planner(records), EXECUTOR: self._executor(proof)}
        approvals, problems = self._counted(records, named, at)
        if missing := self._missing(approvals):
            message = f"{self.plan.id} still needs {' and '.join(missing)}"
            raise InputError([*problems, Problem(message, APPROVE, code="not-approved")])
        listed = [{"approver": each.identity, "role": each.role, "expires": each.expires} for each in approvals]
        identities = {role: signer and signer.identity for role, signer in named.items()}
        return {"approval": listed[0], "approvals": listed, **identities, **proof}

    def missing_with(self, approval: Approval, records: Sequence[Record], at: datetime) -> list[str]:
        """What the plan lacks once this approval is added. One that could never count is refused."""
        named = {PLANNER: self._planner(records)}
        if problem := self._exclusion(approval, named):
            raise InputError(problem)
        return self._missing([approval, *self._counted(records, named, at)[0]])

    def _excludes(self, role: str) -> bool:
        return any(role in rule.exclude for rule in self.rules)

    def _planner(self, records: Sequence[Record]) -> Signer | None:
        if self.plan.planner is None and not self._excludes(PLANNER):
            return None
        return parties.planner_of(self.plan, records, self.trust)

    def _executor(self, proof: dict[str, Any]) -> Signer | None:
        plan = self.plan
        if not proof and (self._excludes(EXECUTOR) or (self.rules and plan.executor is not None)):
            message = f"whoever runs {plan.id} must prove who they are"
            raise usage_error(message, f"Pass --key, with a key that has the role `{EXECUTOR}`.")
        signer = parties.signers_as(EXECUTOR, plan, proof, self.trust)[0] if proof else None
        name = signer.identity if signer else current_actor()
        if plan.executor is not None and person_of(name) != person_of(plan.executor):
            message = f"{plan.id} is to be run by {plan.executor}, not by {name}"
            raise InputError(Problem(message, "Let that executor run it, or make a new plan."))
        return signer

    def _counted(
        self, records: Sequence[Record], named: dict[str, Signer | None], at: datetime
    ) -> tuple[list[Approval], list[Problem]]:
        """An approval that does not count is set aside, and is no veto: removing it must not help."""
        valid, problems = valid_approvals(self.plan, records, self.trust, at)
        counted: dict[tuple[str, str], Approval] = {}
        for approval in valid:
            if problem := self._exclusion(approval, named):
                problems.append(problem)
            else:
                counted.setdefault((person_of(approval.identity), approval.role), approval)
        return list(counted.values()), list(dict.fromkeys(problems))

    def _exclusion(self, approval: Approval, named: dict[str, Signer | None]) -> Problem | None:
        for role, signer in named.items():
            if signer and self._excludes(role) and signer.person == person_of(approval.identity):
                message = f"{approval.identity} is the {role} of {self.plan.id}, so their approval does not count"
                return Problem(message, "Have someone else approve it.", code="not-approved")
        return None

    def _missing(self, approvals: list[Approval]) -> list[str]:
        people = len({person_of(each.identity) for each in approvals})
        rules = self.rules or [ApprovalRule()]
        lacking = max(max(rule.count, len(rule.roles)) for rule in rules) - people
        missing = [f"{lacking} more approver{'s' * (lacking > 1)}"] if lacking > 0 else []
        roles = (role for rule in rules for role in _unfilled(rule.roles, approvals))
        return missing + [f"an approver in the role {role}" for role in dict.fromkeys(roles)]


def _unfilled(roles: Sequence[str], approvals: list[Approval]) -> Iterator[str]:
    """The roles that are left when each person fills at most one, in the way that fills the most."""
    seats: dict[str, str] = {}

    def fill(role: str, asked: set[str]) -> bool:
        for person in (person_of(each.identity) for each in approvals if each.role == role):
            if person not in asked:
                asked.add(person)
                if person not in seats or fill(seats[person], asked):
                    seats[person] = role
                    return True
        return False

    return (role for role in roles if not fill(role, set()))
