"""Whether policies hide a change that would be seen without them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from hypothesis import assume

from verifier.api import verify
from verifier.formats.inputs import as_sources
from verifier.model.finding import EXCUSABLE_CODES, FIELD_CODES
from verifier.model.report import Report
from verifier.model.verdict import Verdict
from verifier.output.terminal import render_report
from verifier.output.text import plain
from verifier.run.options import Sources
from verifier.testing.strategies import Change


def assert_not_hidden(
    change: Change,
    *,
    desired: Sources,
    policies: Sources = (),
    enable: str | Iterable[str] = (),
    related: Sources = (),
    **options: Any,
) -> None:
    """For use under `@given`. `related` are other observed objects; `options` go to `verifier.verify`.

    A change that makes no finding even without `policies` and `enable` proves nothing, so Hypothesis draws another.
    """
    __tracebackhide__ = True
    tested = {"policies": as_sources(policies), "enable": [enable] if isinstance(enable, str) else list(enable)}
    declared, others = as_sources(desired), as_sources(related)
    if not any(tested.values()):
        raise ValueError("give the `policies` to test, or `enable` one")

    def report(observed: dict[str, Any], **extra: Any) -> Report:
        return verify(desired=declared, observed=[observed, *others], **{"complete": True, **options, **extra})

    before = report(change.before, **tested)
    if before.verdict is Verdict.REFUSED or not before.coverage.get("observed"):
        raise AssertionError(f"the unchanged object cannot be compared\n{render_report(before)}")
    assume(_differences(report(change.after), FIELD_CODES) - _differences(report(change.before), FIELD_CODES))
    after = report(change.after, **tested)
    if not _differences(after, EXCUSABLE_CODES) - _differences(before, EXCUSABLE_CODES):
        rules = ", ".join(_new_rules(before, after)) or "the policies"
        raise AssertionError(plain(f"{change.path} was {change.action}, and that is hidden by {rules}"))


def _differences(report: Report, codes: tuple[str, ...]) -> set[tuple[object, ...]]:
    return {
        (resource.id, finding.code, finding.path, repr(finding.observed))
        for resource in report.resources
        for finding in resource.findings
        if finding.code in codes
    }


def _new_rules(before: Report, after: Report) -> list[str]:
    known = [excuse for resource in before.resources for excuse in resource.excused]
    ignoring = {excuse.rule for resource in after.resources for excuse in resource.excused if excuse not in known}
    equating = {rule for rule, count in after.equivalences.items() if count > before.equivalences.get(rule, 0)}
    return sorted(ignoring | equating)
