"""Run one policy test as an ordinary verification."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from verifier.authoring.expectations import mismatches, resource_in, with_environment
from verifier.authoring.policy_tests import PolicyTest
from verifier.authoring.probe_tests import is_about_probe, with_probe
from verifier.authoring.waivers import waived_predicates
from verifier.domain.base import Domain
from verifier.domain.question import Question
from verifier.engine.evaluation import Case
from verifier.engine.merge import merge_patch
from verifier.engine.predicates import judge_one_side
from verifier.engine.subject import Subject
from verifier.engine.unexcused import Unexcused
from verifier.formats.inputs import Source
from verifier.model.coverage import ANY, Coverage, Read
from verifier.model.errors import InputError
from verifier.model.report import Report, ResourceReport
from verifier.model.sides import ResourceId
from verifier.policy.formats import Selection
from verifier.reading import Document
from verifier.run.entry import judged, refusal
from verifier.run.request import Request
from verifier.run.run import Run
from verifier.system import plugins
from verifier.system.shipped_policies import probes_folder


@dataclass(frozen=True, slots=True)
class ScenarioOutcome:
    test: PolicyTest
    report: Report
    """It explains every resource, so it lists each check that ran."""
    mismatches: list[str]
    resource: ResourceReport | None = None
    """What the report says of the test's own object."""
    unexcused: Sequence[Unexcused] = ()
    """That object's differences which stayed findings."""

    @property
    def passed(self) -> bool:
        return not self.mismatches


def run_test(
    test: PolicyTest,
    policies: Sequence[Source] | None = None,
    *,
    domain: str = plugins.DEFAULT_DOMAIN,
    cel: str = plugins.DEFAULT_ENGINE,
    disable: Sequence[str] = (),
) -> ScenarioOutcome:
    """Run one test. An unknown domain or engine raises InputError.

    `policies` are used in addition to the shipped ones. By default they are those of the file beside the test.
    """
    scenario, serving = test.scenario, plugins.new_domain(domain)
    run = Run(
        Request(
            question=Question(environment=scenario.environment, scope=scenario.scope),
            desired=_declared(test),
            observed=_observed(test, serving),
            complete=scenario.complete,
            policies=_unshipped(test.sibling, serving) if policies is None else policies,
            selection=Selection(enable=[*test.opt_in, *scenario.enable], disable=list(disable), params=scenario.params),
            domain=domain,
            cel=cel,
        )
    )
    seen: list[Unexcused] = []
    subjects: list[Subject] = []
    try:
        case = _with_unreadable(run.case(), scenario.unreadable)
        case = with_probe(case, test) if is_about_probe(test) else case
        case = replace(case, watch=lambda *told: seen.append(Unexcused(*told)), watch_subject=subjects.append)
        report, subject = judged(case, scenario.at, explain=lambda _: True), _subject(test, case)
    except InputError as error:
        report, subject = refusal(error, scenario.at), None
    own = [each for each in seen if each.subject.pair.id == subject]
    resource = _judged_part(report, [each for each in subjects if each.id == subject], scenario.has_subject)
    return ScenarioOutcome(test, report, mismatches(scenario.expect, report, resource), resource, own)


def _judged_part(report: Report, copies: Sequence[Subject], has_subject: bool) -> ResourceReport | None:
    if not has_subject:
        judged = report.checks or report.advisories or any(each.cited("check") for each in report.findings)
        return with_environment(ResourceReport("", "", "", ""), report) if judged else None
    resource = resource_in(report, copies[0].id) if copies else None
    if resource is None:
        return None
    if resource.checks is None:
        # A report leaves out the checks of an object that is excused as a whole, and coverage needs them.
        again = ResourceReport(*resource.id, checks=[])
        judge_one_side(copies[0], again)
        resource.checks = again.checks
    return with_environment(resource, report)


def _declared(test: PolicyTest) -> list[Document]:
    scenario = test.scenario
    is_object = scenario.desired and not is_about_probe(test)
    subject = [_written_at(test, ["desired"], scenario.desired or {})] if is_object else []
    return subject + [_written_at(test, ["alsoDeclared", at], each) for at, each in enumerate(scenario.also_declared)]


def _observed(test: PolicyTest, domain: Domain) -> list[Document]:
    scenario = test.scenario
    objects: list[tuple[list[str | int], Any]] = []
    is_object = not is_about_probe(test)
    if is_object and scenario.observed:
        objects.append((["observed"], scenario.observed))
    elif is_object and scenario.desired and not scenario.states_observed:
        objects.append((["live" if scenario.live else "desired"], merge_patch(scenario.desired, scenario.live or {})))
    objects += [(["alsoDeclared", at], each) for at, each in enumerate(scenario.also_declared)]
    objects += [(["related", at], each) for at, each in enumerate(scenario.related)]
    return [_written_at(test, path, domain.as_served(value)) for path, value in objects]


def _written_at(test: PolicyTest, path: Sequence[str | int], value: dict[str, Any]) -> Document:
    document = test.document.child(path)
    document.value = deepcopy(value)  # Secrets are sealed in place, and a test may run again.
    return document


def _unshipped(sibling: Path | None, domain: Domain) -> list[Source]:
    shipped = [*domain.policy_folders(), probes_folder()]
    if sibling is None or any(sibling.resolve().is_relative_to(each.resolve()) for each in shipped):
        return []
    return [sibling, *waived_predicates(sibling)]


def _with_unreadable(case: Case, kinds: Sequence[str]) -> Case:
    parts = (kind.partition(".") for kind in kinds)
    failed = [Read(group or ANY, kind, failure="the test makes it unreadable") for kind, _, group in parts]
    known = case.observation.coverage
    coverage = Coverage([*known.reads, *failed], known.otherwise)
    return replace(case, observation=replace(case.observation, coverage=coverage))


def _subject(test: PolicyTest, case: Case) -> ResourceId | None:
    """The id of the test's own object. Pairing may change an id, so the object is found as the first one read."""
    if not test.scenario.has_subject:
        return None
    declared = test.scenario.desired is not None
    if case.declaration.probes:
        return case.declaration.probes[0].id
    for first in (case.declaration if declared else case.observation).entries[:1]:
        for pair in case.domain.pair(case.declaration, case.observation, case.question).pairs:
            entries = (pair.desired,) if declared else pair.observed
            if any(entry and (entry.id == first.id or entry.origin is first.origin is not None) for entry in entries):
                return pair.id
    return None
