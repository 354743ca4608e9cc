"""The names of a project's environments and resources, as far as they are known without rendering or observing."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from verifier.model.errors import InputError
from verifier.model.report import Report, full_name
from verifier.model.sides import ResourceId
from verifier.project.file import Project, locate
from verifier.run.context import RunContext
from verifier.run.environments import environment_request
from verifier.run.observed import read_saved
from verifier.run.run import offline_run
from verifier.system import plugins
from verifier.system.cache import cache_home
from verifier.system.files import write_atomically


def environment_names(file: str | None) -> list[str]:
    with suppress(InputError):
        return list(Project.load(file).names)
    return []


def resource_names(file: str | None, environment: str | None) -> list[str]:
    """Each resource by its name alone and with its kind. Without an environment, those of all are given."""
    ids: list[ResourceId] = []
    with suppress(InputError):
        project = Project.load(file)
        for name in [environment] if environment else project.names:
            ids += _remembered(project.file, name) or _in_files(project, name)
    return sorted({name for id in ids for name in (id.name, full_name(id, group=False))})


def remember(file: str | None, report: Report) -> None:
    """Keeps the names in a report, because only a render could find them again."""
    if report.environment and report.resources and (memory := _memory(locate(file) or "", report.environment)):
        with suppress(OSError, InputError):
            memory.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(memory, json.dumps([each.id for each in report.resources]), private=True)


def _remembered(file: str, environment: str) -> list[ResourceId]:
    with suppress(OSError, ValueError, TypeError):
        if memory := _memory(file, environment):
            return [ResourceId(*map(str, each)) for each in json.loads(memory.read_bytes())]
    return []


def _memory(file: str, environment: str) -> Path | None:
    key = hashlib.sha256(ascii((os.path.realpath(file), environment)).encode()).hexdigest()
    return (home := cache_home()) and home / "names-v1" / key


def _in_files(project: Project, environment: str) -> Iterable[ResourceId]:
    """What plain manifests declare, and what saved evidence holds. Every source that runs a program is left out."""
    request, entries = environment_request(project, environment), []
    request = replace(request, question=replace(request.question, desired={}, target={}))
    # Another domain may need a program to read even its plain files.
    if request.desired and request.domain == plugins.DEFAULT_DOMAIN:
        with suppress(InputError):
            entries += offline_run(request).declaration.entries
    if request.observed and not entries:
        with suppress(InputError):
            entries += read_saved(RunContext(request))[0].entries
    return (entry.id for entry in entries)
