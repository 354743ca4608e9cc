"""One test for each resource of an environment, all from one observation."""

from __future__ import annotations

import json
from collections.abc import Generator, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from verifier.formats.report_reader import report_from_json
from verifier.model.report import Report, ResourceReport
from verifier.output.advisories import advisory_lines
from verifier.output.json_report import render_json
from verifier.output.terminal import namer
from verifier.output.text import plain
from verifier.pytest_plugin.failures import VerificationError, guarded, resource_text, run_text
from verifier.pytest_plugin.results import ResourceResult

_HANDOVER = "verifier_reports"
_ADVISORIES = "verifier advisories"


class Environments:
    """Registered only when an environment is asked for."""

    def __init__(self, names: Sequence[str], project: Path | None, wait: str | None) -> None:
        self._names, self._project, self._wait = list(dict.fromkeys(names)), project, wait

    @cached_property
    def _answers(self) -> dict[str, dict[str, str]]:
        """For each environment, its `report` as JSON, or the `error` that kept it from having one."""
        return {name: self._answer(name) for name in self._names}

    def _answer(self, name: str) -> dict[str, str]:
        from verifier.api import verify

        try:
            return {"report": guarded(lambda: render_json(verify(name, project=self._project, wait=self._wait)))}
        except VerificationError as error:
            return {"error": str(error)}

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """Under xdist the controller observes, so that workers, restarted ones too, collect the same tests."""
        node.workerinput[_HANDOVER] = self._answers

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for outcome in ("passed", "failed"):
            for result in terminalreporter.getreports(outcome):
                for _, text in result.get_sections(f"Captured {_ADVISORIES}"):
                    terminalreporter.section(f"{_ADVISORIES}: {result.nodeid}")
                    terminalreporter.line(text)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        collected = yield
        if isinstance(collector, pytest.Session):
            handed_over = getattr(collector.config, "workerinput", {}).get(_HANDOVER)
            for name, answer in (handed_over or self._answers).items():
                label = plain(name)
                node = EnvironmentCollector.from_parent(
                    collector, name=label, nodeid=f"verifier::{label}", answer=answer
                )
                collected.result.append(node)
        return collected


class EnvironmentCollector(pytest.Collector):
    def __init__(self, *, answer: dict[str, str], **arguments: Any) -> None:
        super().__init__(**arguments)
        self._answer = answer
        self.add_marker("verifier_environment")

    def collect(self) -> Iterator[pytest.Item]:
        if "error" in self._answer:
            raise self.CollectError(self._answer["error"])
        report = report_from_json(json.loads(self._answer["report"]))
        yield RunItem.from_parent(self, name="report", report=report)
        name_of = namer(report)
        for resource in report.resources:
            yield ResourceItem.from_parent(self, name=plain(name_of(resource.id)), report=report, resource=resource)


class _ReportItem(pytest.Item):
    def __init__(self, *, report: Report, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.report = report

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.name} in {plain(self.report.environment or '')}"


class RunItem(_ReportItem):
    """The test for findings about the whole run, which belong to no resource."""

    def runtest(self) -> None:
        for warning in self.report.warnings:
            self.add_report_section("call", "verifier warning", plain(warning))
        if advised := advisory_lines(self.report.advisories):
            # A warning would fail a suite that runs with `-W error`, and an advisory must fail nothing.
            self.add_report_section("call", _ADVISORIES, "\n".join(advised))
        if self.report.findings or not self.report.resources:
            raise VerificationError(run_text(self.report))


class ResourceItem(_ReportItem):
    def __init__(self, *, resource: ResourceReport, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._resource = resource
        self._result = ResourceResult(self.report, None, [resource])
        self.user_properties.append(("verdict", self._result.verdict.value))

    def runtest(self) -> None:
        if not self._result:
            raise VerificationError(resource_text(self.report, self._resource))
