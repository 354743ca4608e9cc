"""Waivers for failed checks: writing one, and finding the predicates that its tests need."""

from __future__ import annotations

import glob
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from verifier.authoring.ignore_rules import slug
from verifier.engine.waivers import WAIVABLE
from verifier.fixes.choice import Candidate, Candidates
from verifier.model.errors import InputError
from verifier.model.finding import unversioned
from verifier.policy.formats import Predicate
from verifier.policy.policy import Policy, read_policy
from verifier.policy.waivers import waived_checks
from verifier.project.file import Project, locate
from verifier.reading import Document, find_files, read_file


def waivable(run: Candidates, found: Sequence[Candidate]) -> list[Candidate]:
    """The failed checks of the user's own predicates, one for each object and check.

    Readiness is left out: a waiver has no values, so it would accept every later outage too.
    """
    own = {each.label for each in run.case.library.own if isinstance(each.body, Predicate) and not each.body.readiness}
    failed = {(each.id, each.finding.check or ""): each for each in found if each.finding.verdict in WAIVABLE}
    return [each for (_, check), each in failed.items() if check.partition("#")[0] in own]


def waivers_for(failed: Sequence[Candidate], reason: str, expires: date | None) -> list[dict[str, Any]]:
    rules = []
    for each in failed:
        check = unversioned(each.finding.check or "")
        stem = slug(*(each.id[1:] if each.id else ()), check.partition("#")[2])
        match = {"match": {key: glob.escape(value) for key, value in each.id._asdict().items()}} if each.id else {}
        rule = {"name": f"{stem}-{each.finding.fingerprint[:8]}", **match, "checks": [check], "reason": reason}
        rules.append(rule | ({"expires": expires.isoformat()} if expires else {}))
    return rules


def waived_predicates(file: Path) -> list[Document]:
    """The predicates that this file's waivers name and that it lacks, from its folder or else from the project."""
    own = list(_policies_in(file))
    wanted = {written.text.partition("#")[0] for policy in own for _, written in waived_checks(policy)}
    wanted -= {policy.name for policy in own}
    if not wanted:
        return []
    found: dict[str, Document] = {}
    for each in find_files([file.parent, *(Project.load(None).policy_paths() if locate(None) else ())]):
        for policy in _policies_in(Path(each.path)):
            if policy.name in wanted:
                found.setdefault(policy.name, policy.document)
    return list(found.values())


def _policies_in(file: Path) -> Iterator[Policy]:
    with suppress(InputError):  # Whoever reads the file for its content reports its faults.
        yield from (each for each in map(read_policy, read_file(file)) if isinstance(each, Policy))
