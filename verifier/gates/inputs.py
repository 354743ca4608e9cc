"""Gather what a decision needs from arguments, the project and the evidence."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial

from verifier.cel import Compiler
from verifier.formats.inputs import as_sources
from verifier.formats.report_reader import report_from_json
from verifier.gates.admission import DEFAULT_MAX_AGE, Expected, probe_objections
from verifier.gates.decide import Proof, decide
from verifier.gates.decision import Decision, Reason, Unchecked
from verifier.gates.evidence import Evidence, EvidenceSource, open_evidence
from verifier.gates.images import image_from
from verifier.gates.later_runs import contradictions
from verifier.gates.project_state import other_desired_state, other_policies
from verifier.gates.rules import GateRules
from verifier.model.digest import digest
from verifier.model.errors import InputError, usage_error
from verifier.model.report import Report
from verifier.model.times import as_utc, format_time
from verifier.policy.lock import gate_departures
from verifier.policy.policy import Policy
from verifier.project.file import Project, locate
from verifier.run.context import RunContext
from verifier.run.environments import environment_request
from verifier.run.options import FilePath, Options, Sources, duration_from, policy_request, time_from
from verifier.run.request import Request
from verifier.signing.trust import Trust, load_trust
from verifier.system import plugins


@dataclass(frozen=True, kw_only=True)
class GateOptions:
    environment: str | None = None
    project: FilePath | None = None
    namespace: str | None = None
    selector: str | None = None
    revision: str | None = None
    desired_digest: str | None = None
    images: str | Iterable[str] | None = None
    stable_for: timedelta | str | None = None
    max_age: timedelta | str | None = None
    policies: Sources | None = None
    lock: FilePath | None = None
    trust: FilePath | None = None
    replay: bool = False
    cel: str | None = None


def ask_gate(
    source: EvidenceSource, options: GateOptions, at: datetime | str | None, *, first_hand: bool = False
) -> Decision:
    """Bad input gives a decision that refuses. A `first_hand` report, made by this process, needs no signature."""
    time = None
    try:
        time = moment(time_from(at))
        return _decided(source, options, time, first_hand)
    except InputError as error:
        return refusal(error, time, options.environment)


def refusal(error: InputError, at: datetime | None = None, environment: str | None = None) -> Decision:
    reasons = [Reason(problem.code, str(problem), problem.next_step) for problem in error.problems]
    return Decision(format_time(moment(at)), reasons, environment=environment)


def moment(at: datetime | None) -> datetime:
    return (as_utc(at) if at else datetime.now(UTC)).replace(microsecond=0)


def _decided(source: EvidenceSource, options: GateOptions, at: datetime, first_hand: bool) -> Decision:
    options = checked_options(options)
    project = project_of(options)
    evidence = open_evidence(source, None if first_hand else trust_of(options.trust, project))
    report = _report(evidence)
    run = RunContext(_request(options, project, report))
    gates = _gates(run, options)
    expected, reasons = _expected(options, run), []
    if run.lock:
        next_step = "Decide with the locked Gate policies, or review the change and run `verifier policy lock`."
        found = gate_departures(run.lock, report.environment, gates)
        reasons += [Reason("unlocked-policies", each, next_step) for each in found]
    if run.request.project is not None:
        reasons += contradictions(report, run.request.project, at)
    proof = Proof([signer.identity for signer in evidence.signers], reasons=reasons, first_hand=first_hand)
    if run.request.project is not None:
        proof = _against_project(report, run.request.project, str(run.request.question.environment), expected, proof)
    if expected.stable_for is not None:
        unstable = _instability(report, run.request.project, expected, at, first_hand)
        proof = replace(proof, reasons=[*proof.reasons, *unstable])
    if options.replay:
        proof = _replayed(evidence, proof)
    decision = decide(report, expected, at, GateRules(gates, Compiler(run.engine), report, at), proof)
    decision.evidence |= {"report": digest(evidence.data), "file": evidence.file_digest}
    return decision


def _against_project(report: Report, project: Project, name: str, expected: Expected, proof: Proof) -> Proof:
    if report.environment != name or not report.policies:  # The gate already refuses such a report.
        return proof
    request = environment_request(project, name)
    is_named = expected.revision is not None or expected.desired_digest is not None
    # Probes are part of the desired state, and the refusal that names one says more.
    has_other_probes = any(probe_objections(report, expected))
    found = [] if has_other_probes else list(other_desired_state(report, request, is_named=is_named))
    if expected.lock is None:
        found += other_policies(report, request)
    reasons = [*proof.reasons, *(each for each in found if isinstance(each, Reason))]
    not_checked = [each for each in found if isinstance(each, Unchecked)]
    return replace(proof, reasons=reasons, not_checked=not_checked, against_project=True)


def _instability(
    report: Report, project: Project | None, expected: Expected, at: datetime, first_hand: bool
) -> Iterator[Reason]:
    if project is None or project.ledger is None:
        next_step = "Add `ledger: ledger.db` to verifier.yaml, and verify one of its environments at intervals."
        raise usage_error("--stable-for needs an environment of a project that has a ledger", next_step)
    from verifier.gates.stability import instability  # It imports SQLAlchemy.

    needed = expected.stable_for or timedelta()
    return instability(report, project, expected.images, needed, expected.max_age, at, first_hand=first_hand)


def checked_options(options: GateOptions) -> GateOptions:
    """Empty values are refused, so that an unset variable in a pipeline cannot switch a check off."""
    for name, value in vars(options).items():
        if isinstance(value, str) and not value.strip():
            raise usage_error(f"--{name.replace('_', '-')} is empty", "Give it a value, or leave it out.")
    if options.revision is not None and not re.fullmatch(r"[0-9a-fA-F]{7,64}", options.revision):
        raise usage_error("--revision is not a commit", "Pass 7 or more of its digits, as `git rev-parse` gives them.")
    return replace(
        options, revision=options.revision and options.revision.lower(), policies=as_sources(options.policies)
    )


def project_of(options: GateOptions) -> Project | None:
    return Project.load(options.project) if locate(options.project) is not None else None


def trust_of(given: FilePath | None, project: Project | None) -> Trust | None:
    if project is None or project.trust is None:
        return None if given is None else load_trust(given)
    if given is not None and os.path.realpath(given) != os.path.realpath(project.trust):
        raise usage_error("--trust conflicts with the project", f"Leave the flag out, or change {project.file}.")
    return load_trust(project.trust)


def _report(evidence: Evidence) -> Report:
    try:
        return report_from_json(evidence.data, evidence.file)
    except InputError as error:
        raise InputError(
            replace(each, code="invalid-report") if each.code == "invalid-input" else each for each in error.problems
        ) from None


def _request(options: GateOptions, project: Project | None, report: Report) -> Request:
    """Without --environment, the project's settings for the environment that the report names still apply."""
    shared = Options(policies=options.policies, lock=options.lock, cel=options.cel)
    name = report.environment if options.environment is None else options.environment
    if project and name is not None and (options.environment is not None or name in project.names):
        scoped = replace(shared, namespace=options.namespace, selector=options.selector)
        return policy_request(replace(scoped, environment=name, project=project.file))
    domain = report.domain or plugins.DEFAULT_DOMAIN
    shared = replace(shared, domain=domain, project=project.file if project else None)
    return policy_request(shared, use_project=project is not None)


def _gates(run: RunContext, options: GateOptions) -> list[Policy]:
    library = run.read_library()
    if options.policies and not any(policy.is_gate for policy in library.own):
        raise usage_error("--policy holds no Gate policy", "Give the other kinds to `verifier verify`.")
    return [policy for policy in library.in_force(()) if policy.is_gate]


def _expected(options: GateOptions, run: RunContext) -> Expected:
    question = run.request.question
    from_project = question.environment is not None
    limits = [each for each in (duration_from(options.max_age, "--max-age"), question.max_age) if each is not None]
    return Expected(
        environment=options.environment,
        domain=run.request.domain if from_project else None,
        scope={**question.scope, **Options(namespace=options.namespace, selector=options.selector).scope},
        whole_scope=from_project,
        target=question.target,
        check_target=partial(run.domain.check_target, question.target) if question.target else None,
        revision=options.revision,
        desired_digest=options.desired_digest,
        max_age=min(limits, default=DEFAULT_MAX_AGE),
        lock=run.lock,
        images=[*map(image_from, [options.images] if isinstance(options.images, str) else options.images or ())],
        stable_for=duration_from(options.stable_for, "--stable-for"),
        probes={each.id: each.cited["digest"] for each in run.request.probes},
    )


def _replayed(evidence: Evidence, proof: Proof) -> Proof:
    replay = evidence.replay()
    reasons = [*proof.reasons, *_differences(replay.differences)]
    return replace(proof, replayed=True, replay_notes=replay.notes, not_repeated=replay.not_repeated, reasons=reasons)


def _differences(found: list[str]) -> Iterator[Reason]:
    next_step = "Replay with the version of verifier that wrote the bundle, or verify again."
    return (Reason("replay-differs", each, next_step) for each in found)


def expected_of(project: Project, name: str) -> Expected:
    """What the project alone asks of evidence about one of its environments. Raises InputError."""
    return _expected(GateOptions(), RunContext(policy_request(Options(environment=name, project=project.file))))
