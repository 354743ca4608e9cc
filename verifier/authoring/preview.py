"""What a change of policies flips on saved evidence.

No value or message is passed on: one side may leave in the clear what the other calls secret.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from verifier.formats.inputs import paths_among
from verifier.model.errors import InputError, Problem, usage_error
from verifier.model.finding import Excuse, Finding
from verifier.model.report import Report, full_name
from verifier.model.verdict import Verdict, worst
from verifier.run.entry import judged
from verifier.run.request import Request
from verifier.run.run import case_for

FORMAT = "verifier.preview/v1"
EFFECTS = ("green", "laxer", "stricter")
_WHOLE_RUN = ""


@dataclass(frozen=True, slots=True)
class _Outcome:
    findings: Sequence[Finding] = ()
    excuses: Sequence[Excuse] = ()
    verdict: str = "excused"
    """The default is for an object that is excused as a whole, which a report does not list as a resource."""


def preview(questions: Sequence[tuple[Request, Request]], at: datetime) -> dict[str, list[dict[str, Any]]]:
    """Verify each pair of requests, from before and after the change, and list what flips.

    Resources that turn green come first. Raises InputError.
    """
    runs, flips = [], list[dict[str, Any]]()
    for earlier, later in questions:
        _require_files(later)
        after = _report(later, at, "after")
        before = _report(earlier, at, "before")
        runs.append(
            {
                "environment": after.environment,
                "before": before.verdict.value,
                "after": after.verdict.value,
                "resources": len(_outcomes(before).keys() | _outcomes(after).keys()) - 1,
                "policiesChanged": before.policies["digest"] != after.policies["digest"],
            }
        )
        flips += _flips(before, after)
    return {"runs": runs, "flips": sorted(flips, key=lambda flip: EFFECTS.index(flip["effect"]))}


def _require_files(request: Request) -> None:
    if request.observed is None:
        raise usage_error("a preview needs saved evidence", "Save it with `verifier observe`, and pass --observed.")
    for path in paths_among([*request.desired, *request.observed, *request.policies]):
        if path == "-" or (os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))):
            raise usage_error(f"a preview reads its inputs twice, and {path} is a stream", "Save it to a file.")


def _report(request: Request, at: datetime, side: str) -> Report:
    # A preview is meant for old evidence and for drafts that are not yet locked, so neither is refused.
    request = replace(request, question=replace(request.question, max_age=None), lock=None)
    try:
        report = judged(case_for(request), at)
        if not report.policies:
            raise InputError(Problem(each.message, each.next_step, code=each.code) for each in report.findings)
    except InputError as error:
        where = f"{side} the change" + (f", in {name}" if (name := request.question.environment) else "")
        raise InputError(replace(each, message=f"{where}: {each.message}") for each in error.problems) from None
    return report


def _outcomes(report: Report) -> dict[str, _Outcome]:
    outcomes = {_WHOLE_RUN: _Outcome(report.findings, (), worst(each.verdict for each in report.findings).value)}
    outcomes |= {str(excuse.resource): _Outcome((), [excuse]) for excuse in report.excused}
    return outcomes | {
        full_name(each.id): _Outcome(each.findings, each.excused, each.verdict.value) for each in report.resources
    }


def _flips(before: Report, after: Report) -> Iterator[dict[str, Any]]:
    earlier, later = _outcomes(before), _outcomes(after)
    for name in sorted(earlier.keys() | later.keys()):
        old, new = earlier.get(name, _Outcome()), later.get(name, _Outcome())
        gone, come = _only_in(old, new), _only_in(new, old)
        if gone or come:
            green = not new.findings and (name != _WHOLE_RUN or after.verdict is Verdict.CONVERGED)
            yield {
                "effect": "green" if green else "laxer" if _is_laxer(old, new) else "stricter",
                "environment": after.environment,
                "resource": name or None,
                "before": old.verdict,
                "after": new.verdict,
                "gone": gone,
                "new": come,
            }


def _is_laxer(old: _Outcome, new: _Outcome) -> bool:
    severities = {each.fingerprint: each.verdict.severity for each in new.findings}
    return any(severities.get(each.fingerprint, 0) < each.verdict.severity for each in old.findings)


def _only_in(one: _Outcome, other: _Outcome) -> list[dict[str, Any]]:
    shared = {(each.fingerprint, each.verdict) for each in other.findings}
    rules = {(each.code, each.path): each.rule for each in other.excuses}
    return [
        {
            "code": each.code,
            "verdict": each.verdict.value,
            "path": each.path,
            "check": next((f"{cited['policy']}#{cited['name']}" for cited in each.cited("check")), None),
            "excusedBy": rules.get((each.code, each.path)),
            "fingerprint": each.fingerprint,
        }
        for each in one.findings
        if (each.fingerprint, each.verdict) not in shared
    ]
