"""Add an environment to the text of a project file, leaving every other character as it is."""

from __future__ import annotations

from typing import Any

from verifier.model.errors import InputError, Problem
from verifier.project.file import Project
from verifier.reading import parse
from verifier.reading.edits import edited
from verifier.reading.value_text import as_yaml

NEW_PROJECT = "apiVersion: verifier/v1\nkind: Project\nenvironments:\n"


def with_environment(text: str, file: str, name: str, environment: dict[str, Any]) -> str:
    """Raises InputError."""
    project = Project(parse(text, file), file)
    if name in project.names:
        line = project.document.line_of(["environments", name])
        message, next_step = f"the environment {name} already exists", "Choose another name, or edit the file."
        raise InputError(Problem(message, next_step, file, line, "bad-usage"))
    before = project.document.value
    expected = before | {"environments": (before.get("environments") or {}) | {name: environment}}
    try:
        return edited(text, file, {0: expected})
    except InputError:
        message = "an environment cannot be added to this layout without changing the rest"
        next_step = f"Add it under `environments` by hand:\n{as_yaml({name: environment})}"
        raise InputError(Problem(message, next_step, file)) from None
