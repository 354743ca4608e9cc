"""The server behind an export command: its export, its identity and its version."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from verifier.plugin import (
    ANY,
    Coverage,
    EvidenceError,
    InputError,
    Observation,
    Problem,
    Question,
    Read,
    command_output,
    private_folder,
    sign_of_more_pages,
)
from verifier_realms.layout import MANIFEST, read_folder
from verifier_realms.settings import Kinds, ServerTarget

_FOLDER = "{dir}"
_ID = re.compile(r"[\w.:/@+=-]{1,200}")


def read_export(root: Path, kinds: Kinds) -> Observation:
    folder = read_folder(root, kinds, None)
    count = sum(not entry.notes.get("implied") for entry in folder.entries)
    sign = sign_of_more_pages([(folder.written_manifest, {"objects": count})])
    reads = (
        [Read(ANY, ANY, failure=f"in the export's {MANIFEST}, {sign}", next_step="Export every page.")] if sign else []
    )
    return Observation(folder.entries, Coverage(reads, "complete"), details=folder.manifest)


def export(question: Question, kinds: Kinds) -> Observation:
    target = ServerTarget.read(dict(question.target), "target")
    if not target.command or not any(_FOLDER in each for each in target.command):
        next_step = f"Pass --observed DIR, or set target.command, with {_FOLDER} for the folder that it must fill."
        raise InputError(Problem("there is no export to compare with", next_step, code="bad-usage"))
    started, identity = datetime.now(UTC), {}
    try:
        if target.id_command:
            id = command_output(target.id_command, question.base, target.timeout).text()
            if not _ID.fullmatch(id):
                raise EvidenceError("target.idCommand must print one word")
            identity = {"id": id, "proof": "id", "pinned": "yes" if target.id == id else "no"}
        with private_folder() as folder:
            command_output([each.replace(_FOLDER, folder) for each in target.command], question.base, target.timeout)
            observation = _read_fresh(Path(folder), kinds)
    except EvidenceError as error:
        failed = Read(ANY, ANY, failure=f"the export failed: {error}", next_step="Run the command yourself to see why.")
        observation = Observation([], Coverage([failed]))
    return replace(observation, source="live", target=identity, started=started, ended=datetime.now(UTC))


def _read_fresh(folder: Path, kinds: Kinds) -> Observation:
    try:
        return read_export(folder, kinds)
    except InputError as error:
        if error.problems[0].code == "newer-format":
            raise
        raise EvidenceError(str(error.problems[0]).replace(str(folder), _FOLDER)) from None


def check_versions(target: Mapping[str, Any], declared: Mapping[str, Any], exported: Mapping[str, Any]) -> None:
    """Refuse a tool that does not fit the server. The export's server version overrides a configured one."""
    tool = target.get("toolVersion") or declared.get("toolVersion") or exported.get("toolVersion")
    server = exported.get("serverVersion") or target.get("serverVersion") or declared.get("serverVersion")
    if tool and server:
        (major, minor), served = (tuple(map(int, re.findall(r"\d+", each)[:2])) for each in (tool, server))
        if served not in ((major, minor), (major, minor - 1)):
            message = f"the tool {tool} does not accept the server {server}"
            next_step = "Use a tool of the server's minor version, or of the next one."
            raise InputError(Problem(message, next_step, code="unsupported-version"))
