"""Add an environment to the text of a project file, leaving every other character as it is."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from textwrap import indent
from typing import Any

import yaml

from verifier.model.errors import InputError, Problem
from verifier.project.file import Project
from verifier.reading import parse

NEW_PROJECT = "apiVersion: verifier/v1\nkind: Project\nenvironments:\n"


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        # We read `y` and `1e3` as kubectl does, and PyYAML would leave them unquoted.
        is_word = re.fullmatch(r"(?:[A-Za-z/]|\.\.?/)[!-~]+", text)
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=None if is_word else '"')


_Dumper.add_representer(str, _Dumper.represent_text)


def with_environment(text: str, file: str, name: str, environment: dict[str, Any]) -> str:
    """The result is read back, and must hold exactly what the file held and the new environment."""
    project = Project(parse(text, file), file)
    if name in project.names:
        line = project.document.line_of(["environments", name])
        message, next_step = f"the environment {name} already exists", "Choose another name, or edit the file."
        raise InputError(Problem(message, next_step, file, line, "bad-usage"))
    before = project.document.value
    expected = before | {"environments": (before.get("environments") or {}) | {name: environment}}
    newline = "\r\n" if "\r\n" in text else "\n"
    with suppress(yaml.YAMLError):
        for place, addition in _insertions(text, {name: environment}):
            edited = text[:place] + addition.replace("\n", newline) + text[place:]
            with suppress(InputError):
                if [(each.value, each.duplicate_keys) for each in parse(edited, file)] == [(expected, [])]:
                    return edited
    next_step = f"Add it under `environments` by hand:\n{as_yaml({name: environment})}"
    raise InputError(
        Problem("an environment cannot be added to this layout without changing the rest", next_step, file)
    )


def as_yaml(value: dict[str, Any]) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize)


def _insertions(text: str, added: dict[str, Any]) -> Iterator[tuple[int, str]]:
    """Where the addition may go, and in what form, the best first."""
    root = yaml.compose(text, Loader=yaml.SafeLoader)
    pairs = root.value if root else []
    key, value = next(((key, value) for key, value in pairs if key.value == "environments"), (None, None))
    if key is None or value is None:
        yield len(text), ("" if text.endswith("\n") else "\n") + as_yaml({"environments": added})
    elif isinstance(value, yaml.MappingNode) and value.flow_style:
        yield text.index("{", value.start_mark.index) + 1, json.dumps(added)[1:-1] + (", " if value.value else "")
    else:
        has_some = isinstance(value, yaml.MappingNode)
        column = value.value[0][0].start_mark.column if has_some else key.start_mark.column + 2
        block = indent(as_yaml(added), " " * column)
        places = [text.find("\n", key.end_mark.index) + 1 or len(text)]
        if has_some:
            places.insert(0, _before_closing_comments(text, value.end_mark.index))
        for place in places:
            yield place, ("" if text[place - 1] == "\n" else "\n") + block


def _before_closing_comments(text: str, end: int) -> int:
    """Step back over blank lines and unindented comments, since they belong to the key that follows."""
    lines = text[:end].splitlines(keepends=True)
    while not lines[-1].strip() or lines[-1].startswith("#"):
        end -= len(lines.pop())
    return end
