"""Freeze a plan, and later get back exactly what it approved."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from verifier.change import impact, states
from verifier.change.bound_probes import probe_digests, refuse_other_probes
from verifier.change.differences import Sighting, sightings_in
from verifier.change.parties import approval_terms, signed_as
from verifier.change.plan import (
    FORMAT,
    PLAN_AGAIN,
    PLAN_FILE,
    PLAN_ID,
    Plan,
    Prerequisite,
    Return,
    Version,
    Window,
    addressed,
    write_plan,
)
from verifier.change.predecessors import dropped_objects, earlier_versions, leftovers
from verifier.change.restoration import restored_request
from verifier.change.versions import plans_that_were, revealed, version_of
from verifier.config.packages import unmet_prerequisites
from verifier.domain.base import Domain
from verifier.domain.capabilities import SupportsPlans, implements
from verifier.engine.evaluation import Case
from verifier.ledger.store import Ledger
from verifier.model.errors import InputError, Problem, usage_error
from verifier.model.identity import unpinned
from verifier.model.report import Report, full_name
from verifier.model.sides import ResourceId
from verifier.model.verdict import Verdict
from verifier.project.file import Project
from verifier.run.entry import report_for
from verifier.run.environments import environment_request
from verifier.run.request import Request
from verifier.run.run import Run
from verifier.secrets.masks import masked_text
from verifier.signing.trust import PLANNER
from verifier.system import plugins
from verifier.system.files import refuse_to_replace_other_files

if TYPE_CHECKING:
    from securesystemslib.signer import Signer as PrivateKey

UNBOUND = "secrets are not bound: with no `secretKeyFile`, a secret or masked value may change after the approval"


@dataclass(frozen=True, slots=True)
class Terms:
    """What the user adds to a plan."""

    id: str | None = None
    window: Window | None = None
    executor: str | None = None
    requires: Sequence[str] = ()
    key: PrivateKey | None = None
    """The planner's."""


@dataclass(frozen=True, slots=True)
class Survey:
    """The result of comparing a declaration with a live, identified target."""

    run: Run
    case: Case
    report: Report
    sightings: list[Sighting]
    identity: dict[str, str]
    version: Version


def make_plan(project: Project, environment: str, intent: str, ledger: Ledger, terms: Terms | None = None) -> Plan:
    """Reads the target and returns a plan, without recording it. Raises InputError."""
    return freeze(project, survey(live_request(project, environment)), intent, ledger, terms or Terms())


def save_plan(ledger: Ledger, plan: Plan, file: str | None = None, key: PrivateKey | None = None) -> None:
    """Records the plan and writes its file in one transaction, so that if either fails, neither happens."""
    body = {"plan": plan.to_json(), "digest": plan.digest, **signed_as(PLANNER, plan, key)}
    with ledger.writing() as tx:
        if list(tx.records(kind=states.PLANNED, subject=plan.id, limit=1)):
            raise usage_error(f"the ledger already has a plan {plan.id}", "Choose another --id.")
        states.advance(tx, plan.id, plan.environment, states.PLANNED, body)
        if file is not None:
            refuse_to_replace_other_files(file, PLAN_FILE.mark, PLAN_FILE.noun)
            write_plan(file, plan)


def read_back_request(plan: Plan, project: Project) -> Request:
    """The request that compares the live target with what the plan applies. Raises InputError."""
    request = live_request(project, plan.environment)
    if plan.rollback is None:
        return request
    return restored_request(request, project, plan.version, plan.revisions.after.sources, plan.rollback.secrets_from)


def approved_run(plan: Plan, project: Project, ledger: Ledger | None = None) -> tuple[Run, bytes]:
    """A run that keeps the approved declaration for the read-back, and the render with its real secrets.

    Raises InputError if the render or the target is not the plan's. Pass the ledger if the render is to be applied:
    then the target must also hold nothing that the approver did not see being overwritten.
    """
    refuse_other_probes(plan, project)
    now = survey(replace(read_back_request(plan, project), keep_written=True))
    if now.identity != plan.identity or project.environment(plan.environment).tenant != plan.tenant:
        message = f"{plan.environment} is now another target or tenant than {plan.id} was made for"
        raise InputError(Problem(message, PLAN_AGAIN, code="wrong-target"))
    if now.version.digest != plan.render_digest:
        message = f"the render differs from that of {plan.id}: {how_they_differ(plan.version, now.version)}"
        raise InputError(Problem(message, PLAN_AGAIN))
    if ledger is not None:
        _refuse_edits(plan, now, ledger)
    if now.run.request.probes:
        _ = now.run.prober.access  # A missing credential must show before the deploy command runs.
    domain, tools, render = now.case.domain, now.run.tools, b""
    if implements(domain, SupportsPlans.export):
        render = domain.export(domain.as_documents(revealed(domain, now.case.declaration, tools), tools))
    now.run.reconnect()  # The change may add kinds, which only a new connection discovers.
    return now.run, render


def _refuse_edits(plan: Plan, now: Survey, ledger: Ledger) -> None:
    forecast = impact.Forecast(now.case.domain, now.version, earlier_versions(ledger, plan.environment, plan.identity))
    if places := impact.unapproved(forecast.differences(now.report, now.sightings), now.sightings, plan.changes):
        message = f"the target is no longer as {plan.id} shows it, and the run would overwrite {_some(places)}"
        next_step = "Declare the edit if it is to stay. Then make a new plan, and have it approved."
        raise InputError(Problem(message, next_step, code="plan-outdated"))


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")


def live_request(project: Project, environment: str) -> Request:
    request = environment_request(project, environment)
    refuse_without_objects(plugins.new_domain(request.domain))
    if not request.question.target:
        raise _unidentified(environment, "it names none")
    return replace(request, observed=None, complete=False)


def refuse_without_objects(domain: Domain) -> None:
    if not domain.declares_objects:
        message = (
            f"the domain {domain.name} has no plans: its objects are known only once its own tool has read the "
            f"{domain.target_noun}, so there is no render to compare, approve or return to"
        )
        raise usage_error(message, "Plan and apply with that tool, and then run `verifier verify`.")


def survey(request: Request) -> Survey:
    run = Run(request)
    case = run.case_without_probes()  # They are about the state after the change.
    report, sightings = sightings_in(case)
    # What was not rendered would be missing from the plan, as if it had been dropped.
    refusals = [
        each for each in report.all_findings() if each.verdict is Verdict.REFUSED or each.code == "not-rendered"
    ]
    if refusals:
        raise InputError(Problem(each.message, each.next_step, each.file, each.line, each.code) for each in refusals)
    target = case.observation.target
    if not (identity := case.domain.identity(target)):
        raise _unidentified(str(report.environment), target.get("problem", "its identity is not pinned"))
    if not case.declaration.entries:
        raise usage_error("nothing is declared, so there is nothing to plan", "Check the desired path or the render.")
    return Survey(run, case, report, sightings, identity, version_of(case.domain, case.declaration, run.tools))


def how_they_differ(planned: Version, now: Version) -> str:
    one, other = ({full_name(ResourceId(*each.id)): each.value for each in side.deployable} for side in (planned, now))
    if names := sorted(name for name in one | other if one.get(name) != other.get(name)):
        return f"{_some(names)} changed"
    return "its releases changed" if planned.details != now.details else "a secret, or the secret key, changed"


def freeze(
    project: Project,
    seen: Survey,
    intent: str,
    ledger: Ledger,
    terms: Terms,
    rollback: Return | None = None,
    warnings: Sequence[str] = (),
) -> Plan:
    if terms.id is not None and not PLAN_ID.fullmatch(terms.id):
        raise usage_error("a plan's id is up to 64 letters, digits and . _ -", "Use one such as change-42.")
    case, report, version, environment = seen.case, seen.report, seen.version, str(seen.report.environment)
    pairs = case.domain.pair(case.declaration, case.observation, case.question).pairs
    earlier = earlier_versions(ledger, environment, seen.identity)
    dropped = dropped_objects(earlier, version)
    left = leftovers(seen.run, case, dropped)
    differences = impact.Forecast(case.domain, version, earlier).differences(report, seen.sightings)
    changes, pairs = impact.changes_in(case.domain, differences, pairs, left), [*pairs, *left]
    one_way = list(impact.obstacles(case.domain, pairs, changes, back=False))
    blocking = list(impact.obstacles(case.domain, pairs, changes, back=True)) if rollback else []
    last = next(plans_that_were("applied", ledger, environment, seen.identity), None)
    # A source's digest is left out, because masked values could be guessed from it.
    sources = [{key: each[key] for key in each if key != "digest"} for each in case.declaration.sources]
    content: dict[str, Any] = {
        "format": FORMAT,
        "id": terms.id or "unnamed",
        "digest": "",
        "createdAt": report.evaluated_at,
        "intent": masked_text(intent),
        "environment": environment,
        "tenant": project.environment(environment).tenant,
        "domain": case.domain.name,
        "target": case.observation.target,
        "identity": seen.identity,
        "window": terms.window,
        "executor": terms.executor,
        "renderDigest": version.digest,
        "secretsBound": version.binding is not None,
        "revisions": {
            "before": last and last.revisions.after.model_copy(update={"plan": last.id}),
            "after": {"renderDigest": version.digest, "sources": sources},
        },
        "verdictBefore": report.verdict.value,
        "policiesDigest": report.policies.get("digest"),
        "risk": impact.risk_of(changes, bool(one_way or blocking)),
        "changes": changes,
        "prerequisites": list(prerequisites(project, seen, terms)),
        "rollbackNeeds": {"plan": last and last.id, "secrets": _withholding(last), "obstacles": one_way},
        "rollback": rollback and rollback.model_copy(update={"obstacles": blocking}),
        "warnings": [*warnings, *_warnings(seen)],
        "version": version,
        "dropped": dropped,
        "probes": probe_digests(project, environment),
        **approval_terms(project, environment, terms.key),
    }
    plan = addressed(Plan.model_validate(content))
    short = plan.digest.removeprefix("sha256:")[:12]
    return plan if terms.id else addressed(plan.model_copy(update={"id": f"plan-{short}"}))


def prerequisites(project: Project, seen: Survey, terms: Terms) -> Iterator[Prerequisite]:
    """Every prerequisite of a plan. One that is not `met` stops the approval and the run."""
    question = seen.run.request.question
    if "package" in question.desired:  # A rollback names no package, so it never waits for an upgrade.
        for name, detail in unmet_prerequisites(project, str(question.environment)):
            yield Prerequisite(name=name, met=False, detail=detail)
    for name in dict.fromkeys(terms.requires):
        yield _converged_now(environment_request(project, name))


def _converged_now(request: Request) -> Prerequisite:
    """The target itself is read, since no file can say how it is now."""
    name, target = str(request.question.environment), request.question.target
    if request.observed is not None and not target:
        return Prerequisite(name=name, met=False, detail="it has no target, so there is no live observation")
    report = report_for(replace(request, observed=None, complete=False))
    verdict, observation = report.verdict.value, report.observation
    if observation.get("source") != "live":
        return Prerequisite(name=name, met=False, verdict=verdict, detail=f"{verdict}, with no live observation")
    doubts = [each.message for each in unpinned(target, observation["target"])]
    detail = ", but ".join([f"{verdict} at {observation['ended']}", *doubts])
    return Prerequisite(
        name=name, met=report.verdict is Verdict.CONVERGED and not doubts, verdict=verdict, detail=detail
    )


def _withholding(plan: Plan | None) -> list[str]:
    return [full_name(ResourceId(*each.id)) for each in plan.version.objects if each.withheld] if plan else []


def _warnings(seen: Survey) -> Iterator[str]:
    yield from seen.report.warnings
    yield from (f"the diff may be incomplete: {each.message}" for each in seen.report.findings if not each.check)
    if seen.version.binding is None:
        yield UNBOUND
    for each in seen.version.objects:
        if any(place.reason for place in each.withheld):
            yield f"{full_name(ResourceId(*each.id))} has values that no render reproduces, so each run draws them anew"


def _unidentified(environment: str, why: str) -> InputError:
    message = f"a plan needs an identified target, and {environment} has none: {why}"
    return InputError(Problem(message, "Pin the target's identity, as `verifier init` does.", code="bad-usage"))
