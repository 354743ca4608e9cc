"""The test files of policies as pytest's tests."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from verifier.model.errors import InputError
from verifier.model.finding import Finding
from verifier.output.terminal import render_report
from verifier.output.text import plain
from verifier.policy.policy import TEST_KINDS
from verifier.pytest_plugin.failures import VerificationError, guarded, lines_of
from verifier.reading import read_file

if TYPE_CHECKING:
    from verifier.authoring.policy_tests import PolicyTest
    from verifier.authoring.sketches import Sketch

_OUR_HEADING = re.compile(rb"""^(\xef\xbb\xbf|\{)?["']?apiVersion["']?: *["']?verifier/""", re.MULTILINE)


def is_ours(file: Path) -> bool:
    """Whether it is a verifier test file. One that does not parse counts, or its tests would be skipped in silence."""
    try:
        return any(_is_our_document(document.value) for document in read_file(file))
    except InputError:
        return bool(_OUR_HEADING.search(file.read_bytes()))


def _is_our_document(value: object) -> bool:
    if not isinstance(value, dict):
        return False
    if "apiVersion" not in value:
        return value.get("kind") in TEST_KINDS
    return str(value["apiVersion"]).startswith("verifier/")


def _policies_of(project: Path | None) -> list[str]:
    from verifier.project.file import Project, locate

    return Project.load(project).policy_paths() if project or locate(None) else []


class PolicyFile(pytest.File):
    def __init__(self, *, project: Path | None, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._project = project

    def collect(self) -> Iterator[pytest.Item]:
        from verifier.authoring.policy_tests import read_tests
        from verifier.authoring.sketches import SKETCH_KINDS
        from verifier.authoring.sources import domain_of

        try:
            kinds = (str(each.value.get("kind")) for each in read_file(self.path) if isinstance(each.value, dict))
            if kind := next((each for each in kinds if each in SKETCH_KINDS), None):
                yield from self._sketch_items(kind, domain_of(self.path))
                return
            tests, domain = read_tests(self.path), domain_of(self.path)
            policies = None if tests[0].sibling else _policies_of(self._project)
        except InputError as error:
            raise self.CollectError("\n".join(lines_of(map(Finding.refusal, error.problems)))) from None
        for test in tests:
            yield PolicyItem.from_parent(
                self, name=plain(test.scenario.name), test=test, policies=policies, domain=domain
            )

    def _sketch_items(self, kind: str, domain: str) -> Iterator[pytest.Item]:
        from verifier.authoring.policy_tests import sibling_of
        from verifier.authoring.sketches import read_sketches

        policies = [str(sibling)] if (sibling := sibling_of(self.path)) else _policies_of(self._project)
        for sketch in read_sketches(self.path, kind):
            name = plain(sketch.scenario.name)
            yield SketchItem.from_parent(self, name=name, sketch=sketch, policies=policies, domain=domain)


class SketchItem(pytest.Item):
    def __init__(self, *, sketch: Sketch, policies: list[str], domain: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._sketch, self._line, self._policies, self._domain = sketch, sketch.document.line or 1, policies, domain
        self.add_marker("verifier_policy")

    def runtest(self) -> None:
        from verifier.system.plugins import DEFAULT_ENGINE

        def mismatches() -> list[str]:
            try:
                return self._sketch.run(self._policies, self._domain, DEFAULT_ENGINE).mismatches
            except InputError as error:
                return list(map(str, error.problems))

        if found := guarded(mismatches):
            raise VerificationError("\n".join(map(plain, [*found, f"{self.path}:{self._line}"])))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._line - 1, self.name


class PolicyItem(pytest.Item):
    def __init__(self, *, test: PolicyTest, policies: list[str] | None, domain: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._test, self._policies, self._domain = test, policies, domain
        self.add_marker("verifier_policy")

    def runtest(self) -> None:
        from verifier.authoring.runner import run_test

        outcome = guarded(lambda: run_test(self._test, self._policies, domain=self._domain))
        if not outcome.passed:
            place = f"{self.path}:{self._test.document.line}"
            lines = [plain(line) for text in (*outcome.mismatches, place) for line in text.split("\n")]
            raise VerificationError("\n".join([*lines, "", render_report(outcome.report)]))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, (self._test.document.line or 1) - 1, self.name
