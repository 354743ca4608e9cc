"""Pick findings of a run, and write a policy that excuses them: a suggestion with its tests, or a baseline."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from verifier.authoring.baseline import ACCEPTABLE, baseline, baseline_name
from verifier.authoring.ignore_rules import policy_of
from verifier.authoring.reproduction import REPRODUCIBLE
from verifier.authoring.suggestion import Suggestion, default_name, suggest, write
from verifier.authoring.waivers import waivable, waivers_for
from verifier.engine.pins import holds_secrets
from verifier.fixes.choice import Candidate, Candidates, Picks, how_to_pick, picked, run_for
from verifier.formats.inputs import paths_among
from verifier.model.errors import usage_error
from verifier.model.times import parse_expiry, parse_time
from verifier.run.context import Progress
from verifier.run.request import Request
from verifier.run.run import Run
from verifier.secrets.key import local_key

_BASELINE_LASTS = "90d"


@dataclass(frozen=True, kw_only=True)
class PolicyWish:
    """The arguments of `verifier policy suggest` that say what to write. Raises InputError."""

    all: bool = False
    name: str | None = None
    reason: str = ""
    expires: str | None = None
    any_value: bool = False
    output: str | None = None

    def __post_init__(self) -> None:
        if self.name is not None and not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._/-]{0,199}", self.name):
            raise usage_error("--name is not a policy's name", "Use letters, digits and . _ / -, as in shop/scaling.")
        if self.all and not self.reason.strip():
            raise usage_error("a baseline needs a reason", "Say with --reason why its findings are accepted for now.")
        if self.all and self.any_value:
            raise usage_error("a baseline accepts only today's values", "Leave out --any-value, or --all.")


@dataclass(frozen=True, slots=True)
class NewPolicy:
    policy: dict[str, Any]
    files: list[str]
    """The policy's file, then that of its tests if it has any."""
    findings: list[str]
    """What each rule excuses, in words."""
    left: list[str]
    """The findings that a baseline was asked for and does not accept."""
    unpinned: list[str]
    """The findings whose rule accepts any value, though the user did not ask for that."""
    untested: Sequence[str]
    """The rules for which no test could be written."""
    local_pins: int
    """How many rules hold only under this machine's secret key."""
    has_reason: bool
    in_force: bool
    """Whether the file lies among the policies that the run reads."""


def run_to_excuse(request: Request, progress: Progress | None) -> Run:
    """A secret can be pinned only under a key that later runs have too. Raises InputError."""
    if request.secret_key_file is None:
        local_key(create=True)
    return run_for(request, progress)


def write_new_policy(run: Candidates, picks: Picks, wish: PolicyWish) -> NewPolicy:
    """Raises InputError."""
    reason, expires = wish.reason.strip(), _expiry(wish, run)
    left: list[Candidate] = []
    if wish.all and expires:
        chosen = _each_once(picked(run.found, picks))
        name = _free(wish.name or baseline_name(run), run)
        policy, excused = baseline(run, chosen, name, reason, expires)
        if not excused:
            raise usage_error("there is no finding that a baseline can accept", _takes(ACCEPTABLE))
        accepted = {each.finding.fingerprint for each in excused}
        waived = {(each.id, each.finding.check) for each in excused if each.finding.check}
        left = [each for each in chosen if each.finding.fingerprint not in accepted]
        suggestion, left = Suggestion(policy), [each for each in left if (each.id, each.finding.check) not in waived]
    else:
        excused = sorted(_picked(run, picks), key=lambda each: each.unexcused is None)
        differences = [each.unexcused for each in excused if each.unexcused]
        waivers = waivers_for(excused[len(differences) :], reason, expires)
        name = _free(wish.name or (default_name(differences) if differences else f"waiver-{waivers[0]['name']}"), run)
        suggestion = Suggestion(policy_of(name, []))
        if differences:
            suggestion = suggest(differences, name, reason, expires, run.request, pinned=not wish.any_value)
        suggestion.policy["rules"] += waivers
    paths = paths_among(run.request.policies)
    folder = next(filter(os.path.isdir, paths), "policies")
    file = Path(wish.output or os.path.relpath(Path(folder, f"{name.replace('/', '-')}.yaml")))
    rules = list(zip(excused, suggestion.policy["rules"], strict=True))
    unpinned = [
        each for each, rule in rules if each.unexcused and "values" not in rule and each.finding.code != "missing-live"
    ]
    keyed = [each for each, rule in rules if "values" in rule and _holds_secrets(each)]
    return NewPolicy(
        suggestion.policy,
        files=list(map(str, write(suggestion, file))),
        findings=list(map(str, excused)),
        left=list(map(str, left)),
        unpinned=[] if wish.any_value else list(map(str, unpinned)),
        untested=suggestion.untested,
        local_pins=len(keyed) if run.request.secret_key_file is None else 0,
        has_reason=bool(reason),
        in_force=any(file.resolve().is_relative_to(Path(each).resolve()) for each in paths),
    )


def _expiry(wish: PolicyWish, run: Candidates) -> date | None:
    if wish.expires is None and not wish.all:
        return None
    try:
        return parse_expiry(wish.expires or _BASELINE_LASTS, parse_time(run.report.evaluated_at))
    except ValueError as error:
        raise usage_error(str(error), "Pass --expires with a date such as 2031-03-01, or a duration.") from None


def _free(name: str, run: Candidates) -> str:
    library = run.case.library
    if any(policy.name == name for policy in library.own + library.in_force()):
        raise usage_error(f"there is a policy called {name} already", "Choose another --name.")
    return name


def _holds_secrets(each: Candidate) -> bool:
    return each.unexcused is not None and holds_secrets(each.unexcused.ruling.difference, each.unexcused.subject)


def _each_once(found: list[Candidate]) -> list[Candidate]:
    return list({each.finding.fingerprint: each for each in found}.values())


def _takes(codes: tuple[str, ...]) -> str:
    return f"It takes these: {', '.join(codes)}, and failed checks of your own predicates, apart from readiness."


def _picked(run: Candidates, picks: Picks) -> list[Candidate]:
    found = _each_once([each for each in run.found if each.unexcused and each.finding.code in REPRODUCIBLE])
    found += waivable(run, run.found)
    # A rule is often waived while it is still advisory, so that enforcing it later fails nothing.
    advised = waivable(run, [Candidate(each.resource, each.finding, None) for each in run.report.advisories])
    found += advised if not found or "fingerprint" in picks else []
    if not found:
        raise usage_error("there is no finding to suggest a rule for", _takes(REPRODUCIBLE))
    if not picks and len(found) > 1:
        message = f"there are {len(found)} findings, and none is picked"
        raise usage_error(message, f"Pass --all for a baseline. {how_to_pick(found)}")
    return picked(found, picks)
