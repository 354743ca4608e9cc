"""Digests of the files that a plan is made from. Credentials are left out, so that none can be guessed from one."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from verifier.plugin import InputError, Problem, Sealed, Sealer, digest, near_miss, shown_value

MODULE_FILES = ("*.tf", "*.tf.json", "*.tofu", "*.tofu.json")
_VARIABLE_FILES = ("terraform.tfvars", "terraform.tfvars.json", "*.auto.tfvars", "*.auto.tfvars.json")
_LOCAL_SOURCE = re.compile(r'\bsource"?\s*[=:]\s*"(\.\.?/[^"$\0]*)"')
_BLOCK_START = re.compile(
    r"^(?=[ \t]*(?:(?:variable|resource|data|module|output|provider)[ \t][^=\n]*|locals\s*)\{)", re.M
)
_VARIABLE = re.compile(r'\s*variable\s+"?([\w-]+)')
_SENSITIVE = re.compile(r"\b(sensitive|ephemeral)\s*=\s*\"?true")
_ASSIGNMENT = re.compile(r"^[ \t]*([\w-]+)[ \t]*=", re.MULTILINE)
_FILE_CALL = re.compile(r'\b(?:template)?file(?:base64)?(?:md5|sha\d+)?\(\s*"(?:\$\{path\.(\w+)\}/)?([^"$\0]+)"')
_NO_NAMES = re.compile(r'"(?:\\.|[^"\\\n])*"|<<-?(\w+)\n.*?\n\s*\1\b|/\*.*?\*/|(?:#|//)[^\n]*', re.DOTALL)


def digests(folder: Path, var_files: Sequence[Path]) -> dict[str, str]:
    """`files` covers the root module, the local modules that it calls, and the automatically loaded variable files."""
    variables: dict[str, bool] = {}
    parts: dict[str, Any] = {}
    for file, text in _module_files(folder):
        parts[os.path.relpath(file, folder)] = _module_part(text, variables if file.parent == folder else {})
    parts |= {file.name: _values(_text(file), variables) for file in matching(folder, _VARIABLE_FILES)}
    named = [_values(_text(file), variables) for file in var_files]
    return {"files": digest(parts)} | ({"varFiles": digest(named)} if named else {})


def seals(folder: Path, var_files: Sequence[Path], sealer: Sealer) -> dict[str, Sealed]:
    """Keyed seals of the configuration. Unlike `digests`, they cover secrets and files that expressions read."""
    whole: list[Any] = [_text(file) for file in matching(folder, _VARIABLE_FILES)]
    for file, text in _module_files(folder):
        read = ((file.parent if root == "module" else folder) / name for root, name in _FILE_CALL.findall(text))
        whole.append([text, *map(_content, read)])
    parts = {"files": whole} | ({"varFiles": [*map(_text, var_files)]} if var_files else {})
    return {name: sealer.seal_scalar(digest(each)) for name, each in parts.items()}


def misspelt_variables(folder: Path, var_files: Sequence[Path]) -> dict[str, str]:
    """Each name that is set and not declared, with a close one that is declared and not set."""
    declared: dict[str, bool] = {}
    for file in matching(folder, MODULE_FILES):
        _module_part(_text(file), declared)
    given = {file: _names_set(_text(file)) for file in (*matching(folder, _VARIABLE_FILES), *var_files)}
    unset = declared.keys() - {name for names in given.values() for name in names}
    # A file outside the folder may also set the variables of other modules, so it is not checked.
    own = {name for file, names in given.items() if file.resolve().is_relative_to(folder.resolve()) for name in names}
    return {name: meant for name in sorted(own - declared.keys()) if (meant := near_miss(name, unset))}


def _names_set(text: str) -> list[str]:
    with suppress(ValueError, TypeError, RecursionError):
        return list(dict(json.loads(text)))
    names, depth = [], 0
    for line in _NO_NAMES.sub("", text).splitlines():
        if not depth and (start := _ASSIGNMENT.match(line)):
            names.append(start[1])
        depth += line.count("{") - line.count("}")
    return names


def _module_files(folder: Path) -> Iterator[tuple[Path, str]]:
    pending, seen = [folder], set[str]()
    while pending:
        module = pending.pop()
        if (real := os.path.realpath(module)) not in seen:
            seen.add(real)
            for file in matching(module, MODULE_FILES):
                yield file, (text := _text(file))
                pending += [module / source for source in _LOCAL_SOURCE.findall(text)]


def _content(file: Path) -> str | None:
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
    return None


def matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    found = (file for pattern in patterns for file in folder.glob(pattern))
    return sorted(file for file in found if not file.name.startswith(".") and file.is_file())


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace")
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "the path is not valid"
        raise InputError(Problem(f"it cannot be read: {cause}", "Check the path.", str(file))) from None


def _module_part(text: str, variables: dict[str, bool]) -> Any:
    """A module file without its secrets, for a digest. Records in `variables` whether each is sensitive."""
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
    """The values in a variable file, for those variables that are declared and not sensitive."""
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
