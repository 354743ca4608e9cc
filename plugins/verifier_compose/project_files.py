"""The files of the project in a folder, in the order in which Compose lays them over each other."""

from __future__ import annotations

import re
from pathlib import Path

from verifier.plugin import InputError, Problem

# Compose takes the first of each list that exists.
_BASES = ("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml")
_OVERRIDES = (
    "compose.override.yml",
    "compose.override.yaml",
    "docker-compose.override.yml",
    "docker-compose.override.yaml",
)
_SUFFIX_LETTERS = [sorted(each) for each in (".yaml", ".yml", ".json")]
_SERVICES = re.compile(rb'^(\xef\xbb\xbf)?services\s*:|^\s*[{].*"services"\s*:|^ {0,4}"services"\s*:', re.MULTILINE)
_NAME_THEM = "Name the project's files instead, in the order in which Compose is given them."


def files_in(folder: Path) -> list[Path]:
    """The files that Compose would read in this folder, in the order in which it merges them.

    Any other Compose file there is refused unless one of these refers to it, since the user may have meant it too.
    """
    try:
        names = sorted(each.name for each in folder.iterdir() if not each.name.startswith(".") and each.is_file())
        texts = {name: (folder / name).read_bytes() for name in names if _may_be_yaml(name)}
    except OSError as error:
        raise InputError(Problem(f"it cannot be read: {error.strerror}", _NAME_THEM, error.filename)) from None
    found = [
        name
        for name, text in texts.items()
        if name.startswith(("compose.", "docker-compose.")) or _SERVICES.search(text)
    ]
    bases, overrides = ([name for name in usual if name in texts][:1] for usual in (_BASES, _OVERRIDES))
    chosen = bases + overrides if bases else found if len(found) == 1 and not overrides else []
    if not chosen:
        raise InputError(Problem("this folder has no compose.yaml", _NAME_THEM, str(folder)))
    referring = b"\n".join(re.sub(rb"(^|\s)#.*", b"", texts[name]) for name in chosen)
    if others := [name for name in found if name not in chosen and name.encode() not in referring]:
        message = f"Compose would read only {' and '.join(chosen)} here, and not this file"
        raise InputError(Problem(message, _NAME_THEM, str(folder / name)) for name in others)
    return [folder / name for name in chosen]


def _may_be_yaml(name: str) -> bool:
    """Swapped letters count, so that a misspelt suffix hides no file."""
    return sorted(Path(name).suffix.lower()) in _SUFFIX_LETTERS
