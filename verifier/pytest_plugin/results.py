"""The `verify` fixture, and the assertions on what it gives."""

from __future__ import annotations

import inspect
import traceback
from pathlib import Path
from typing import Any

from verifier import api
from verifier.model.finding import Excuse, Finding
from verifier.model.report import Report, ResourceReport, full_name
from verifier.model.verdict import Verdict, worst
from verifier.output.terminal import render_report
from verifier.output.text import plain
from verifier.pytest_plugin.failures import VerificationError, doubts, guarded, resource_text


class Verify:
    def __init__(self, project: Path | None) -> None:
        self._project = project

    def __repr__(self) -> str:
        return "verify"

    def __call__(self, *arguments: Any, **options: Any) -> Result:
        try:
            given = inspect.signature(api.verify).bind(*arguments, **options).arguments
        except TypeError as error:
            given, misuse = None, str(error)
        if given is None:
            raise _failure(f"verify() {misuse}")
        if given.get("environment") is not None:
            given.setdefault("project", self._project)
        return Result(guarded(lambda: api.verify(**given)))


class _Assertions:
    """What can be asserted of a whole report and of one resource alike."""

    report: Report

    @property
    def verdict(self) -> Verdict:
        raise NotImplementedError

    @property
    def findings(self) -> list[Finding]:
        raise NotImplementedError

    def _excuses(self) -> list[Excuse]:
        raise NotImplementedError

    def _text(self) -> str:
        raise NotImplementedError

    def __bool__(self) -> bool:
        """True only if converged, so that `assert verify(...)` cannot pass by accident."""
        return self.verdict is Verdict.CONVERGED

    def assert_converged(self) -> None:
        if self.verdict is not Verdict.CONVERGED:
            raise _failure(self._text())

    def assert_verdict(self, verdict: Verdict | str) -> None:
        if self.verdict != verdict:
            raise self._unmet(f"expected {verdict}, but it is {self.verdict}")

    def assert_finding(self, code: str, *, path: str | None = None) -> Finding:
        """Returns the first finding with this code and, if given, this path as the report prints it."""
        for finding in self.findings:
            if finding.code == code and path in (None, finding.path):
                return finding
        raise self._unmet(f"expected a finding {code}" + (f" at {path}" if path else ""))

    def assert_excused(self, path: str, *, rule: str | None = None) -> Excuse:
        """`rule` is a rule's name, or `policy@version#name`."""
        self._require_evidence()
        for excuse in self._excuses():
            if excuse.path == path and rule in (None, excuse.rule, excuse.rule.partition("#")[2]):
                return excuse
        raise self._unmet(f"expected {path} to be excused" + (f" by {rule}" if rule else ""))

    def _require_evidence(self) -> None:
        if doubts(self.report):
            raise _failure(self._text())

    def _unmet(self, expectation: str) -> VerificationError:
        return _failure(f"{plain(expectation)}\n{self._text()}")


class Result(_Assertions):
    def __init__(self, report: Report) -> None:
        self.report = report

    def __repr__(self) -> str:
        return f"<verification: {self.verdict}>"

    @property
    def verdict(self) -> Verdict:
        return self.report.verdict

    @property
    def findings(self) -> list[Finding]:
        return self.report.all_findings()

    def resource(self, name: str) -> ResourceResult:
        """`Kind/name` or `Kind/namespace/name`. Fails unless the report has exactly one such."""
        try:
            return ResourceResult(self.report, self.report.resource(name))
        except LookupError as error:
            cause = str(error)
        raise self._unmet(cause)

    def _excuses(self) -> list[Excuse]:
        return [excuse for resource in self.report.resources for excuse in resource.excused]

    def _text(self) -> str:
        return render_report(self.report)


class ResourceResult(_Assertions):
    def __init__(self, report: Report, resource: ResourceReport) -> None:
        self.report, self._resource = report, resource

    def __repr__(self) -> str:
        return f"<{plain(full_name(self._resource.id))}: {self.verdict}>"

    @property
    def verdict(self) -> Verdict:
        """If the report rejects its evidence, that decides the verdict, whatever the comparison showed."""
        return worst(finding.verdict for finding in self.findings)

    @property
    def findings(self) -> list[Finding]:
        return doubts(self.report) or self._resource.findings

    def _excuses(self) -> list[Excuse]:
        return self._resource.excused

    def _text(self) -> str:
        return resource_text(self.report, self._resource)


def _failure(text: str) -> VerificationError:
    """With no traceback shown, the text has to say which line of the test asked."""
    caller = next(
        frame for frame in reversed(traceback.extract_stack()) if frame.filename != _failure.__code__.co_filename
    )
    return VerificationError(f"{text.rstrip()}\n\nasserted at {caller.filename}:{caller.lineno}")
