"""What a viewer is shown. Every route takes its environments from here, before it counts or words anything."""

from __future__ import annotations

import os
from dataclasses import replace

from verifier.fleet.rows import without_foreign_evidence
from verifier.gates.decision import Decision, Reason
from verifier.model.errors import InputError
from verifier.model.finding import Finding
from verifier.model.report import Report
from verifier.model.verdict import Verdict
from verifier.monitor.monitor import Monitor
from verifier.monitor.state import EnvironmentState
from verifier.project.file import Project
from verifier.server.access import Viewer

_SHARED_FAULT = "a file or the ledger has a fault, whose details may concern other tenants"
_ASK_OPERATOR = "Ask someone who may see all tenants for the details."
_ABOUT_SHARED_INPUT = ("invalid-input", "unproven-history", "unreadable")


def visible_states(monitor: Monitor, viewer: Viewer) -> list[EnvironmentState]:
    return [_shown(state, monitor.project, viewer) for state in monitor.states() if viewer.sees(state.written)]


def visible_state(monitor: Monitor, viewer: Viewer, name: str) -> EnvironmentState | None:
    state = monitor.state(name)
    return _shown(state, monitor.project, viewer) if state and viewer.sees(state.written) else None


def visible_decision(decision: Decision, report: Report, project: Project, viewer: Viewer) -> Decision:
    """The gate reads the project and the ledger anew, and a fault in those may name another tenant's environment."""
    if viewer.sees_all or decision:
        return decision
    try:
        Project.load(project.file).environment(decision.environment or "")
    except InputError:
        return replace(decision, reasons=[Reason("invalid-input", _SHARED_FAULT, _ASK_OPERATOR)])
    already_shown = tuple({each.message for each in report.all_findings()})
    reasons = [
        replace(each, message=_SHARED_FAULT, next_step=_ASK_OPERATOR)
        if each.code in _ABOUT_SHARED_INPUT and not each.message.endswith(already_shown)
        else each
        for each in decision.reasons
    ]
    return replace(decision, reasons=reasons)


def _shown(state: EnvironmentState, project: Project, viewer: Viewer) -> EnvironmentState:
    report = without_foreign_evidence(state.report)
    if viewer.sees_all:
        return replace(state, report=report)
    if any(_is_about_shared_file(each, project) for each in report.findings):
        own = [each for each in report.findings if not _is_about_shared_file(each, project)]
        report = replace(
            report, findings=[Finding("invalid-input", Verdict.REFUSED, _SHARED_FAULT, _ASK_OPERATOR), *own]
        )
    if report.record_failure:
        report = replace(report, record_failure=_SHARED_FAULT)
    return replace(state, report=report)


def _is_about_shared_file(finding: Finding, project: Project) -> bool:
    """These files name every tenant's environments, so a message about one may quote such a name."""
    if finding.verdict is not Verdict.REFUSED:
        return False
    shared = {os.path.abspath(each) for each in (project.file, project.lock_file, project.trust) if each}
    return any(os.path.abspath(each["file"]) in shared for each in finding.cited("input") if each.get("file"))
