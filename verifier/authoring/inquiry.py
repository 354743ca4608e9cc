"""Questions about a verification that has been made. `verifier eval` and pytest both ask here, and nothing is read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from verifier.authoring.query import Query
from verifier.cel import CelError
from verifier.cel.handover import Failure
from verifier.engine.admissibility import objections
from verifier.engine.evaluation import Case, evaluate
from verifier.engine.predicates import judge_one_side
from verifier.engine.subject import Subject
from verifier.model.errors import usage_error
from verifier.model.finding import CheckResult, Finding
from verifier.model.lookup import Lookup
from verifier.model.opaque import Unknowable
from verifier.model.report import Report, ResourceReport, is_called
from verifier.model.sides import ResourceId
from verifier.model.times import parse_time
from verifier.model.verdict import Verdict
from verifier.policy.policy import Policy
from verifier.run.misspelt_kinds import refuse_misspelt_kinds


@dataclass(frozen=True, slots=True)
class Viewpoint:
    """One observed copy of a resource, as the expressions of one policy see it."""

    subject: Subject
    policy: Policy

    def value_of(self, source: str) -> Any:
        """Secrets in the value are sealed. Raises CelError, also where evidence is missing."""
        unknown = {side: Failure(why, may_be_absent=True) for side, why in unknown_sides(self.subject).items()}
        value = self.subject.evaluate(self.policy, source, unknown)
        if isinstance(value, Unknowable):
            raise CelError(f"a value is not known: {value.reason}")
        return value

    def side(self, name: str) -> Any:
        """`desired` or `observed`, whole and without the limits of CEL. None if the evidence holds no such object."""
        return self.subject.bindings(self.policy)[name]


def unknown_sides(subject: Subject) -> dict[str, str]:
    """Why the evidence does not give `desired` or `observed`. A side is null only if it is known to be absent."""
    gap = subject.pair.gap
    if gap is None:
        return {}
    lacks = {"desired": subject.pair.desired is None, "observed": subject.observed is None and not gap.is_absent}
    why = f"{gap.message}. {gap.next_step}".rstrip(". ")
    return {side: f"`{side}` is not known: {why}" for side, is_lacking in lacks.items() if is_lacking}


class Inquiry:
    """The case is judged again on first use, at the report's time. A result that is asked nothing pays nothing."""

    def __init__(self, case: Case, report: Report) -> None:
        self._case, self._report = case, report
        self._at = parse_time(report.evaluated_at)
        self._listed = {each.id for each in report.resources}
        self._policies: dict[Query, Policy] = {}

    @cached_property
    def rejections(self) -> list[Finding]:
        """Why this observation may answer no question, such as that it is stale or of another target."""
        case = self._case
        refusals = [each for each in self._report.findings if each.verdict is Verdict.REFUSED]
        return objections(case.domain, case.question, case.observation, self._at) or refusals

    @cached_property
    def subjects(self) -> dict[ResourceId, list[Subject]]:
        """Each resource has a subject for each observed copy, or one if it has none."""
        found: dict[ResourceId, list[Subject]] = defaultdict(list)
        evaluate(replace(self._case, watch_subject=lambda each: found[each.pair.id].append(each)), self._at)
        return dict(found)

    @cached_property
    def outcomes(self) -> dict[ResourceId | None, list[CheckResult]]:
        """The outcome of every check that ran. Those of the whole environment are under None."""
        report = evaluate(self._case, self._at, lambda id: True)
        found: dict[ResourceId | None, list[CheckResult]] = {each.id: each.checks or [] for each in report.resources}
        found[None] = report.checks
        # The report leaves out the objects that a rule excused, but checks may have run on them.
        for id in [id for id in self.subjects if id not in found]:
            found[id] = []
            for subject in self.subjects[id]:
                judge_one_side(subject, ResourceReport(*id, checks=found[id]))
        return found

    @property
    def is_partial(self) -> bool:
        """Whether the scope may hold objects that the report lacks."""
        return any(each.code == "scope-not-listed" for each in self._report.findings)

    @property
    def knows_the_undeclared(self) -> bool:
        return bool(self._report.coverage.get("orphans")) and not self.is_partial

    def lists(self, id: ResourceId) -> bool:
        """False for an object that a rule excused for being absent or undeclared."""
        return id in self._listed

    def find(self, name: str) -> ResourceId:
        """It may be an undeclared object that a rule excused, which the report does not list. Raises InputError."""
        try:
            return self._report.resource(name).id
        except LookupError as error:
            called = [id for id in self.subjects if is_called(id, name)]
            if len(called) != 1:
                raise usage_error(str(error), "Name it as Kind/name or Kind/namespace/name.") from None
            return called[0]

    def has_labels(self, id: ResourceId, wanted: Mapping[str, str]) -> bool:
        """These are the labels that a `match` sees, so an edit on the target takes nothing out of a selection."""
        labels = self.subjects[id][0].pair.labels
        return all(key in labels and labels[key] == value for key, value in wanted.items())

    def left_unread(self, query: Query, id: ResourceId) -> bool:
        """Whether the expression names a kind that a live read was not asked for."""
        observation, subject = self._case.observation, self.subjects[id][0]
        lookup = Lookup(observation)
        kinds = query.kinds_in(subject.setting.rulebook, {id.namespace})
        return observation.source == "live" and any(lookup.coverage(*each) != "listed" for each in kinds)

    def viewpoints(self, query: Query, id: ResourceId) -> list[Viewpoint]:
        """Raises InputError if the expression is faulty."""
        case, subjects = self._case, self.subjects[id]
        if query not in self._policies:
            policy = query.policy(subjects[0].setting.rulebook)
            refuse_misspelt_kinds(case.domain, case.library, case.declaration, case.observation, policy)
            self._policies[query] = policy
        return [Viewpoint(subject, self._policies[query]) for subject in subjects]
