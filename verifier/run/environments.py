"""The request that an environment of `verifier.yaml` stands for, now or at a git revision."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from verifier.domain.question import Question
from verifier.formats.inputs import NamespacedPath, Source
from verifier.model.times import parse_duration
from verifier.project.file import Project
from verifier.run.request import Request
from verifier.system import plugins

if TYPE_CHECKING:
    from verifier.system.revisions import Revision


def environment_request(project: Project, name: str) -> Request:
    """Raises InputError."""
    environment = project.environment(name)
    observed, key_file = environment.observed, environment.secret_key_file
    max_age = parse_duration(environment.max_age) if environment.max_age else None
    rendered = {key: value for key, value in environment.desired.items() if key != "paths"}
    return Request(
        Question(rendered, environment.target, environment.scope, name, max_age, project.folder, [name]),
        desired=[_source(project, each) for each in environment.desired.get("paths", ())],
        observed=[project.path(observed.file)] if observed else None,
        complete=bool(observed and observed.complete),
        policies=project.policies + [project.path(each) for each in environment.policies],
        domain=environment.domain,
        cel=environment.cel or plugins.DEFAULT_ENGINE,
        secret_key_file=project.path(key_file) if key_file else None,
        written_selection=(environment.selection(), project.document.child(["environments", name])),
        packs=project.packs + environment.packs,
        lock=project.lock,
        project=project,
        probes=project.probes(name) if environment.probes else (),
    )


def _source(project: Project, written: str | dict[str, str]) -> Source:
    if isinstance(written, str):
        return project.path(written)
    path = project.path(written["path"])
    return NamespacedPath(path, written["namespace"]) if written.get("namespace") else path


def earlier_request(revision: Revision, now: Request, project: Project | None, more: Sequence[str]) -> Request:
    """`now` with the policies, packs and selection of that revision. `more` are the policy paths that flags name."""
    paths, packs, written = list(more), [], None
    if project and (documents := revision.documents([project.file])):
        then, name = Project(documents, project.file), now.question.environment
        paths, packs = then.policies + paths, then.packs
        if name is not None and name in then.names:
            earlier = environment_request(then, name)
            paths = [*map(str, earlier.policies), *more]
            packs, written = list(earlier.packs), earlier.written_selection
    return replace(now, policies=revision.documents(paths), packs=packs, selection=None, written_selection=written)
