"""Rebuild an earlier version for a rollback, filling in the secret values that its plan left out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any

from verifier.change.plan import RedactedObject, Version
from verifier.change.versions import revealed
from verifier.domain.base import Domain
from verifier.domain.question import Tools
from verifier.formats.inputs import documents_of
from verifier.model.errors import InputError, Problem
from verifier.model.opaque import MASK, Sealed, Unknowable
from verifier.model.report import full_name
from verifier.model.sides import Declaration, ResourceId
from verifier.project.file import Project
from verifier.run.environments import environment_request
from verifier.run.request import Request
from verifier.run.run import Run, offline_run
from verifier.secrets.masks import shown_value
from verifier.secrets.sealer import Sealer
from verifier.system.revisions import Revision
from verifier.system.scratch import private_folder

PRESENT = "present"
GET_SECRETS = "Fetch that version's git revision, put its secrets back into the sources, or plan a new change instead."

Objects = dict[ResourceId, dict[str, Any]]


def restored_request(
    request: Request, project: Project, version: Version, sources: Sequence[dict[str, Any]], secrets_from: str | None
) -> Request:
    """`request` with `version` as its desired side. Raises InputError where a withheld value cannot be had."""
    donors = {} if secrets_from is None else _rendered(request, project, secrets_from)
    ids = [ResourceId(*each.id) for each in version.deployable]
    objects = [(id, _filled(each, donors.get(id))) for id, each in zip(ids, version.deployable, strict=True)]
    recorded = {ResourceId(*each.id): each for each in version.objects}
    question = replace(request.question, desired={})

    def declare(domain: Domain, tools: Tools) -> Declaration:
        documents = documents_of(domain.as_documents(objects, tools), "earlier version")
        entries = domain.declare(documents, question, tools).entries
        for entry, in_its_place in zip(entries, version.objects, strict=True):
            stored = recorded.get(entry.id, in_its_place)
            entry.value, entry.notes = deepcopy(entry.value), dict(stored.notes)
            for each in stored.withheld:
                if each.reason is not None:
                    _put(entry.value, each.path, Unknowable(each.reason, each.next_step))
        return Declaration(entries, deepcopy(list(sources)), deepcopy(version.details))

    return replace(request, desired=(), declare=declare)


def _rendered(request: Request, project: Project, secrets_from: str) -> Objects:
    if secrets_from == PRESENT:
        run = Run(replace(request, keep_written=True))
        return dict(revealed(run.domain, run.declaration, run.tools))
    with private_folder() as folder:
        file = Revision(secrets_from, project.folder).copy_to(Path(folder), project.file)
        then = environment_request(Project.load(file), str(request.question.environment))
        # The run is offline, because the target that the old project file names must not be contacted.
        run = offline_run(replace(request, desired=then.desired, question=then.question), Sealer(keeps_written=True))
        return dict(revealed(run.domain, run.declaration, run.tools))


def _filled(stored: RedactedObject, donor: dict[str, Any] | None) -> dict[str, Any]:
    if stored.notes.get("holdsSecrets"):
        # Only a render of the sources can tell where those values are, and keep them sealed.
        message = f"{full_name(ResourceId(*stored.id))} was rendered with values from a Secret"
        raise InputError(Problem(message, "Revert the commit, and plan that as a new change."))
    value = deepcopy(stored.value)
    for each in stored.withheld:
        if each.reason and len(each.path) == 1:
            message = f"{full_name(ResourceId(*stored.id))} was not recorded, because {each.reason}"
            raise InputError(Problem(message, "Plan a new change instead."))
        try:
            _put(value, each.path, _counterpart(stored.value, donor, each.path))
        except (LookupError, TypeError):
            place = ".".join(map(str, each.path))
            raise InputError(Problem(f"{full_name(ResourceId(*stored.id))} has no {place}", GET_SECRETS)) from None
    return value


def _counterpart(stored: Any, donor: Any, path: Sequence[str | int]) -> Any:
    for step in path:
        donor = donor[step if isinstance(step, str) else _position(stored, donor, step)]
        stored = stored[step]
    return _refilled(stored, donor) if isinstance(stored, str) and isinstance(donor, str) else donor


def _refilled(outline: str, donor: str) -> str:
    """Only the masked lines come from the donor, if it has as many of each form. The other lines may have changed."""
    lines, offered = outline.split("\n"), donor.split("\n")
    plain, found = set(lines), {}
    for line, count in Counter(each for each in lines if MASK in each).items():
        start = line.partition(MASK)[0]
        fitting = [each for each in offered if each.startswith(start) and each not in plain]
        if len(fitting) != count:
            return donor
        found[line] = iter(fitting)
    return "\n".join(next(found[line]) if line in found else line for line in lines) if found else donor


def _position(stored: list[Any], donor: list[Any], index: int) -> int:
    """Where the item stands in the donor's list. Items move between versions, so the index alone could be another's."""

    def names(items: list[Any]) -> list[Any]:
        return [each.get("name") if isinstance(each, dict) else None for each in items]

    name = names(stored)[index]
    if name is not None and names(stored).count(name) == names(donor).count(name) == 1:
        return names(donor).index(name)
    if _alike(stored, shown_value(donor)):
        return index
    raise LookupError


def _alike(stored: Any, shown: Any) -> bool:
    if isinstance(stored, dict) and isinstance(shown, dict):
        return stored.keys() == shown.keys() and all(_alike(inner, shown[key]) for key, inner in stored.items())
    if isinstance(stored, list) and isinstance(shown, list):
        return len(stored) == len(shown) and all(map(_alike, stored, shown))
    return stored in (shown, str(Sealed()), str(Unknowable("", "")))


def _put(holder: Any, path: Sequence[str | int], value: Any) -> None:
    for step in path[:-1]:
        holder = holder[step]
    holder[path[-1]] = value
