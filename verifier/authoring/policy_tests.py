"""The PolicyTest file format."""

from __future__ import annotations

import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from verifier.model.errors import InputError, Problem
from verifier.model.times import parse_time
from verifier.policy.field_types import Text
from verifier.policy.policy import Policy, read_policy
from verifier.policy.validation import Strict, check_api_version, validated
from verifier.reading import Document, read_file
from verifier.system.shipped_policies import TEST_SUFFIX

_CODE = "invalid-test"
_REFERENCE = "docs/policies.md"

Object = Annotated[dict[str, Any], Field(min_length=1)]
Time = Annotated[datetime, BeforeValidator(lambda value: parse_time(str(value)))]


class ExpectedFinding(Strict):
    """Describes a finding. A key that is left out matches any value."""

    code: Text | None = None
    check: Text | None = None
    path: Text | None = None
    cost: Text | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.model_dump(exclude_none=True):
            raise ValueError("give at least one of `code`, `check`, `path` and `cost`")
        return self


class Expectation(Strict):
    verdict: Literal["converged", "pending", "drift", "unknown", "refused"] | None = None
    findings: list[ExpectedFinding] | None = None
    differences: list[ExpectedFinding] | None = None
    excused: Annotated[list[Text], Field(min_length=1)] | None = None
    unchecked: list[Text] | None = None
    advisories: list[ExpectedFinding] | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.model_dump(exclude_none=True):
            raise ValueError(
                "give at least one of `verdict`, `findings`, `differences`, `advisories`, `excused` and `unchecked`"
            )
        return self


class Scenario(Strict):
    name: Text
    desired: Object | None = None
    live: dict[str, Any] | None = None
    observed: Object | None = None
    related: list[Object] = Field(default_factory=list)
    also_declared: list[Object] = Field(default_factory=list)
    unreadable: list[Text] = Field(default_factory=list)
    scope: dict[str, Any] = Field(default_factory=dict)
    complete: bool = True
    params: dict[str, dict[str, Any]] = Field(default_factory=dict)
    enable: list[Text] = Field(default_factory=list)
    environment: Text | None = None
    at: Time | None = None
    expect: Expectation

    @property
    def states_observed(self) -> bool:
        """Also true of `observed: null`, which says that the object is missing."""
        return "observed" in self.model_fields_set

    @property
    def has_subject(self) -> bool:
        """A test of a check of the whole environment needs no object of its own."""
        return self.desired is not None or self.observed is not None

    @model_validator(mode="after")
    def _has_one_subject(self) -> Self:
        if not self.has_subject and (self.live is not None or not (self.related or self.also_declared)):
            raise ValueError("give `desired`, `observed` or both; or, to test the whole environment, `related`")
        if self.live is not None and self.states_observed:
            raise ValueError("give `live` (a patch on `desired`) or `observed`, not both")
        return self


class PolicyTestFile(Strict):
    api_version: Literal["verifier/v1"]
    kind: Literal["PolicyTest"]
    domain: Text | None = None
    tests: Annotated[list[Scenario], Field(min_length=1)]


@dataclass(frozen=True, slots=True)
class PolicyTest:
    scenario: Scenario
    document: Document
    """Where the scenario is written."""
    sibling: Path | None
    """`x.yaml`, for a test in `x.test.yaml`."""
    opt_in: tuple[str, ...]
    """The sibling's policies that are off unless enabled."""


def read_tests(path: str | os.PathLike[str]) -> list[PolicyTest]:
    """Raises InputError with all of the file's faults."""
    file = Path(path)
    found = scenarios_of(file, PolicyTestFile)
    sibling = sibling_of(file)
    opt_in = _opt_in_policies(sibling) if sibling else ()
    return [PolicyTest(scenario, document, sibling, opt_in) for scenario, document in found]


def scenarios_of(file: Path, model: type[Strict]) -> list[tuple[Any, Document]]:
    """The tests in a file, each with its document. `model` is a format with a list of named `tests`."""
    problems: list[Problem] = []
    found: list[tuple[Any, Document]] = []
    for document in read_file(file):
        try:
            found += _scenarios_in(document, model)
        except InputError as error:
            problems += error.problems
    lines: dict[str, Document] = {}
    for scenario, document in found:
        if (first := lines.setdefault(scenario.name, document)) is not document:
            message = f"the test at line {first.line} has the same name"
            problems.append(Problem(message, "Rename one.", document.file, document.line, _CODE))
    if not found and not problems:
        problems.append(Problem("there are no tests in it", f"Add one; see {_REFERENCE}.", str(file), code=_CODE))
    if problems:
        raise InputError(problems)
    return found


def _scenarios_in(document: Document, model: type[Strict]) -> list[tuple[Any, Document]]:
    if isinstance(document.value, dict):
        check_api_version(document)
    scenarios = dict(validated(model, document, code=_CODE, reference=_REFERENCE))["tests"]
    return [(scenario, document.child(["tests", index])) for index, scenario in enumerate(scenarios)]


def sibling_of(file: Path) -> Path | None:
    sibling = file.with_name(file.name.removesuffix(TEST_SUFFIX) + ".yaml")
    return sibling if file.name.endswith(TEST_SUFFIX) and sibling.is_file() else None


def _opt_in_policies(file: Path) -> tuple[str, ...]:
    policies = map(read_policy, read_file(file))
    return tuple(each.name for each in policies if isinstance(each, Policy) and each.body.metadata.opt_in)
