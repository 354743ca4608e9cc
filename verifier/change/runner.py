"""Run an approved plan and read it back; close, read again or accept a run."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

from verifier import __version__
from verifier.change import planner, states
from verifier.change.arrival import change_selection, with_shortfalls
from verifier.change.bound_probes import probe_digests, refuse_other_probes
from verifier.change.deploy_command import DeployCommand, handed_over
from verifier.change.differences import sightings_in
from verifier.change.journal import Journal
from verifier.change.plan import PLAN_AGAIN, Plan
from verifier.change.predecessors import earlier_versions, leftovers
from verifier.change.quorum import Quorum
from verifier.change.readback import facts_of
from verifier.change.timeline import change_of, records_of
from verifier.engine.evaluation import Case
from verifier.ledger.inputs import desired_mark
from verifier.ledger.recorder import with_deviations
from verifier.ledger.store import Ledger, Record, Transaction
from verifier.ledger.verification import verification_drafts
from verifier.model.errors import InputError, Problem, usage_error
from verifier.model.report import Report
from verifier.model.verdict import NOT_PERSISTED, Verdict
from verifier.project.file import Project
from verifier.run.entry import Waiting, refusal, settled
from verifier.run.environments import environment_request
from verifier.run.run import Run
from verifier.secrets.masks import masked_text
from verifier.system import plugins

if TYPE_CHECKING:
    from securesystemslib.signer import Signer as PrivateKey


@dataclass(frozen=True, slots=True)
class Outcome:
    change: dict[str, Any]
    """As `timeline.change_of` gives it, with the steps that the ledger did not take."""
    exit_code: int
    notes: Sequence[str] = ()


def run_plan(
    plan: Plan,
    project: Project,
    ledger: Ledger,
    argv: Sequence[str],
    wait: timedelta | None = None,
    waiting: Waiting | None = None,
    warn: Callable[[str], None] = lambda text: None,
    key: PrivateKey | None = None,
) -> Outcome:
    """Raises InputError or LedgerError only while nothing has run."""
    request = environment_request(project, plan.environment)
    command = DeployCommand(argv, plugins.new_domain(request.domain), request.question, plan.id)
    command.check()
    quorum = Quorum.of(plan, project)
    proof = quorum.executor_proof(key)
    with ledger.writing() as tx:  # This early check opens for writing, which first adds any spooled records.
        admit(quorum, tx, proof)
    _check_prerequisites(plan, project)
    run, render = _approved_run(plan, project, ledger, applying=True)
    with handed_over(render) as path:
        with ledger.writing() as tx:
            start = _start(plan, admit(quorum, tx, proof), command, run)
            if probes := probe_digests(project, plan.environment):
                start["probes"] = probes
            states.advance(tx, plan.id, plan.environment, states.APPLY_STARTED, start)
            journal = Journal(ledger, plan.id, plan.environment, list(tx.records(states.STATES, subject=plan.id)))
        try:
            code = command.run(path)
            journal.enter(states.FAILED if code else states.APPLIED, {"exitCode": code})
            journal.enter(states.VERIFICATION_STARTED, {})
            report = _read_back(plan, run, journal, None if code else wait, waiting)
        except BaseException:
            warn(f"{plan.id} is unfinished, and holds {plan.environment}: `verifier change close {plan.id}` ends it.")
            raise
    words = "change failed" if code else "change succeeded"
    return _outcome(journal, Verdict.DRIFT.exit_code if code else _exit_code(report), words)


def verify_again(
    plan: Plan, project: Project, ledger: Ledger, wait: timedelta | None = None, waiting: Waiting | None = None
) -> Outcome:
    run, _ = _approved_run(plan, project, ledger)
    with ledger.writing() as tx:
        if states.current(tx, plan.id) in states.IN_PROGRESS:
            next_step = f"Wait for it. If it was interrupted: `verifier change close {plan.id} --reason TEXT`."
            raise InputError(Problem(f"{plan.id} is in progress", next_step, code="run-in-progress"))
        states.advance(tx, plan.id, plan.environment, states.VERIFICATION_STARTED, {})
        journal = Journal(ledger, plan.id, plan.environment, list(tx.records(states.STATES, subject=plan.id)))
    return _outcome(journal, _exit_code(_read_back(plan, run, journal, wait, waiting)), "read-back ended")


def close_run(plan: Plan, ledger: Ledger, reason: str) -> Outcome:
    """Ends an interrupted run. It reads neither the sources nor the target, since they may be what is broken."""
    reason = _recordable(reason)
    with ledger.writing() as tx:
        states.advance(tx, plan.id, plan.environment, states.ABANDONED, {"reason": reason})
    note = f"Closing says nothing about the target. Read it back with `verifier change verify {plan.id}`."
    return Outcome(change_of(records_of(ledger, plan.id)), 0, [note])


def accept(plan: Plan, project: Project, ledger: Ledger, reason: str) -> Outcome:
    reason = _recordable(reason)
    states.check(ledger, plan.id, plan.environment, states.ACCEPTED)
    run, _ = _approved_run(plan, project, ledger)
    desired = _mark(plan, run)
    report, as_planned = _observe(plan, run, None, None)
    facts = facts_of(as_planned, plan, run.domain)
    if report.verdict is not Verdict.CONVERGED:
        message = f"with its recorded deviations, {plan.environment} is still {report.verdict.value}"
        next_step = "See `verifier verify`. Fix each finding, or record a deviation with `verifier drift decide`."
        raise InputError(Problem(message, next_step, code="not-accepted"))
    if not facts["deviations"] and as_planned.verdict is Verdict.CONVERGED:
        next_step = f"Record that with `verifier change verify {plan.id}`."
        raise InputError(Problem(f"{plan.environment} has converged with no deviation", next_step, code="not-accepted"))
    with ledger.writing() as tx:
        for draft in verification_drafts(report, plan.id, desired=desired):
            tx.append(draft)
        body = {"reason": reason, "readBack": facts}
        states.advance(tx, plan.id, plan.environment, states.ACCEPTED, body)
    return Outcome(change_of(records_of(ledger, plan.id)), 0)


def _recordable(reason: str) -> str:
    if not reason.strip():
        raise usage_error("the reason is empty", "Say why, for those who read the ledger.")
    return masked_text(reason)


def admit(quorum: Quorum, reader: Transaction, proof: dict[str, Any]) -> dict[str, Any]:
    """Who allows the plan to start now. Raises InputError if it may not."""
    plan = quorum.plan
    if not reader.is_whole():
        message = "records are missing from the ledger, so it cannot show that this plan may run"
        raise InputError(Problem(message, "See `verifier audit`, and restore the ledger.", code="ledger-unavailable"))
    states.check(reader, plan.id, plan.environment, states.APPLY_STARTED)
    now = datetime.now(UTC)
    if plan.window and not plan.window.is_open(now):
        message = f"the change window of {plan.id} is closed: it is {plan.window}"
        raise InputError(Problem(message, "Run it in its window, or make a new plan.", code="window-closed"))
    records: list[Record] = list(reader.records(states.STATES, subject=plan.id))
    if records[0].body["digest"] != plan.digest:
        message = f"the ledger's {plan.id} is another plan than this"
        raise InputError(Problem(message, PLAN_AGAIN, code="unknown-plan"))
    _refuse_outdated(plan, reader, records[0])
    return quorum.admit(records, proof, now)


def _refuse_outdated(plan: Plan, reader: states.Reader, planned: Record) -> None:
    """Refuses a plan if another has run since it was made, because its approver saw a diff that no longer holds."""
    kinds = (states.APPLY_STARTED,) if plan.rollback else (states.APPLIED, states.FAILED)
    for last in list(reader.records(kinds, plan.environment, newest_first=True, limit=1)):
        if last.seq > planned.seq:
            message = f"{last.subject} has run on {plan.environment} since {plan.id} was planned"
            raise InputError(Problem(message, PLAN_AGAIN, code="plan-outdated"))


def _check_prerequisites(plan: Plan, project: Project) -> None:
    """Checks the prerequisites again, since the plan may have been made long ago."""
    if not plan.prerequisites:
        return
    terms = planner.Terms(requires=[each.name for each in plan.prerequisites if each.name in project.names])
    seen = planner.survey(planner.read_back_request(plan, project))
    now = {each.name: each for each in planner.prerequisites(project, seen, terms)}
    unmet = [each.name for each in plan.prerequisites if each.name not in now]
    unmet += [f"{each.name} ({each.detail})" for each in now.values() if not each.met]
    if unmet:
        message = f"a prerequisite is no longer met: {', '.join(unmet)}"
        raise InputError(Problem(message, "Meet it, and run the plan again.", code="prerequisite-unmet"))


def _approved_run(plan: Plan, project: Project, ledger: Ledger, *, applying: bool = False) -> tuple[Run, bytes]:
    """The declaration and the policies are read now, so that the deploy command cannot change how it is judged."""
    run, render = planner.approved_run(plan, project, ledger if applying else None)
    starts = list(ledger.records(states.APPLY_STARTED, subject=plan.id))
    refuse_other_probes(plan, project, starts)
    earlier = earlier_versions(ledger, plan.environment, plan.identity)
    selection = change_selection(plan, run, earlier, min((each.time for each in starts), default=datetime.now(UTC)))
    request = with_deviations(replace(run.request, selection=selection), ledger)
    if request.deviations or selection:
        run.change_policies(request)
    return run, render


def _start(plan: Plan, allowed: dict[str, Any], command: DeployCommand, run: Run) -> dict[str, Any]:
    shown = command.shown()
    return {
        "digest": plan.digest,
        "renderDigest": plan.render_digest,
        **allowed,
        "target": plan.identity,
        "targetNoun": run.domain.target_noun,
        "tool": os.path.basename(shown[0]),
        "command": shown,
        "verifierVersion": __version__,
    }


def _observe(plan: Plan, run: Run, wait: timedelta | None, waiting: Waiting | None) -> tuple[Report, Report]:
    """Returns the environment's report, and a copy that also has findings for planned changes that are missing."""
    latest: list[Report] = []

    def judge(case: Case) -> Report:
        report, sightings = sightings_in(case)
        latest[:] = [report]
        if report.verdict is Verdict.REFUSED:
            return report
        return with_shortfalls(report, plan, case.domain, sightings, leftovers(run, case, plan.dropped))

    run.reconnect()
    try:
        as_planned = settled(run, wait or timedelta(), waiting=waiting, judge=judge)
        report = latest[0]
        identity = run.domain.identity(report.observation.get("target") or {})
        if identity != plan.identity and (identity or report.verdict is Verdict.CONVERGED):
            message = f"what was read is not the target of {plan.id}"
            raise InputError(Problem(message, "Check the target.", code="wrong-target"))
    except InputError as error:
        report = as_planned = refusal(error, environment=plan.environment)
    return report, as_planned


def _mark(plan: Plan, run: Run) -> dict[str, str] | None:
    """What to record of the desired files. A rollback records nothing, as it is not compared with them."""
    return None if plan.rollback else desired_mark(run.request)


def _read_back(plan: Plan, run: Run, journal: Journal, wait: timedelta | None, waiting: Waiting | None) -> Report:
    desired = _mark(plan, run)
    of_environment, report = _observe(plan, run, wait, waiting)
    facts = facts_of(report, plan, run.domain)
    state = states.VERIFIED if report.verdict is Verdict.CONVERGED else states.VERIFICATION_FAILED
    body = {"verdict": report.verdict.value, "readBack": facts}
    journal.enter(state, body, *verification_drafts(of_environment, plan.id, desired=desired))
    if plan.rollback and _has_arrived(report, facts):
        journal.mark_rolled_back(plan.rollback.undoes)
    return report


def _has_arrived(report: Report, facts: dict[str, Any]) -> bool:
    conclusive = report.verdict not in (Verdict.UNKNOWN, Verdict.REFUSED)
    return conclusive and all(each["effect"] in ("as-planned", "not-seen") for each in facts["effects"])


def _exit_code(report: Report) -> int:
    """A refused read-back exits as unknown, because exit code 2 means that nothing was run."""
    return (Verdict.UNKNOWN if report.verdict is Verdict.REFUSED else report.verdict).exit_code


def _outcome(journal: Journal, exit_code: int, words: str) -> Outcome:
    change = change_of(journal.records)
    if journal.reason is None:
        late = [f"{journal.plan_id} was closed while it ran, so its outcome is marked late."]
        return Outcome(change, exit_code or int(journal.overtaken), late if journal.overtaken else [])
    failure = f"{words}, evidence persistence failed"
    kept = f"The records are in {journal.ledger.spool.folder}; the next write adds them, and `audit` reports it."
    notes = [failure, journal.reason, "Some records are lost: keep this output." if journal.lost else kept]
    return Outcome(change | {"persistenceFailure": failure}, NOT_PERSISTED, notes)
