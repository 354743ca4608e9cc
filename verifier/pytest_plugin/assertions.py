"""What can be asserted of a whole report, of a selection and of one resource alike."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TypeVar

from verifier.authoring.check_outcomes import CheckOutcome, outcomes_of
from verifier.authoring.inquiry import Inquiry
from verifier.authoring.query import Query
from verifier.authoring.trace import answer
from verifier.model.finding import Excuse, Finding
from verifier.model.report import Advisory, Report, ResourceReport, full_name
from verifier.model.sides import ResourceId
from verifier.model.verdict import Verdict, worst
from verifier.output.findings import indented
from verifier.output.text import plain, shortened
from verifier.output.trace import render_trace
from verifier.pytest_plugin.failures import VerificationError, doubts, failure, guarded, resource_text

Value = TypeVar("Value")

_MAX_SHOWN = 10
_UNREAD_HINT = "A lookup sees only what this verification read. Name more kinds with verify(..., related=[...])."


class Assertions:
    def __init__(self, report: Report, inquiry: Inquiry | None) -> None:
        self.report, self._inquiry = report, inquiry

    @property
    def verdict(self) -> Verdict:
        raise NotImplementedError

    @property
    def findings(self) -> list[Finding]:
        raise NotImplementedError

    @property
    def advisories(self) -> list[Advisory]:
        """The advisory checks that failed, or could not be evaluated."""
        self._require_evidence()
        ids = self._ids()
        return [each for each in self.report.advisories if ids is None or each.resource in ids]

    def _excuses(self) -> list[Excuse]:
        raise NotImplementedError

    def _ids(self) -> Collection[ResourceId] | None:
        raise NotImplementedError

    def _text(self) -> str:
        raise NotImplementedError

    def __bool__(self) -> bool:
        """True only if converged, so that `assert verify(...)` cannot pass by accident."""
        return self.verdict is Verdict.CONVERGED

    def assert_converged(self) -> None:
        if self.verdict is not Verdict.CONVERGED:
            raise failure(self._text())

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

    def assert_passed(self, check: str) -> None:
        """`check` is `policy#name`, or a name that only one policy has. It must have run, and held, everywhere."""
        outcomes = self._ask(lambda inquiry: outcomes_of(inquiry, check, self._ids()))
        _fail_for([_outcome_lines(each) for each in outcomes if each.outcome != "passed"])

    def _require_evidence(self) -> Inquiry:
        if self._inquiry is None or doubts(self.report):
            raise failure(self._text())
        return self._inquiry

    def _ask(self, question: Callable[[Inquiry], Value]) -> Value:
        inquiry = self._require_evidence()
        return guarded(lambda: question(inquiry))

    def _unmet(self, expectation: str) -> VerificationError:
        return failure(f"{plain(expectation)}\n{self._text()}")


class ResourceAssertions(Assertions):
    """For one resource or several, and never for none."""

    def __init__(self, report: Report, inquiry: Inquiry | None, resources: Sequence[ResourceReport]) -> None:
        super().__init__(report, inquiry)
        self._resources = resources

    @property
    def verdict(self) -> Verdict:
        """If the report rejects its evidence, that decides the verdict, whatever the comparison showed."""
        return worst(finding.verdict for finding in self.findings)

    @property
    def findings(self) -> list[Finding]:
        return doubts(self.report) or [finding for each in self._resources for finding in each.findings]

    def assert_that(self, expression: str, *, in_policy: str | None = None) -> None:
        """The CEL expression must be true. `in_policy` names a policy whose `params` and `variables` it may read."""
        _fail_for(self._ask(lambda inquiry: list(self._breaches(inquiry, Query(expression, in_policy)))))

    def _breaches(self, inquiry: Inquiry, query: Query) -> Iterator[list[str]]:
        count = 0
        for resource in self._resources:
            for viewpoint in inquiry.viewpoints(query, resource.id):
                if viewpoint.subject.observed is None:  # Otherwise `!has(observed.x)` could hold of nothing at all.
                    yield [
                        plain(f"there is no observed object for {full_name(resource.id)}"),
                        resource_text(self.report, resource),
                    ]
                    continue
                step = answer(viewpoint, query.source, traced=False)
                if step.value is True:
                    continue
                count += 1
                if count <= _MAX_SHOWN:
                    step = answer(viewpoint, query.source, traced=True)
                what = "failed" if step.error else "is false" if step.value is False else "gives neither true nor false"
                hint = [_UNREAD_HINT] if step.error and inquiry.left_unread(query, resource.id) else []
                lines = [*render_trace(step).splitlines(), *hint]
                yield [plain(f"the expression {what} for {full_name(resource.id)}"), *indented(lines)]

    def _excuses(self) -> list[Excuse]:
        return [excuse for each in self._resources for excuse in each.excused]

    def _ids(self) -> Collection[ResourceId]:
        return {each.id for each in self._resources}

    def _text(self) -> str:
        shown = [each for each in self._resources if each.findings] or self._resources
        return _joined([[resource_text(self.report, each)] for each in shown])


def _outcome_lines(outcome: CheckOutcome) -> list[str]:
    read = [
        f"{path} => {shortened(json.dumps(value, ensure_ascii=False), 120)}" for path, value in outcome.values.items()
    ]
    title = f"expected {outcome.check} to pass on {outcome.where}, but its outcome is: {outcome.outcome}"
    return [plain(title), *indented([*map(plain, [*outcome.expression.splitlines(), *read])])]


def _fail_for(blocks: list[list[str]]) -> None:
    if blocks:
        raise failure(_joined(blocks))


def _joined(blocks: list[list[str]]) -> str:
    more = [f"... and {len(blocks) - _MAX_SHOWN:,} more"] if len(blocks) > _MAX_SHOWN else []
    return "\n".join([*(line for block in blocks[:_MAX_SHOWN] for line in block), *more])
