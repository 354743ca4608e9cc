"""Pick findings of a run, and write a policy that excuses them, with its tests."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from verifier.authoring.reproduction import REPRODUCIBLE
from verifier.authoring.suggestion import default_name, suggest, write
from verifier.authoring.unexcused import Unexcused
from verifier.engine.evaluation import Case
from verifier.formats.inputs import paths_among
from verifier.model.errors import usage_error
from verifier.model.report import Report, full_name, is_called
from verifier.policy.pattern import Reach, parse_pattern
from verifier.run.context import Progress
from verifier.run.entry import judged
from verifier.run.request import Request
from verifier.run.run import case_for

_LISTED = 20


@dataclass(frozen=True, slots=True)
class Candidates:
    """A run, with each difference in it that no rule excused."""

    request: Request
    case: Case
    report: Report
    unexcused: list[Unexcused]


@dataclass(frozen=True, slots=True)
class NewPolicy:
    policy: dict[str, Any]
    files: list[str]
    """The policy's file, then that of its tests."""
    findings: list[str]
    """What each rule excuses, in words."""
    has_reason: bool
    in_force: bool
    """Whether the file lies among the policies that the run reads."""


def check_policy_name(name: str | None) -> None:
    if name is not None and not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._/-]{0,199}", name):
        raise usage_error("--name is not a policy's name", "Use letters, digits and . _ / -, as in shop/scaling.")


def find_candidates(request: Request, at: datetime | None = None, progress: Progress | None = None) -> Candidates:
    seen: list[Unexcused] = []
    case = case_for(request, progress)
    report = judged(replace(case, watch=lambda *told: seen.append(Unexcused(*told))), at)
    return Candidates(request, case, report, seen)


def write_new_policy(
    candidates: Candidates,
    picks: Mapping[str, Sequence[str]],
    *,
    name: str | None = None,
    reason: str = "",
    output: str | None = None,
) -> NewPolicy:
    """`picks` has values for any of `resource`, `path` and `fingerprint`. Raises InputError."""
    picked, library = _picked(candidates.unexcused, picks), candidates.case.library
    name = name or default_name(picked)
    if any(policy.name == name for policy in library.own + library.in_force()):
        raise usage_error(f"there is a policy called {name} already", "Choose another --name.")
    suggestion = suggest(picked, name, reason.strip(), candidates.request)
    paths = paths_among(candidates.request.policies)
    folder = next(filter(os.path.isdir, paths), "policies")
    file = Path(output or os.path.relpath(Path(folder, f"{name.replace('/', '-')}.yaml")))
    files = list(map(str, write(suggestion, file)))
    in_force = any(file.resolve().is_relative_to(Path(each).resolve()) for each in paths)
    return NewPolicy(suggestion.policy, files, list(map(_described, picked)), bool(reason.strip()), in_force)


def _picked(seen: list[Unexcused], given: Mapping[str, Sequence[str]]) -> list[Unexcused]:
    def fits(flag: str, value: str, each: Unexcused) -> bool:
        if flag == "path":
            return parse_pattern(value).reach(each.ruling.difference.path) is Reach.COVERS
        return is_called(each.subject.pair.id, value) if flag == "resource" else each.finding.fingerprint == value

    # When several copies of an object share a finding, the report lists it once. Only that one has a fingerprint.
    reported = (each for each in seen if each.finding.fingerprint)
    found = list({each.finding.fingerprint: each for each in reported if each.finding.code in REPRODUCIBLE}.values())
    if not found:
        raise usage_error("there is no finding to suggest a rule for", f"It takes these: {', '.join(REPRODUCIBLE)}.")
    choices = "; ".join(f"{each.finding.fingerprint} {_described(each)}" for each in found[:_LISTED])
    next_step = f"Pick with --resource, --path or --fingerprint: {choices}{'; ...' * (len(found) > _LISTED)}"
    if not given and len(found) > 1:
        raise usage_error(f"there are {len(found)} findings, and none is picked", next_step)
    try:
        picked = [each for each in found if all(any(fits(flag, one, each) for one in given[flag]) for flag in given)]
        idle = [(flag, one) for flag in given for one in given[flag] if not any(fits(flag, one, x) for x in picked)]
    except ValueError as error:
        raise usage_error(f"--path is not valid: {error}", "Copy the path from the report.") from None
    if idle:
        raise usage_error(f"no finding fits {' and '.join(f'--{flag} {one}' for flag, one in idle)}", next_step)
    return picked


def _described(each: Unexcused) -> str:
    return " ".join(filter(None, [full_name(each.subject.pair.id, group=False), each.finding.code, each.finding.path]))
