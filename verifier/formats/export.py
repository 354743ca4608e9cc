"""Write the files that a domain exports into a folder, and remove those left from the previous export."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path

from verifier.formats.envelope import EXPORT
from verifier.model.errors import InputError, Problem
from verifier.system.files import write_atomically

INDEX = ".verifier-export"
"""This file lists the files of the last export. The next export may replace or remove only those."""


def write_export(folder: Path, files: Mapping[str, str]) -> None:
    """Raises InputError."""
    try:
        earlier = _earlier(folder)
        # The names come from the target and the folder may hold links, so each path is checked to lie inside.
        root = Path(os.path.realpath(folder))
        for name in (*files, *earlier):
            if root not in Path(os.path.realpath(folder / name)).parents or name == INDEX:
                raise _refusal(f"the file `{name}` would not lie in the folder", folder)
        if taken := sorted(name for name in files.keys() - earlier if os.path.lexists(folder / name)):
            raise _refusal(f"`{taken[0]}` exists and is not from an earlier export", folder)
        folder.mkdir(parents=True, exist_ok=True)
        _write_index(folder, earlier | files.keys())  # If this run is cut short, the next still knows every file.
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / name, text, private=True)
        for name in earlier - files.keys():
            (folder / name).unlink(missing_ok=True)
            for parent in (folder / each for each in Path(name).parents[:-1]):
                if parent.is_dir() and not any(parent.iterdir()):
                    parent.rmdir()
        _write_index(folder, set(files))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise _refusal(f"it cannot be written: {reason.lower()}", folder) from None


def _earlier(folder: Path) -> set[str]:
    if not (folder / INDEX).exists():
        return set()
    index = json.loads((folder / INDEX).read_bytes())
    if not EXPORT.is_current(index, str(folder / INDEX)) or not isinstance(index.get("files"), list):
        raise _refusal(f"{INDEX} is not of the format {EXPORT.name}", folder)
    return set(map(str, index["files"]))


def _write_index(folder: Path, names: set[str]) -> None:
    write_atomically(folder / INDEX, json.dumps({"format": EXPORT.name, "files": sorted(names)}, indent=2) + "\n")


def _refusal(message: str, folder: Path) -> InputError:
    return InputError(Problem(message, EXPORT.again, str(folder), code="unwritable-file"))
