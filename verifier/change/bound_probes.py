"""The probes that a plan was approved or run with. Others may be added, but none of these may go or change."""

from __future__ import annotations

from collections.abc import Iterable

from verifier.change.plan import PLAN_AGAIN, Plan
from verifier.ledger.chain import Record
from verifier.model.digest import digest
from verifier.model.errors import InputError, Problem
from verifier.project.file import Project


def probe_digests(project: Project, environment: str) -> dict[str, str]:
    declared = project.probes(environment) if project.environment(environment).probes else ()
    return {each.id.name: digest(each.value) for each in declared}


def refuse_other_probes(plan: Plan, project: Project, starts: Iterable[Record] = ()) -> None:
    """`starts` are the plan's `apply-started` records, which also have the probes that were added before it ran."""
    bound = {name: then for each in starts for name, then in each.body.get("probes", {}).items()} | plan.probes
    now = probe_digests(project, plan.environment)
    if names := [name for name, then in bound.items() if now.get(name) != then]:
        message = f"probes have been removed or changed since {plan.id} was made: {', '.join(names)}"
        raise InputError(Problem(message, f"Put them back. Or: {PLAN_AGAIN}", project.file, code="plan-outdated"))
