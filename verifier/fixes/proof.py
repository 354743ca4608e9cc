"""Render edited sources again, and judge them against the observation that gave the findings."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from operator import eq
from pathlib import Path
from typing import Any

from verifier.domain.drafts import adopt_into
from verifier.domain.fixes import Mismatch
from verifier.domain.question import Question
from verifier.engine.differ import Differ
from verifier.engine.evaluation import Case
from verifier.fixes.choice import Candidate, Candidates, Choice, candidates_in
from verifier.fixes.mirror import Mirror, mirror_of
from verifier.formats.inputs import paths_among
from verifier.model.errors import InputError, Problem
from verifier.model.report import full_name
from verifier.model.schema import ABSENT
from verifier.model.sides import Observation, ResourceId
from verifier.model.times import parse_time
from verifier.policy.path import Item, format_path
from verifier.policy.path import Path as FieldPath
from verifier.project.file import Project
from verifier.reading import read_file
from verifier.run.environments import environment_request
from verifier.run.request import Request
from verifier.run.run import Run, offline_run
from verifier.system import plugins

Texts = Mapping[str, str]
"""The new content of each edited file, by its absolute path."""
Carriers = Sequence[tuple[ResourceId, tuple[str | int, ...]]]


def unproven(reason: str) -> InputError:
    return InputError(Problem(reason, "Edit the source by hand."))


def in_order(mismatch: Mismatch) -> tuple[int, bool, int]:
    """The order in which no edit moves an item that a later one looks for."""
    last = mismatch.path[-1]
    if isinstance(last, Item) and last.desired is ABSENT:
        return -len(mismatch.path), True, last.index
    return -len(mismatch.path), False, -(last.desired_index or 0) if isinstance(last, Item) else 0


class _Rehearsal(Run):
    """A run that renders from a mirror, and has the observation of another run."""

    def __init__(self, original: Run, request: Request, observation: Observation) -> None:
        super().__init__(request)
        self.domain, self.library, self.key_id = original.domain, original.library, original.key_id
        self.tools = replace(original.tools, progress=self.tools.progress)
        self._observation = observation

    def observe(self) -> Observation:
        if not (self._observation.deployed and self.request.observed is None):
            return self._observation
        # What a deploy tool's records add depends on the files, so they are read again. The objects stay the same.
        again = super().observe()
        return replace(self._observation, deployed=again.deployed, details=again.details)


class Prover:
    """Its methods raise InputError with the reason why the edits are not proven."""

    def __init__(self, run: Run, choice: Choice) -> None:
        self._run, self._before = run, choice.run
        self._chosen = {id(each.finding): each for each in choice.mismatches}
        self._paths = source_paths_of(run.request)
        self._elsewhere: dict[str, Any] = {}

    def adopted_by(
        self, texts: Texts, aims: Sequence[Mismatch], carriers: Carriers
    ) -> tuple[list[Mismatch], list[str]]:
        """The chosen mismatches that go, which include the `aims`, and the names of the carriers that now differ.

        Nothing else in the render has changed.
        """
        with mirror_of(texts, self._paths) as mirror:
            try:
                rehearsal = _Rehearsal(self._run, self._in(mirror, self._run.request), self._before.case.observation)
                at = parse_time(self._before.report.evaluated_at)
                after = candidates_in(rehearsal.request, rehearsal.case(), at)
            except InputError as error:
                said = error.problems[0].message.replace(str(mirror.path("/")), "")
                raise unproven(f"the edited sources do not render: {said}") from None
        gone, new = _lacking(self._before, after), _lacking(after, self._before)
        if not {id(each.finding) for each in aims} <= {id(each.finding) for each in gone}:
            raise unproven("the finding stays after the edit, so something else sets the field")
        for each in new:
            if not (each.unexcused and _is_carried(each.id, each.unexcused.ruling.difference.path, carriers)):
                raise unproven(f"the edit would cause another finding: {each}")
        if others := [each for each in gone if each.unexcused and id(each.finding) not in self._chosen]:
            raise unproven(f"the edit would also adopt {others[0]}, which was not chosen")
        self._check_render(after.case, gone, carriers)
        behind = sorted({full_name(each.id, group=False) for each in new if each.id})
        return [self._chosen[id(each.finding)] for each in gone if each.unexcused], behind

    def other_environments(self, texts: Texts) -> list[str]:
        """The other environments of the project that these edits change, or may change."""
        found = []
        for name, (request, paths) in self._others.items():
            shares = not set(paths).isdisjoint(self._paths)
            if shares or any(Path(file).is_relative_to(path) for file in texts for path in paths):
                if name not in self._elsewhere:
                    self._elsewhere[name] = self._rendered(request)
                with mirror_of(texts, paths) as mirror:
                    after = self._rendered(self._in(mirror, request))
                if after is None:
                    found.append(f"perhaps {name}")
                elif after != self._elsewhere[name]:
                    found.append(name)
        return found

    @cached_property
    def _others(self) -> dict[str, tuple[Request, list[Path]]]:
        project, found = self._run.request.project, {}
        for name in project.names if project else ():
            if project and name != self._run.request.question.environment:
                try:
                    request = environment_request(project, name)
                    found[name] = request, source_paths_of(request)
                except InputError:  # It cannot be verified as it is, so no edit changes its verdict.
                    continue
        return found

    def _rendered(self, request: Request) -> dict[ResourceId, Any] | None:
        try:
            return {each.id: each.value for each in offline_run(request, self._run.tools.sealer).declaration.entries}
        except InputError:
            return None

    def _in(self, mirror: Mirror, request: Request) -> Request:
        """The project file may be among the edited ones, and the request holds what that said before."""
        project, name = request.project, request.question.environment
        if project and name and environment_request(project, name).question.desired == request.question.desired:
            edited = Project(read_file(mirror.path(project.file)), project.file)
            desired = environment_request(edited, name).question.desired
            request = replace(request, question=replace(request.question, desired=desired))
        return mirror.request(request)

    @cached_property
    def _declared(self) -> dict[ResourceId, Any]:
        return _declared_in(self._before.case)

    def _check_render(self, case: Case, gone: Sequence[Candidate], carriers: Carriers) -> None:
        """Findings do not show a change to an excused field, or to an object that is missing."""
        before, after = self._declared, _declared_in(case)
        for resource in before.keys() ^ after.keys():
            raise unproven(f"the edit would add, rename or drop {full_name(resource, group=False)}")
        adopted = [(self._chosen[id(each.finding)], each.unexcused.subject) for each in gone if each.unexcused]
        subjects = {mismatch.pair.id: subject for mismatch, subject in adopted}
        expected = before | {resource: deepcopy(before[resource]) for resource in subjects}
        for mismatch in sorted((mismatch for mismatch, _ in adopted), key=in_order):
            adopt_into(expected[mismatch.pair.id], mismatch)
        for resource, steps in carriers:
            if resource in after:
                after[resource], expected[resource] = (_without(each[resource], steps) for each in (after, expected))
        for resource, value in after.items():
            if value == expected[resource]:
                continue
            name = full_name(resource, group=False)
            if not (subject := subjects.get(resource)):
                raise unproven(f"the edit would also change {name}")
            for each in Differ(subject.evaluate_setting).compare(value, expected[resource], subject.shape):
                if each.desired != each.observed:
                    raise unproven(f"the edit would also change {name} {format_path(each.path)}")


def _is_carried(resource: ResourceId | None, path: FieldPath, carriers: Carriers) -> bool:
    """The map that holds a carrier's part may be new too, so a path above the part counts."""
    steps = [step if isinstance(step, str) else step.index for step in path]
    parts = (part for id, part in carriers if id == resource)
    return bool(steps) and any(all(map(eq, steps, part)) for part in parts)


def _without(value: Any, steps: tuple[str | int, ...]) -> Any:
    step, rest = steps[0], steps[1:]
    if isinstance(value, list) and isinstance(step, int):
        return [_without(item, rest) if index == step else item for index, item in enumerate(value)]
    if not isinstance(value, dict) or step not in value:
        return value
    inner = _without(value[step], rest) if rest else None
    return {key: each for key, each in value.items() if key != step} | ({step: inner} if inner else {})


def for_domain(question: Question) -> Question:
    """Without the sources that the core reads itself."""
    own = {key: value for key, value in question.desired.items() if key not in ("layers", "package")}
    return replace(question, desired=own)


def source_paths_of(request: Request) -> list[Path]:
    paths: list[str | Path] = [
        *paths_among(request.desired),
        *plugins.new_domain(request.domain).source_paths(for_domain(request.question)),
    ]
    paths += [request.question.base / each for each in _texts_in(request.question.desired.get("layers"))]
    return list({Path(place(each)) for each in paths for place in (os.path.abspath, os.path.realpath)})


def _texts_in(layers: Any) -> list[str]:
    return [os.path.expanduser(each if isinstance(each, str) else each["path"]) for each in layers or ()]


def _declared_in(case: Case) -> dict[ResourceId, Any]:
    pairs = case.domain.pair(case.declaration, case.observation, case.question).pairs
    return {pair.id: pair.desired.value for pair in pairs if pair.desired}


def _lacking(run: Candidates, other: Candidates) -> list[Candidate]:
    """The findings of `run` that the other does not have."""
    there, lacking = Counter(map(_identity, other.found)), []
    for each in run.found:
        there[key := _identity(each)] -= 1
        if there[key] < 0:
            lacking.append(each)
    return lacking


def _identity(each: Candidate) -> Hashable:
    """A fingerprint may hold an item's declared position, which changes when an item above it is adopted."""
    if not each.unexcused:
        return each.finding.fingerprint, each.finding.verdict
    path = each.unexcused.ruling.difference.path
    steps = [step if isinstance(step, str) else step.observed_index for step in path]
    removed = each.finding.desired if None in steps else None
    return each.id, each.finding.code, *steps, repr(removed)
