"""Failures that show the evidence and nothing else."""

from __future__ import annotations

import os
import traceback
from collections.abc import Callable, Iterable
from typing import TypeVar

import pytest

from verifier.model.errors import InputError
from verifier.model.finding import Finding
from verifier.model.report import Report, ResourceReport, full_name
from verifier.output.findings import described, finding_lines, indented
from verifier.output.summary import heading_lines
from verifier.output.terminal import title, worst_first
from verifier.output.text import plain

Value = TypeVar("Value")

# These findings about the whole run leave each resource's own evidence valid. Every other one invalidates it.
_ABOUT_OTHER_RESOURCES = ("scope-not-listed",)


class VerificationError(pytest.fail.Exception, AssertionError):  # type: ignore[name-defined,misc]
    """pytest shows no traceback for it: a test's source, arguments and locals may hold Secrets."""

    def __init__(self, text: str) -> None:
        pytest.fail.Exception.__init__(self, text.rstrip(), pytrace=False)


def guarded(work: Callable[[], Value]) -> Value:
    """An internal error shows its type and place only, since its text and frames may quote a secret."""
    try:
        return work()
    except InputError as error:
        refusal = failure("\n".join(plain(f"{each.message}. {each.next_step}") for each in error.problems))
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{frame.filename}:{frame.lineno}"
        refusal = VerificationError(f"internal error in verifier: {type(error).__name__} at {place}")
    raise refusal


def failure(text: str) -> VerificationError:
    """With no traceback shown, the text has to say which line of the test asked."""
    here = os.path.dirname(__file__)
    caller = next(frame for frame in reversed(traceback.extract_stack()) if os.path.dirname(frame.filename) != here)
    return VerificationError(f"{text.rstrip()}\n\nasserted at {caller.filename}:{caller.lineno}")


def doubts(report: Report) -> list[Finding]:
    """The findings about the whole run that make the verdict of every single resource unreliable."""
    # A check of the whole environment says nothing against the evidence.
    return [each for each in report.findings if each.code not in _ABOUT_OTHER_RESOURCES and not each.cited("check")]


def lines_of(findings: Iterable[Finding], resource: str | None = None) -> list[str]:
    return [line for each in worst_first(list(findings)) for line in finding_lines(each, resource=resource)]


def resource_text(report: Report, resource: ResourceReport) -> str:
    name = full_name(resource.id)
    lines = []
    if rejections := doubts(report):
        lines += [plain(f"the evidence for {name} is not accepted"), *indented(lines_of(rejections))]
    if resource.findings or not rejections:
        seen = [described(each, "type") for each in resource.evidence if each.get("type") == "observation"]
        lines += [title(resource.verdict, name, False), *indented(lines_of(resource.findings, name))]
        lines += indented([plain(f"observation: {each}") for each in seen if each])
    return "\n".join(lines)


def run_text(report: Report) -> str:
    return "\n".join([*heading_lines(report, False), *lines_of(report.findings)])
