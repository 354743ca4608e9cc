"""Which policy files a command works on."""

from __future__ import annotations

import os
from collections.abc import Sequence

from verifier.model.errors import usage_error
from verifier.project.file import Project
from verifier.run.options import FilePath


def policy_paths(given: Sequence[FilePath] | None, project: FilePath | Project | None = None) -> list[str]:
    """The given paths, else those of the project and of all its environments. Raises InputError."""
    if given:
        return [os.fspath(path) for path in given]
    if paths := (project if isinstance(project, Project) else Project.load(project)).policy_paths():
        return paths
    raise usage_error("the project names no policies", "Name files or folders, or list `policies` in verifier.yaml.")
