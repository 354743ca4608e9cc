"""One side of `config compare`: an environment, an environment at a revision, or a path."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path as FilePath
from typing import Any

from verifier.model.coverage import Coverage
from verifier.model.errors import InputError, Problem, usage_error
from verifier.model.report import full_name
from verifier.model.sides import Declaration, Entry, Observation, Pair, Pairing, ResourceId
from verifier.policy.library import Library
from verifier.policy.path import Path, declared_steps
from verifier.project.file import Project, locate
from verifier.run.options import Options, policy_request, request_for
from verifier.run.request import Request
from verifier.run.run import Run, offline_run
from verifier.secrets.sealer import Sealer
from verifier.system.revisions import Revision
from verifier.system.scratch import private_folder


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
    commit: str | None = None

    @property
    def namespace(self) -> str | None:
        """The default namespace. If the environment states none, it is the one that all its objects share."""
        used = {entry.id.namespace for entry in self.declaration.entries} - {""}
        only = used.pop() if self.environment and len(used) == 1 else None
        return self.run.request.question.scope.get("namespace") or only

    def pairing(self) -> Pairing:
        nothing = Observation([], Coverage(otherwise="complete"))
        return self.run.domain.pair(self.declaration, nothing, self.run.request.question)

    def unrendered(self) -> list[tuple[str, str]]:
        """The name of each application whose objects are missing from the declaration, and the reason."""
        pairing = self.pairing()
        found = [(full_name(pair.id), each) for pair in pairing.pairs for each in pair.findings]
        found += [(each.path or "", each) for each in pairing.findings]
        return [(name, each.message.replace(*self.unpacked)) for name, each in found if each.code == "not-rendered"]

    def objects(self) -> dict[ResourceId, list[Pair]]:
        found: dict[ResourceId, list[Pair]] = {}
        for pair in self.pairing().pairs:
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
    return environment_at(project, name if revision else text, revision or None, options, sealer)


def environment_at(project: Project, name: str, revision: str | None, options: Options, sealer: Sealer) -> Comparand:
    """An environment as a git revision declares it, or as the files do now. No target is read."""
    if revision is None:
        run = offline_run(request_for(replace(options, environment=name)), sealer)
        return Comparand(name, name, run, run.declaration, run.library)
    today = policy_request(replace(options, environment=name if name in project.names else None))
    then = Revision(revision, project.folder)
    with private_folder() as temporary:
        folder = FilePath(temporary).resolve()
        copy, file = then.copy_in(folder), then.copy_to(folder, project.file)
        unpacked = f"{copy}{os.sep}", f"{revision}:"
        try:
            request = request_for(replace(options, environment=name, project=file))
            run = offline_run(_with_outside_paths(request, copy, then.top), sealer)
            declaration = run.declaration
        except InputError as error:
            raise InputError(_cited_at(each, unpacked) for each in error.problems) from None
    for entry in declaration.entries:
        # A tool may have made a relative path absolute, as Compose does for a mount.
        both = [entry.value, entry.written]
        entry.value, entry.written = _mapped(both, lambda text: text.replace(str(copy), str(then.top)))
    library = offline_run(replace(today, domain=run.request.domain), sealer).library
    return Comparand(f"{name}@{revision}", name, run, declaration, library, unpacked, then.commit)


def _with_outside_paths(request: Request, copy: FilePath, top: FilePath) -> Request:
    """A relative path that leaves the repository, such as another checkout, means the same in a revision's copy."""
    base = request.question.base.resolve()

    def placed(text: str) -> str:
        inside = os.path.relpath(base / text, copy) if text.startswith(os.pardir) else ""
        return os.path.normpath(top / inside) if inside.startswith(os.pardir) else text

    return replace(request, question=replace(request.question, desired=_mapped(dict(request.question.desired), placed)))


def _mapped(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _mapped(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [_mapped(item, change) for item in value]
    return change(value) if type(value) is str else value


def _cited_at(problem: Problem, unpacked: tuple[str, str]) -> Problem:
    file = problem.file and problem.file.replace(*unpacked)
    return replace(problem, message=problem.message.replace(*unpacked), file=file)


def _with_domain_hint(problem: Problem) -> Problem:
    return replace(problem, next_step=f"{problem.next_step} {problem.domain_hint}") if problem.domain_hint else problem
