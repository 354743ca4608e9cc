"""One side of `config compare`: an environment, an environment at a revision, or a path."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path as FilePath
from tempfile import TemporaryDirectory
from typing import Any

from verifier.model.coverage import Coverage
from verifier.model.errors import InputError, Problem, usage_error
from verifier.model.sides import Declaration, Entry, Observation, Pair, ResourceId
from verifier.policy.library import Library
from verifier.policy.path import Path, declared_steps
from verifier.project.file import Project, locate
from verifier.run.options import Options, policy_request, request_for
from verifier.run.run import Run, offline_run
from verifier.secrets.sealer import Sealer
from verifier.system.revisions import Revision


@dataclass(slots=True)
class Comparand:
    label: str
    environment: str | None
    run: Run
    declaration: Declaration
    library: Library
    """The current policies, even for an old revision, so that a withdrawn rule explains nothing."""
    unpacked: tuple[str, str] = ("", "")
    """For a revision: the temporary folder that it was copied to, and the text that replaces that in citations."""

    @property
    def namespace(self) -> str | None:
        """The default namespace. If the environment states none, it is the one that all its objects share."""
        used = {entry.id.namespace for entry in self.declaration.entries} - {""}
        only = used.pop() if self.environment and len(used) == 1 else None
        return self.run.request.question.scope.get("namespace") or only

    def objects(self) -> dict[ResourceId, list[Pair]]:
        nothing = Observation([], Coverage(otherwise="complete"))
        found: dict[ResourceId, list[Pair]] = {}
        for pair in self.run.domain.pair(self.declaration, nothing, self.run.request.question).pairs:
            if pair.desired:
                found.setdefault(pair.id, []).append(pair)
        return found

    def cite(self, entry: Entry | None, path: Path) -> dict[str, Any]:
        if entry is None or entry.origin is None:
            return {}
        return {"file": entry.origin.file.replace(*self.unpacked), "line": entry.origin.line_of(declared_steps(path))}


def read_comparand(text: str, options: Options, sealer: Sealer) -> Comparand:
    """Read one side. If the text is both an environment's name and a path, it means the environment."""
    project = Project.load(options.project) if locate(options.project) else None
    name, _, revision = text.partition("@")
    if not (project and text in project.names) and (os.path.lexists(text) or text == "-"):
        request = policy_request(options)
        run = offline_run(replace(request, desired=[text]), sealer)
        try:
            return Comparand(text, None, run, run.declaration, run.library)
        except InputError as error:
            raise InputError(map(_with_domain_hint, error.problems)) from None
    if project is None:
        raise usage_error(f"`{text}` is no file or folder, and there is no project", "Check it, or pass --project.")
    if not revision:
        run = offline_run(request_for(replace(options, environment=text)), sealer)
        return Comparand(text, text, run, run.declaration, run.library)
    today = policy_request(replace(options, environment=name if name in project.names else None))
    with TemporaryDirectory() as temporary:
        folder = FilePath(temporary).resolve()
        unpacked = f"{folder}{os.sep}", f"{revision}:"
        file = Revision(revision, project.folder).copy_to(folder, project.file)
        try:
            run = offline_run(request_for(replace(options, environment=name, project=file)), sealer)
            declaration = run.declaration
        except InputError as error:
            moved = (replace(each, file=each.file and each.file.replace(*unpacked)) for each in error.problems)
            raise InputError(moved) from None
    library = offline_run(replace(today, domain=run.request.domain), sealer).library
    return Comparand(text, name, run, declaration, library, unpacked)


def _with_domain_hint(problem: Problem) -> Problem:
    return replace(problem, next_step=f"{problem.next_step} {problem.domain_hint}") if problem.domain_hint else problem
