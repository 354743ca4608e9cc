"""Pick findings of a run, and write a policy that excuses them, with its tests."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verifier.authoring.reproduction import REPRODUCIBLE
from verifier.authoring.suggestion import default_name, suggest, write
from verifier.fixes.choice import Candidate, Candidates, Picks, how_to_pick, picked
from verifier.formats.inputs import paths_among
from verifier.model.errors import usage_error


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


def write_new_policy(
    candidates: Candidates,
    picks: Picks,
    *,
    name: str | None = None,
    reason: str = "",
    output: str | None = None,
) -> NewPolicy:
    """Raises InputError."""
    chosen, library = _picked(candidates, picks), candidates.case.library
    differences = [each.unexcused for each in chosen if each.unexcused]
    name = name or default_name(differences)
    if any(policy.name == name for policy in library.own + library.in_force()):
        raise usage_error(f"there is a policy called {name} already", "Choose another --name.")
    suggestion = suggest(differences, name, reason.strip(), candidates.request)
    paths = paths_among(candidates.request.policies)
    folder = next(filter(os.path.isdir, paths), "policies")
    file = Path(output or os.path.relpath(Path(folder, f"{name.replace('/', '-')}.yaml")))
    files = list(map(str, write(suggestion, file)))
    in_force = any(file.resolve().is_relative_to(Path(each).resolve()) for each in paths)
    return NewPolicy(suggestion.policy, files, list(map(str, chosen)), bool(reason.strip()), in_force)


def _picked(candidates: Candidates, picks: Picks) -> list[Candidate]:
    excusable = (each for each in candidates.found if each.unexcused and each.finding.code in REPRODUCIBLE)
    found = list({each.finding.fingerprint: each for each in excusable}.values())
    if not found:
        raise usage_error("there is no finding to suggest a rule for", f"It takes these: {', '.join(REPRODUCIBLE)}.")
    if not picks and len(found) > 1:
        raise usage_error(f"there are {len(found)} findings, and none is picked", how_to_pick(found))
    return picked(found, picks)
