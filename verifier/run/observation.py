"""Read a target and keep what was read."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from verifier.domain.capabilities import SupportsSetup, capability
from verifier.engine.admissibility import objections
from verifier.engine.evaluation import Case
from verifier.formats.envelope import SNAPSHOT
from verifier.model.errors import InputError, Problem, usage_error
from verifier.model.finding import Finding
from verifier.model.report import full_name
from verifier.model.verdict import Verdict
from verifier.run.context import Progress
from verifier.run.request import Request
from verifier.run.run import Run


def observing_run(request: Request, progress: Progress | None = None) -> Run:
    """Reads the target, even for an environment that is verified from a file. Raises InputError."""
    if request.observed is not None and not request.question.target:
        message = f"the environment {request.question.environment} has no target to read"
        raise usage_error(message, "Give it a `target`, or pass --context or --target.")
    return Run(replace(request, observed=None, complete=False), progress)


def shortcomings(case: Case) -> list[Finding]:
    """Why this observation could not show the environment to be converged, whatever its objects hold."""
    findings = objections(case.domain, replace(case.question, max_age=None), case.observation, datetime.now(UTC))
    if any(finding.verdict is Verdict.REFUSED for finding in findings):
        return findings
    pairing = case.domain.pair(case.declaration, case.observation, case.question)
    findings += [finding for finding in pairing.findings if finding.verdict in (Verdict.UNKNOWN, Verdict.REFUSED)]
    return findings + [
        Finding(pair.gap.code, Verdict.UNKNOWN, f"{full_name(pair.id)}: {pair.gap.message}", pair.gap.next_step)
        for pair in pairing.pairs
        if pair.gap and pair.gap.code == "unreadable"
    ]


def least_access(request: Request) -> str:
    run = Run(replace(request, observed=None if request.question.target else ()))
    grant = capability(run.domain, SupportsSetup).least_access(request.question, run.declaration, run.related_kinds())
    if grant is None:
        raise usage_error(f"the domain {request.domain} has no roles", "Leave --role out.")
    return grant if grant.endswith("\n") else f"{grant}\n"


def refuse_to_replace_other_files(path: str, mark: str = SNAPSHOT.mark, noun: str = "snapshot") -> None:
    """A mistyped -o must not overwrite a manifest, a kubeconfig or the secret key."""
    start = b""
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, "rb") as stream:
                start = stream.read(200)
    if start and mark.encode() not in start:
        next_step = "Name another file, or remove this one."
        raise InputError(Problem(f"this file exists and is not a {noun}", next_step, path, code="bad-usage"))
