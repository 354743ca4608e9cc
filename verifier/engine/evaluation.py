"""Evaluate a case. The report depends on the case and the given time, and on nothing else."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from verifier.cel import CelEngine, Compiler, Function
from verifier.cel.guards import READABLE
from verifier.domain.base import Domain
from verifier.domain.question import Question
from verifier.engine.admissibility import objections
from verifier.engine.lookup_faults import LookupFaults
from verifier.engine.offline_digest import without_fields
from verifier.engine.opt_in import OptIns
from verifier.engine.policy_account import describe_policies
from verifier.engine.predicates import judge_environment
from verifier.engine.probes import assess_probes, for_probes, is_answered, pair_probes
from verifier.engine.resources import Assessor, Watch
from verifier.engine.shares import Crew, Shares, meanwhile
from verifier.engine.subject import Setting, Subject
from verifier.engine.unsought import unjudged_offspring, unsought_checks
from verifier.model.coverage import Coverage
from verifier.model.digest import digest_of_each
from verifier.model.finding import Finding
from verifier.model.images import describe_images
from verifier.model.lookup import Lookup
from verifier.model.records import record
from verifier.model.report import Report, ResourceReport, full_name
from verifier.model.sides import Declaration, Entry, Observation, Pair, Pairing, ResourceId
from verifier.model.times import format_duration, format_time
from verifier.model.verdict import Verdict
from verifier.policy.library import Library
from verifier.policy.policy import Policy
from verifier.policy.rulebook import Rulebook

if TYPE_CHECKING:
    from verifier.engine.memory import Memory

Explain = Callable[[ResourceId], bool]
"""Says whether the report is to list the checks and equivalences of a resource."""


@record(frozen=True, slots=True)
class Case:
    """Everything that a verdict depends on, apart from the time."""

    domain: Domain
    question: Question
    declaration: Declaration
    observation: Observation
    library: Library
    engine: CelEngine
    key_id: str | None = None
    """Identifies the user's secret key, if there is one."""
    watch: Watch | None = None
    """Lets authoring tools see each unexcused difference. It cannot change the verdict."""
    watch_excused: Watch | None = None
    """Lets plans see each difference that a rule excused, together with the finding that it would have been."""
    watch_subject: Callable[[Subject], None] | None = None
    """Lets `eval` and pytest see each object as the policies see it."""
    memory: Memory | None = None
    """Lets `serve` skip the pairs that no change can have affected. It cannot change the report."""


def lookups_of(domain: Domain) -> tuple[str, ...]:
    """The functions whose first two arguments are a kind and a namespace."""
    return "related", "coverage", *domain.lookup_functions, *domain.join_functions


def compiler_for(
    domain: Domain,
    engine: CelEngine,
    observation: Observation,
    assumed: set[str] | None = None,
    declared: Sequence[Entry] = (),
    *,
    strict: bool = False,
    faults: LookupFaults | None = None,
    memory: Memory | None = None,
) -> Compiler:
    """A compiler whose lookups search this observation.

    When an expression asks for the `coverage` of a kind and learns that it is unreadable, the kind is added to
    `assumed`, because the result may then rest on an assumption.
    """
    lookup = Lookup(observation, strict=strict, fault=faults.of_observed if faults else None)

    def coverage(kind: str, *where: str) -> str:
        state = lookup.coverage(kind, *where)
        if assumed is not None and state == "unreadable":
            assumed.add(kind)
        return state

    own = [Function("related", (2, 3), lookup.related), Function("coverage", (2, 3), coverage), READABLE]
    written = Lookup(Observation(list(declared), Coverage(otherwise="complete")), fault=faults.of if faults else None)
    own.append(Function("declaration", (2, 3), written.related))
    more = domain.functions(lookup)
    if memory:
        more = memory.noting(more, ("related", "coverage", *domain.join_functions))
    return Compiler(engine, [*own, *more], steady=[*(function.name for function in own), *domain.join_functions])


def rulebook_for(
    domain: Domain,
    engine: CelEngine,
    observation: Observation,
    policies: Sequence[Policy],
    assumed: set[str] | None = None,
    declared: Sequence[Entry] = (),
    *,
    strict: bool = False,
    environment: str | None = None,
    memory: Memory | None = None,
) -> Rulebook:
    compiler = partial(compiler_for, domain, engine, observation, assumed, declared, memory=memory)
    lookups = lookups_of(domain)
    return Rulebook(
        policies,
        compiler(strict=strict, faults=LookupFaults(domain, observation, declared, policies, lookups)),
        lookups,
        environment,
        domain.join_functions,
        domain.summary_functions,
        compiler(strict=strict),
    )


def evaluate(case: Case, at: datetime, explain: Explain | None = None, crew: Crew | None = None) -> Report:
    """`explain` picks the resources to report in full. Raises InputError if the sides cannot be paired."""
    objects = len(case.observation.entries)
    digests = meanwhile(crew, lambda: (_desired(case), observation_digest(case.observation, case.key_id)), objects)
    report = _heading(case, at)
    report.findings += objections(case.domain, case.question, case.observation, at)
    if report.verdict is not Verdict.REFUSED:
        pairing = case.domain.pair(case.declaration, case.observation, case.question)
        _assess(case, pairing, report, at, explain, crew)
        # Only a live read can pass a gate.
        uses = case.domain.images(pairing.pairs, case.observation) if case.observation.source == "live" else None
        if uses is not None:
            report.observation["images"] = describe_images(uses)
    _add_fingerprints(None, report.findings)
    report.desired, report.observation["digest"] = digests()
    return report


def _assess(
    case: Case, pairing: Pairing, report: Report, at: datetime, explain: Explain | None, crew: Crew | None
) -> None:
    signs = case.domain.signs([*case.declaration.entries, *case.observation.entries])
    probes = pair_probes(case.declaration.probes, case.observation.answers, pairing.pairs, case.domain)
    groups = {pair.id.group for pair in (*pairing.pairs, *probes.pairs)}
    policies = case.library.in_force(groups, signs) + case.library.deviations
    brought, warnings = case.library.declared(pairing, policies)
    policies += brought + case.library.declared(probes, policies)[0]
    assumed: set[str] = set()
    declared = [pair.desired for pair in pairing.pairs if pair.desired]
    memory = None if explain else case.memory
    setting = _setting(case, policies, declared, at, assumed, memory)
    if memory:
        memory.begin(setting, declared, assumed)
    opt_ins = OptIns(
        lambda: _setting(case, case.library.not_opted_into(), declared, at),
        lambda: case.domain.known_kinds(case.declaration, case.observation),
    )
    assessor = Assessor(setting, opt_ins, case.watch, case.watch_excused, case.watch_subject)
    expected: list[Pair] = []
    pairs = sorted(pairing.pairs, key=lambda pair: pair.desired is None)

    def assess(pair: Pair) -> ResourceReport:
        if memory:
            return memory.assess(pair, assessor, setting)
        return assessor.assess(pair, explain=bool(explain and explain(pair.id)))

    if crew and not (memory or case.watch or case.watch_excused or case.watch_subject):
        resources = Shares(assessor, setting, opt_ins, assumed).assess(pairs, assess, crew)
    else:
        resources = list(map(assess, pairs))
    for pair, resource in zip(pairs, resources, strict=True):
        if not resource.findings and not (pair.desired and pair.observed):
            excuses = resource.excused[:1] + [excuse for excuse in resource.excused[1:] if excuse.check]
            report.excused += [replace(excuse, resource=full_name(pair.id)) for excuse in excuses]
            continue
        _add_fingerprints(pair.id, resource.findings)
        report.resources.append(resource)
        if pair.desired:
            expected.append(pair)
    if probes.pairs:
        own = _setting(case, for_probes(policies), declared, at, assumed)
        for resource in assess_probes(probes.pairs, setting, own, explain, case.watch_subject):
            _add_fingerprints(resource.id, resource.findings)
            report.resources.append(resource)
    report.findings += pairing.findings + unjudged_offspring(setting.rulebook, pairing)
    judge_environment(setting, report)
    if memory:
        memory.end()
    for advisory in setting.advisories:
        _add_fingerprints(advisory.resource, [advisory.finding])
    # Several observed copies of one object may give the same advisory.
    report.advisories = list(
        {(each.finding.fingerprint, each.finding.message): each for each in setting.advisories}.values()
    )
    if not expected:
        message = (
            "every declared object is excused from existing" if case.declaration.entries else "nothing is declared"
        )
        next_step = "Check that the desired path or the render holds the objects."
        report.findings.append(Finding("nothing-declared", Verdict.UNKNOWN, message, next_step))
    report.warnings += pairing.warnings + warnings
    report.coverage.update(
        expected=len(expected) + len(probes.pairs),
        observed=sum(bool(pair.observed) and not pair.gap for pair in expected) + sum(map(is_answered, probes.pairs)),
        orphans=pairing.orphan_scope,
    )
    if assumed:
        report.coverage["assumed"] = sorted(assumed)
    if unchecked := [*pairing.unchecked, *_unchecked(setting, pairing)]:
        report.coverage["unchecked"] = unchecked
    report.equivalences = dict(sorted(assessor.equivalences.items()))
    report.policies = describe_policies(case.library, setting)
    if opt_ins.named:
        report.policies["suggested"] = sorted(opt_ins.named)


def _unchecked(setting: Setting, pairing: Pairing) -> Iterator[dict[str, Any]]:
    for check, ids in setting.unchecked.items():
        resources = [full_name(id) for id in ids if id]
        message = check.body.message.strip()
        yield {"check": check.label, "message": message, "nextStep": check.body.next, "resources": resources}
    yield from unsought_checks(setting.rulebook, pairing)


def _setting(
    case: Case,
    policies: Sequence[Policy],
    declared: Sequence[Entry],
    at: datetime,
    assumed: set[str] | None = None,
    memory: Memory | None = None,
) -> Setting:
    rulebook = partial(rulebook_for, case.domain, case.engine, case.observation, policies, assumed, declared)
    rulebook = partial(rulebook, environment=case.question.environment)
    strict = cache(partial(rulebook, strict=True)) if case.observation.coverage.otherwise == "unstated" else None
    return Setting(case.domain, rulebook(memory=memory), case.observation, at, strict)


def _heading(case: Case, at: datetime) -> Report:
    declaration, observation, question = case.declaration, case.observation, case.question
    failures = [read for read in observation.coverage.reads if read.failure]
    return Report(
        evaluated_at=format_time(at),
        environment=question.environment,
        domain=case.domain.name,
        scope=dict(question.scope),
        coverage={
            "expected": 0,
            "observed": 0,
            "orphans": None,
            "unreadable": [
                {
                    "group": read.group,
                    "kind": read.kind,
                    "namespace": read.namespace,
                    "name": read.name,
                    "cause": read.failure,
                }
                for read in failures
            ],
        },
        observation={
            "source": observation.source,
            "environment": observation.environment,
            "target": observation.target,
            "started": observation.started and format_time(observation.started),
            "ended": observation.ended and format_time(observation.ended),
            "maxAge": format_duration(question.max_age) if question.max_age is not None else None,
            "digest": None,
        },
        tool={"cel": {"name": case.engine.name, "version": case.engine.version}},
        secrets_bound=case.key_id is not None,
        warnings=declaration.warnings + observation.warnings,
    )


def _desired(case: Case) -> dict[str, Any]:
    declaration = case.declaration
    desired: dict[str, Any] = {"digest": declaration_digest(declaration, case.key_id), "sources": declaration.sources}
    if declaration.sealed_later and case.observation.source == "live":  # Only a live read can pass a gate.
        fields = [list(each) for each in sorted(declaration.sealed_later, key=repr)]
        offline = declaration_digest(without_fields(declaration, fields), case.key_id)
        desired["offline"] = {"digest": offline, "without": fields}
    return desired


def declaration_digest(declaration: Declaration, key_id: str | None) -> str:
    entries = sorted([*declaration.entries, *declaration.probes], key=lambda entry: entry.id)
    parts = [declaration.details, *([entry.id, entry.value] for entry in entries)]
    return digest_of_each(parts, key_id, without_checksums=True)


def observation_digest(observation: Observation, key_id: str | None) -> str:
    coverage = observation.coverage
    reads = [[read.group, read.kind, read.namespace, read.name, read.failure] for read in coverage.reads]
    times = [time and format_time(time) for time in (observation.started, observation.ended)]
    heading = [observation.source, observation.environment, observation.target, times, coverage.otherwise, reads]
    entries = [*sorted(observation.entries, key=lambda entry: entry.id), *observation.deployed, *observation.answers]
    return digest_of_each(
        [heading, observation.details, *([each.id, each.value, each.notes] for each in entries)], key_id
    )


def _add_fingerprints(id: ResourceId | None, findings: list[Finding]) -> None:
    for finding in findings:
        checks = [(cited["policy"].partition("@")[0], cited["name"]) for cited in finding.cited("check")]
        finding.fingerprint = hashlib.sha256(
            ascii((id and tuple(id), finding.code, finding.path, checks)).encode()
        ).hexdigest()[:16]
