"""Decide what is to become of a finding. To reconcile it or to roll back, this also makes the plan."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from verifier.change.acceptance import AsDiff, acceptance_of
from verifier.change.plan import Plan, write_plan
from verifier.change.planner import Terms, make_plan, save_plan
from verifier.change.rollback import plan_rollback
from verifier.domain.fixes import Reversal
from verifier.fixes.choice import choose, find_candidates, run_for
from verifier.fixes.reversal import reversal_of
from verifier.ledger.decisions import check_deviation, expiry_from, finding_to_decide, patch_for, record_decision
from verifier.ledger.store import Ledger
from verifier.model.errors import InputError, usage_error
from verifier.model.report import Report
from verifier.project.file import Project
from verifier.run.environments import environment_request
from verifier.signing.trust import DEVIATOR, project_trust

if TYPE_CHECKING:
    from securesystemslib.signer import Signer as PrivateKey

FORMAT = "verifier.drift-decision/v1"
PLANNED = ("reconcile", "rollback")
_ONLY_FOR = {"expires": ("deviate",), "transfer_to": ("accept",), "output": PLANNED, "key": ("deviate", *PLANNED)}


@dataclass(frozen=True, kw_only=True)
class DriftDecision:
    """The arguments of `verifier drift decide`. Raises InputError if they do not go together."""

    fingerprint: str
    decision: str
    reason: str
    environment: str | None = None
    owner: str | None = None
    expires: str | None = None
    transfer_to: str | None = None
    output: str | None = None
    key: PrivateKey | None = None

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise usage_error("the reason is empty", "Say why with --reason.")
        if self.output and os.path.lexists(self.output):
            raise usage_error(f"{self.output} exists", "Name a new file for the plan.")
        for flag, decisions in _ONLY_FOR.items():
            if getattr(self, flag) is not None and self.decision not in decisions:
                raise usage_error(f"--{flag.replace('_', '-')} is only for {' and '.join(decisions)}", "Leave it out.")


def decide_on_finding(
    asked: DriftDecision, project: Project, ledger: Ledger, warn: Callable[[Sequence[str]], None], as_diff: AsDiff
) -> dict[str, Any]:
    """Records the decision, and returns its document. Raises InputError and LedgerError."""
    finding = finding_to_decide(ledger, project, asked.fingerprint, asked.environment)
    terms: dict[str, Any] = {"owner": asked.owner or finding["owner"]}
    edit: dict[str, Any] = {}
    if asked.decision == "deviate":
        check_deviation(finding)
        terms["expires"] = expiry_from(asked.expires)
        terms |= _signing(asked.key, project, finding["environment"])
    elif asked.decision == "accept":
        terms["patch"] = patch_for(finding, asked.reason, asked.transfer_to)
        if asked.transfer_to is None:
            # The diff quotes the user's files, so it is shown and not recorded.
            edit = acceptance_of(finding, project, as_diff)
            terms["patch"] |= {key: edit.pop(key) for key in ("file", "line") if key in edit}
    elif asked.decision in PLANNED:
        plan = _plan_for(asked, finding, project, ledger)
        file = asked.output or f"{plan.id}.json"
        write_plan(file, plan)
        save_plan(ledger, plan, key=asked.key)
        warn(plan.warnings)
        terms |= {"plan": plan.id, "planFile": file}
    record = record_decision(ledger, finding, asked.decision, asked.reason, **terms)
    where = {"record": record.seq, "environment": record.environment, "fingerprint": record.subject}
    return {"format": FORMAT, **where, **record.body, **edit}


def reversal_for(decided: dict[str, Any], project: Project) -> tuple[Reversal, Report] | None:
    """What `fix --revert` gives for a finding that is to be reconciled, if any command undoes it."""
    if decided["decision"] != "reconcile":
        return None
    try:
        run = find_candidates(run_for(environment_request(project, decided["environment"])))
        reversal = reversal_of(choose(run, {"fingerprint": [decided["fingerprint"]]}))
    except InputError:
        return None  # The finding has gone, or the domain has no revert. The plan stands either way.
    return (reversal, run.report) if reversal.steps else None


def _signing(key: PrivateKey | None, project: Project, environment: str) -> dict[str, Any]:
    if key is not None:
        return {"key": key, "signedBy": project_trust(project).holder(key, DEVIATOR, environment).identity}
    if project.trust is not None:
        message = "the project has a trust file, so a deviation counts only if it is signed"
        raise usage_error(message, f"Pass --key, with a key that has the role `{DEVIATOR}`.")
    return {}


def _plan_for(asked: DriftDecision, finding: dict[str, Any], project: Project, ledger: Ledger) -> Plan:
    terms = Terms(key=asked.key)
    if asked.decision == "rollback":
        return plan_rollback(project, finding["environment"], ledger, terms=terms)
    return make_plan(project, finding["environment"], f"reconcile {finding['name']}: {asked.reason}", ledger, terms)
