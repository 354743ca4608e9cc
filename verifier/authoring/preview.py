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
from verifier.model.finding import Excuse, Finding, unversioned
from verifier.model.report import Report, full_name
from verifier.model.verdict import Verdict, worst
from verifier.run.entry import judged
from verifier.run.request import Request
from verifier.run.run import case_for

FORMAT = "verifier.preview/v1"
EFFECTS = ("green", "laxer", "stricter", "advisory")
_WHOLE_RUN = ""


@dataclass(frozen=True, slots=True)
class _Outcome:
    findings: Sequence[Finding] = ()
    excuses: Sequence[Excuse] = ()
    verdict: str = "excused"
    """The default is for an object that is excused as a whole, which a report does not list as a resource."""
    advisories: Sequence[Finding] = ()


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
    outcomes |= {
        full_name(each.id): _Outcome(each.findings, each.excused, each.verdict.value) for each in report.resources
    }
    for excuse in report.excused:
        known = outcomes.get(name := excuse.resource or _WHOLE_RUN, _Outcome())
        outcomes[name] = replace(known, excuses=[*known.excuses, excuse])
    for advisory in report.advisories:
        known = outcomes.get(name := full_name(advisory.resource) if advisory.resource else _WHOLE_RUN, _Outcome())
        outcomes[name] = replace(known, advisories=[*known.advisories, advisory.finding])
    return outcomes


def _flips(before: Report, after: Report) -> Iterator[dict[str, Any]]:
    earlier, later = _outcomes(before), _outcomes(after)
    for name in sorted(earlier.keys() | later.keys()):
        old, new = earlier.get(name, _Outcome()), later.get(name, _Outcome())
        gone, come = _only_in(old, new), _only_in(new, old)
        if gone or come:
            green = not new.findings and (name != _WHOLE_RUN or after.verdict is Verdict.CONVERGED)
            effect = "green" if green else "laxer" if _is_laxer(old, new) else "stricter"
            yield {
                "effect": "advisory" if all(each["advisory"] for each in gone + come) else effect,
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
    return [
        *_described(one.findings, other.findings, other.excuses, advisory=False),
        *_described(one.advisories, other.advisories, other.excuses, advisory=True),
    ]


def _described(
    findings: Sequence[Finding], others: Sequence[Finding], excuses: Sequence[Excuse], *, advisory: bool
) -> list[dict[str, Any]]:
    """The findings that are not among the others, each with the rule that excuses it there."""
    shared = {(each.fingerprint, each.verdict) for each in others}
    rules = {(each.code, each.path, _unversioned(each.check)): each.rule for each in excuses}
    return [
        {
            "code": each.code,
            "verdict": each.verdict.value,
            "path": each.path,
            "check": each.check,
            "advisory": advisory,
            "excusedBy": rules.get((each.code, each.path, _unversioned(each.check))),
            "fingerprint": each.fingerprint,
        }
        for each in findings
        if (each.fingerprint, each.verdict) not in shared
    ]


def _unversioned(check: str | None) -> str | None:
    return check and unversioned(check)
