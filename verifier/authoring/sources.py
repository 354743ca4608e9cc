"""Which policy files a command works on, and which domain each of them is for."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from verifier.model.errors import InputError, usage_error
from verifier.policy.policy import TEST_KINDS
from verifier.project.file import Project
from verifier.reading import read_file
from verifier.run.options import FilePath
from verifier.system import plugins
from verifier.system.shipped_policies import TEST_SUFFIX


def policy_paths(given: Sequence[FilePath] | None, project: FilePath | Project | None = None) -> list[str]:
    """The given paths, else those of the project and of all its environments. Raises InputError."""
    if given:
        return [os.fspath(path) for path in given]
    if paths := (project if isinstance(project, Project) else Project.load(project)).policy_paths():
        return paths
    raise usage_error("the project names no policies", "Name files or folders, or list `policies` in verifier.yaml.")


def domain_of(file: Path, otherwise: str = plugins.DEFAULT_DOMAIN) -> str:
    """The domain that the file's tests name, or else the domain that ships the file, or else `otherwise`."""
    beside = file.with_name(file.name.removesuffix(".yaml") + TEST_SUFFIX)
    tests = beside if beside.is_file() else file
    with suppress(InputError):  # Whoever reads the file for its content reports its faults.
        for document in read_file(tests) if tests.is_file() else ():  # A pipe can be read only once.
            match document.value:
                case {"kind": kind, "domain": str(name)} if kind in TEST_KINDS:
                    return name
    return shipping_domain(file) or otherwise


def shipping_domain(file: Path) -> str | None:
    folders = set(file.resolve().parents)
    for name, make in plugins.domains().items():
        if any(each.resolve() in folders for each in make().policy_folders()):
            return name
    return None
