"""The proven edit that accepts a recorded finding."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from verifier.fixes.adoption import Adoption, adoption_of
from verifier.fixes.choice import candidates_in, choose
from verifier.model.errors import InputError
from verifier.project.file import Project
from verifier.run.environments import environment_request
from verifier.run.run import Run
from verifier.secrets.excerpt import excerpt

AsDiff = Callable[[Adoption], str]


def acceptance_of(finding: dict[str, Any], project: Project, as_diff: AsDiff) -> dict[str, Any]:
    """The `diff` with its first `file` and `line` and any `notes`, or else why there is none, as `notAdopted`.

    The target is read again. A decision does not depend on that, so a failure is only a reason.
    """
    try:
        run = Run(environment_request(project, finding["environment"]))
        found = candidates_in(run.request, run.case())
        now = [each.finding for each in found.found if each.finding.fingerprint == finding["fingerprint"]]
        if not now:
            return {"notAdopted": f"a new run is {found.report.verdict.value} and does not have this finding"}
        if finding["observed"] not in (now[0].observed, excerpt(now[0].observed)):
            return {"notAdopted": "the observed value has changed since it was recorded"}
        adoption = adoption_of(run, choose(found, {"fingerprint": [finding["fingerprint"]]}))
    except InputError as error:
        return {"notAdopted": str(error.problems[0])}
    if not adoption.changes:
        return {"notAdopted": adoption.left[0].reason}
    first = adoption.changes[0]
    hunk = first.hunks[0]
    line = hunk.old_start + next(at for at, each in enumerate(hunk.lines, 1) if not each.startswith(" "))
    return {
        "file": os.path.relpath(first.source.path),
        "line": line,
        "diff": as_diff(adoption),
        "notes": adoption.notes,
    }
