"""Plan a return to a version that was really applied."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile

from verifier.change.plan import Plan, Return
from verifier.change.planner import Survey, Terms, freeze, how_they_differ, live_request, survey
from verifier.change.restoration import GET_SECRETS, PRESENT, restored_request
from verifier.change.versions import recorded_plan
from verifier.domain.capabilities import SupportsPlans, implements
from verifier.ledger.store import Ledger
from verifier.model.errors import InputError, Problem, usage_error
from verifier.project.file import Project
from verifier.run.context import RunContext
from verifier.run.request import Request
from verifier.secrets.masks import hides_something

_COMMIT = re.compile(r"[0-9a-f]{40,64}")


def plan_rollback(
    project: Project,
    environment: str,
    ledger: Ledger,
    to: str | None = None,
    intent: str = "",
    terms: Terms | None = None,
) -> Plan:
    """Returns the plan without recording it, even if the present sources do not render. Raises InputError."""
    request = live_request(project, environment)
    domain = RunContext(request).domain
    if not implements(domain, SupportsPlans.export):
        message = f"the domain {domain.name} has no rollback: it cannot hand a recorded version to a deploy command"
        raise usage_error(message, "Revert your sources, and plan that as a new change.")

    def here(state: str) -> Iterator[Plan]:
        for plan_id in [each.subject for each in ledger.records(state, environment, newest_first=True)]:
            if (plan := recorded_plan(ledger, plan_id)) and not domain.check_target(
                request.question.target, plan.target
            ):
                yield plan

    latest = next(here("apply-started"), None)
    earlier = latest and next((each for each in here("applied") if _is_wanted(each, to, latest, ledger)), None)
    if latest is None or earlier is None:
        what = f"does not show that {to} was" if to else "shows no earlier version that was"
        next_step = "Name an applied plan with --to, or plan a new change."
        raise usage_error(f"the ledger {what} applied on the target of {environment}", next_step)
    _refuse_to_guess(earlier, takewhile(lambda each: each.id != earlier.id, here("apply-started")))
    seen, secrets_from = _restored(request, project, earlier)
    if seen.identity != earlier.identity:
        message = f"{earlier.id} was applied on another target"
        raise InputError(Problem(message, "Plan a new change instead.", code="wrong-target"))
    warnings = []
    if not _was("verified", earlier, ledger):
        warnings.append(f"{earlier.id} was applied, but never verified")
    if secrets_from and earlier.version.binding is None:
        source = "the present sources" if secrets_from == PRESENT else f"the revision {secrets_from[:12]}"
        warnings.append(f"secrets come from {source}; {earlier.id} had no key, so they may not be those it applied")
    back = Return.model_validate({"to": earlier.id, "undoes": latest.id, "secretsFrom": secrets_from, "obstacles": []})
    return freeze(project, seen, intent or f"Return to {earlier.id}", ledger, terms or Terms(), back, warnings)


def _is_wanted(plan: Plan, to: str | None, latest: Plan, ledger: Ledger) -> bool:
    if to is not None:
        return plan.id == to
    return plan.render_digest != latest.render_digest and not _was("rolled-back", plan, ledger)


def _refuse_to_guess(earlier: Plan, later: Iterable[Plan]) -> None:
    """Documents such as a Compose project take values from files and variables that git does not keep."""
    if not _rests_on_the_present(earlier):
        return
    for plan in later:
        if any(each.path and hides_something(each.before) for one in plan.changes for each in one.differences):
            message = f"{plan.id} changed a withheld value, and {earlier.id} had no key to tell the earlier one by"
            next_step = "Revert your sources, and plan that as a new change. Set `secretKeyFile` for later rollbacks."
            raise InputError(Problem(message, next_step))


def _rests_on_the_present(plan: Plan) -> bool:
    return bool(plan.version.documents) and plan.version.binding is None


def _was(state: str, plan: Plan, ledger: Ledger) -> bool:
    return bool(list(ledger.records(kind=state, subject=plan.id, limit=1)))


def _restored(request: Request, project: Project, earlier: Plan) -> tuple[Survey, str | None]:
    version, sources, problems = earlier.version, earlier.revisions.after.sources, []
    for secrets_from in _secret_sources(earlier):
        try:
            seen = survey(restored_request(request, project, version, sources, secrets_from))
            same_secrets = version.binding in (None, seen.version.binding)
            if same_secrets and seen.version.redacted_digest == version.redacted_digest:
                return seen, secrets_from
            raise InputError(Problem(how_they_differ(version, seen.version), GET_SECRETS))
        except InputError as error:
            where = {None: "its plan", PRESENT: "the present sources"}.get(secrets_from, f"the revision {secrets_from}")
            lead = f"{earlier.id} cannot be restored from {where}"
            problems += [replace(each, message=f"{lead}: {each.message}") for each in error.problems]
    raise InputError(problems)


def _secret_sources(plan: Plan) -> list[str | None]:
    if not any(each.withheld for each in plan.version.deployable):
        return [None]
    if _rests_on_the_present(plan):
        return [PRESENT]
    revisions = (str(each.get("revision", "")).removesuffix("-dirty") for each in plan.revisions.after.sources)
    return [*dict.fromkeys(filter(_COMMIT.fullmatch, revisions)), PRESENT]
