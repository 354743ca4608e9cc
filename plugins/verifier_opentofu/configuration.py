"""Digests of the files that a plan is made from. Credentials are left out, so that none can be guessed from one."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from verifier.plugin import InputError, Problem, digest, shown_value

MODULE_FILES = ("*.tf", "*.tf.json", "*.tofu", "*.tofu.json")
_VARIABLE_FILES = ("terraform.tfvars", "terraform.tfvars.json", "*.auto.tfvars", "*.auto.tfvars.json")
_LOCAL_SOURCE = re.compile(r'\bsource"?\s*[=:]\s*"(\.\.?/[^"$\0]*)"')
_BLOCK_START = re.compile(
    r"^(?=[ \t]*(?:(?:variable|resource|data|module|output|provider)[ \t][^=\n]*|locals\s*)\{)", re.M
)
_VARIABLE = re.compile(r'\s*variable\s+"?([\w-]+)')
_SENSITIVE = re.compile(r"\b(sensitive|ephemeral)\s*=\s*\"?true")
_ASSIGNMENT = re.compile(r"^[ \t]*([\w-]+)[ \t]*=", re.MULTILINE)


def digests(folder: Path, var_files: Sequence[Path]) -> dict[str, str]:
    """`files` covers the root module, the local modules that it calls, and the variable files that need no naming."""
    variables: dict[str, bool] = {}
    parts: dict[str, Any] = {}
    pending, seen = [folder], set[str]()
    while pending:
        module = pending.pop()
        if (real := os.path.realpath(module)) not in seen:
            seen.add(real)
            for file in _matching(module, MODULE_FILES):
                text = _text(file)
                parts[os.path.relpath(file, folder)] = _module_part(text, variables if module == folder else {})
                pending += [module / source for source in _LOCAL_SOURCE.findall(text)]
    parts |= {file.name: _values(_text(file), variables) for file in _matching(folder, _VARIABLE_FILES)}
    named = [_values(_text(file), variables) for file in var_files]
    return {"files": digest(parts)} | ({"varFiles": digest(named)} if named else {})


def _matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    found = (file for pattern in patterns for file in folder.glob(pattern))
    return sorted(file for file in found if not file.name.startswith(".") and file.is_file())


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace")
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "the path is not valid"
        raise InputError(Problem(f"it cannot be read: {cause}", "Check the path.", str(file))) from None


def _module_part(text: str, variables: dict[str, bool]) -> Any:
    """Also notes whether each variable is sensitive. Such a variable's block may hold a secret as its default."""
    with suppress(ValueError, RecursionError, AttributeError):
        module = json.loads(text)
        blocks = module.get("variable", {})
        found = {
            name: bool(re.search('"(sensitive|ephemeral)": "?true', json.dumps(each))) for name, each in blocks.items()
        }
        variables |= found
        return shown_value(module | {"variable": {name: found[name] or each for name, each in blocks.items()}})
    kept = []
    for block in _BLOCK_START.split(text):
        if variable := _VARIABLE.match(block):
            variables[variable[1]] = bool(_SENSITIVE.search(block))
        kept.append(variable[0] if variable and variables[variable[1]] else shown_value(block))
    return kept


def _values(text: str, variables: dict[str, bool]) -> Any:
    """Only those of variables that are declared, and not as sensitive."""
    try:
        given = dict(json.loads(text))
    except (ValueError, TypeError, RecursionError):
        given, name = {}, ""
        for line in text.splitlines():
            if (start := _ASSIGNMENT.match(line)) and (start[1] in variables or not line[0].isspace()):
                name = start[1]
            if not line.lstrip().startswith(("#", "//")):
                given.setdefault(name, []).append(line)
        # A key inside a sensitive map may be named like a variable, and must not end that map.
        if any(
            variables.get(name) and "".join(lines).count("{") != "".join(lines).count("}")
            for name, lines in given.items()
        ):
            return sorted(variables.keys() & given.keys())
        given = {name: "\n".join(lines) for name, lines in given.items()}
    return {name: shown_value(value, name) for name, value in given.items() if variables.get(name) is False}
