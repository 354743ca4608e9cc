"""Whether an observation may answer this question at all: the right target, and recent enough."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime

from verifier.domain.base import Domain
from verifier.domain.question import Question
from verifier.model.coverage import ANY
from verifier.model.finding import Finding
from verifier.model.freshness import untimely
from verifier.model.sides import Observation
from verifier.model.verdict import Verdict


def objections(domain: Domain, question: Question, observation: Observation, at: datetime) -> list[Finding]:
    return (
        _wrong_environment(question, observation)
        + _wrong_target(domain, question, observation)
        + untimely([observation.started, observation.ended], at, question.max_age)
    )


def _wrong_environment(question: Question, observation: Observation) -> list[Finding]:
    asked, seen = question.environment, observation.environment
    if asked is None or asked == seen or (seen is None and observation.source == "dump"):
        return []
    # Environments may share a target, so a matching identity does not show which one a snapshot was taken for.
    whose = (
        "was taken for no environment, so it cannot verify" if seen is None else f"is of the environment {seen}, not"
    )
    message = f"the snapshot {whose} {asked}"
    return [Finding("wrong-environment", Verdict.REFUSED, message, f"Observe {asked}.", desired=asked, observed=seen)]


def _wrong_target(domain: Domain, question: Question, observation: Observation) -> list[Finding]:
    findings = domain.check_target(question.target, observation.target) if question.target else []
    # If the target gave no answer at all, no further right would prove its identity.
    silent = (read for read in observation.coverage.reads if read.group == read.kind == read.namespace == ANY)
    if step := next((read.next_step for read in silent if read.failure), None):
        return [replace(each, next_step=step) if each.code == "unproven-target" else each for each in findings]
    return findings
