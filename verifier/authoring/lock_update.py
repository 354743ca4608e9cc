"""Bring a lock file up to date, or check that it is."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Literal

from verifier.authoring.new_lock import lock_changes, lock_content, lock_text, relocked
from verifier.model.errors import usage_error
from verifier.policy.lock import read_lock
from verifier.project.file import Project
from verifier.reading import read_file
from verifier.run.environments import environment_request
from verifier.run.options import Options, policy_request
from verifier.run.request import Request
from verifier.system.files import write_atomically


@dataclass(frozen=True, slots=True)
class LockUpdate:
    file: str
    state: Literal["current", "written", "outdated"]
    changes: list[str]
    existed: bool


def update_lock(options: Options, *, check: bool = False) -> LockUpdate:
    """With `check`, it writes nothing. Raises InputError."""
    file, requests, whole_project = _what_to_lock(options)
    old = read_lock(read_file(file), file) if os.path.lexists(file) else None
    content = relocked(requests, old, whole_project=whole_project)
    changes = list(lock_changes(lock_content(old), content))
    if changes and not check:
        write_atomically(file, lock_text(content))
    return LockUpdate(file, "current" if not changes else "outdated" if check else "written", changes, old is not None)


def _what_to_lock(options: Options) -> tuple[str, list[Request], bool]:
    """The lock's file, the requests whose policies it holds, and whether those are the whole project's."""
    file = None if options.lock is None else os.fspath(options.lock)
    if file in ("", "-"):
        raise usage_error("the lock must be a file", "Pass --lock FILE.")
    if any((options.policies, options.packs, options.enable, options.disable, options.domain, options.cel)):
        if file is None or options.project is not None:
            next_step = "Leave them out to lock the project, or pass --lock FILE and no --project."
            raise usage_error("a project's lock holds what its file says, not paths or flags", next_step)
        return file, [policy_request(options, use_project=False)], False
    project = Project.load(options.project)
    requests = [environment_request(project, name) for name in project.names] or [policy_request(options)]
    return file or project.lock_file, requests, True
