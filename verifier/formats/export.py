"""Keep a folder equal to what a domain exports."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path

from verifier.model.errors import InputError, Problem
from verifier.system.files import write_atomically

FORMAT = "verifier.export/v1"
INDEX = ".verifier-export"
"""Lists the files of the last export, the only ones that the next may replace or remove."""


def write_export(folder: Path, files: Mapping[str, str]) -> None:
    """Raises InputError."""
    try:
        earlier = _earlier(folder)
        # Names come from the target, and links may lead anywhere.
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
    match json.loads((folder / INDEX).read_bytes()):
        case {"format": format, "files": list(names)} if format == FORMAT:
            return set(map(str, names))
    raise _refusal(f"{INDEX} is not of the format {FORMAT}", folder)


def _write_index(folder: Path, names: set[str]) -> None:
    write_atomically(folder / INDEX, json.dumps({"format": FORMAT, "files": sorted(names)}, indent=2) + "\n")


def _refusal(message: str, folder: Path) -> InputError:
    return InputError(Problem(message, "Export to a new folder.", str(folder), code="unwritable-file"))
