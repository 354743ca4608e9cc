"""The result of a verification in a test, a selection of its resources, and one resource."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from verifier.authoring.inquiry import Inquiry, Viewpoint
from verifier.authoring.query import Query
from verifier.model.finding import Excuse, Finding
from verifier.model.report import ResourceReport, full_name, is_called
from verifier.model.verdict import Verdict
from verifier.output.terminal import render_report
from verifier.output.text import counted, plain
from verifier.pytest_plugin.assertions import Assertions, ResourceAssertions
from verifier.pytest_plugin.failures import failure
from verifier.pytest_plugin.hidden_values import copy_for_test


class Result(Assertions):
    """One observation and its report. Nothing that is asked of it reads the target again."""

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
            return ResourceResult(self.report, self._inquiry, [self.report.resource(name)])
        except LookupError as error:
            cause = str(error)
        raise self._unmet(cause)

    def select(
        self, kind: str | None = None, *, namespace: str | None = None, labels: Mapping[str, str] | None = None
    ) -> ResourceSelection:
        """The resources that fit all that is given. Fails if there is none. The kind may be `Kind.group`."""

        def fits(inquiry: Inquiry, resource: ResourceReport) -> bool:
            return (
                (kind is None or is_called(resource.id, f"{kind}/{resource.name}"))
                and namespace in (None, resource.namespace)
                and (not labels or inquiry.has_labels(resource.id, labels))
            )

        if not isinstance(labels, Mapping | None):
            raise failure("`labels` takes a dict, such as {'app': 'web'}")
        if self._require_evidence().is_partial:
            raise self._unmet("a selection could lack resources, because the scope was not listed")
        found = self._ask(lambda inquiry: [each for each in self.report.resources if fits(inquiry, each)])
        if not found:
            asked = {"kind": kind, "namespace": namespace, "labels": labels}
            wanted = ", ".join(f"{key}={value!r}" for key, value in asked.items() if value is not None)
            kinds = ", ".join(sorted({each.kind for each in self.report.resources}))
            raise failure(plain(f"select({wanted}) found no resource; the report has these kinds: {kinds}"))
        return ResourceSelection(self.report, self._inquiry, found)

    def _excuses(self) -> list[Excuse]:
        return [excuse for resource in self.report.resources for excuse in resource.excused]

    def _ids(self) -> None:
        return None

    def _text(self) -> str:
        return render_report(self.report)


class ResourceSelection(ResourceAssertions):
    """Some of a result's resources, and at least one."""

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'resource')}: {self.verdict}>"

    def __len__(self) -> int:
        return len(self._resources)

    def __iter__(self) -> Iterator[ResourceResult]:
        return (ResourceResult(self.report, self._inquiry, [each]) for each in self._resources)


class ResourceResult(ResourceAssertions):
    """One resource of a result."""

    def __repr__(self) -> str:
        return f"<{plain(full_name(self._resources[0].id))}: {self.verdict}>"

    @property
    def kind(self) -> str:
        return self._resources[0].kind

    @property
    def namespace(self) -> str:
        return self._resources[0].namespace

    @property
    def name(self) -> str:
        return self._resources[0].name

    @property
    def observed(self) -> dict[str, Any]:
        """The live object, as a policy sees it. Fails if there is none."""
        return self._side("observed")

    @property
    def desired(self) -> dict[str, Any]:
        """The declared object with its defaults filled in, as a policy sees it. Fails if there is none."""
        return self._side("desired")

    def _side(self, side: str) -> dict[str, Any]:
        id = self._resources[0].id
        viewpoints: list[Viewpoint] = self._ask(lambda inquiry: inquiry.viewpoints(Query(side), id))
        if side == "observed" and len(viewpoints) > 1:
            raise self._unmet(f"{full_name(id)} has {len(viewpoints)} observed copies; assert_that() asks each of them")
        value: dict[str, Any] | None = self._ask(lambda _: copy_for_test(viewpoints[0].side(side)))
        if value is None:
            raise self._unmet(f"there is no {side} object for {full_name(id)}")
        return value
