"""Make a new environment: pin its target, and write it into the project file."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from verifier.model.errors import InputError, Problem, usage_error
from verifier.project.file import ENVIRONMENT_NAME, Project
from verifier.project.insertion import NEW_PROJECT, with_environment
from verifier.reading import parse
from verifier.run.context import Progress
from verifier.run.environments import environment_request
from verifier.run.request import Request
from verifier.run.run import Run
from verifier.system.files import write_atomically


def add_environment(
    file: str, name: str, draft: dict[str, Any], progress: Progress | None = None
) -> tuple[dict[str, Any], list[str]]:
    """Gives the environment as it was written, and notes for the user. Writes nothing if it raises InputError."""
    if not ENVIRONMENT_NAME.fullmatch(name):
        raise usage_error(f"`{name}` cannot name an environment", "Use letters, digits and . _ / -")
    run = Run(_request(with_environment(_text_of(file), file, name, draft), file, name), progress)
    if run.domain.declares_objects and not run.declaration.entries:
        raise usage_error("the desired source holds no object", "Check the path, or the values that it is given.")
    proposal = run.domain.propose(run.request.question, run.declaration, run.tools)
    proposed = draft | {"target": proposal.target, "scope": proposal.scope}
    environment = {key: value for key, value in proposed.items() if value}
    # Read again, since someone may have edited the file while the target was asked.
    text = with_environment(_text_of(file), file, name, environment)
    _request(text, file, name)
    write_atomically(file, text)
    return environment, [*run.declaration.warnings, *proposal.notes]


def as_written(path: str, file: str) -> str:
    """A path from the working directory, as the project file states it. What is not on disk is left alone."""
    if not os.path.exists(path):
        return path
    folder = os.path.realpath(os.path.dirname(file))
    real = Path(path).resolve() if os.path.isdir(path) else Path(path).parent.resolve() / Path(path).name
    if os.path.isabs(path) and not real.is_relative_to(folder):
        return path
    return Path(os.path.relpath(real, folder)).as_posix()


def _request(text: str, file: str, name: str) -> Request:
    try:
        return environment_request(Project(parse(text, file), file), name)
    except InputError as error:  # The line numbers refer to a text that was never saved, so they are dropped.
        unplaced = (replace(each, file=None, line=None, code="bad-usage") for each in error.problems)
        raise InputError(unplaced) from None


def _text_of(file: str) -> str:
    try:
        text = Path(file).read_bytes().decode() if os.path.lexists(file) else ""
    except (OSError, ValueError):
        message, next_step = "it cannot be read as UTF-8 text", "Check its permissions and its encoding."
        raise InputError(Problem(message, next_step, file, code="unreadable-file")) from None
    if parse(text, file):
        return text
    return text + ("\n" if text and not text.endswith("\n") else "") + NEW_PROJECT
