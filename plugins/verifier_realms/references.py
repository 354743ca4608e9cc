"""`${env:NAME}`, `${file:PATH}` and `${secret:...}` in values."""

from __future__ import annotations

import codecs
import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from verifier.plugin import Sealed, Sealer, Unknowable

PLACEHOLDER = Unknowable("it is a ${secret:...} placeholder", "Supply the secret, or leave it unmanaged.")
SECRET = re.compile(r"\$\{secret:[^}]*\}")
_REFERENCE = re.compile(r"\$\{(env|file):([^{}]+)\}")
_MAX_BYTES = 16 * 1024 * 1024
_UNREAD_FILE = "Create the file, as UTF-8 text, or correct the reference."


def map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: map_leaves(inner, change) for key, inner in value.items()}
    return [map_leaves(item, change) for item in value] if isinstance(value, list) else change(value)


def text_of(file: Path) -> str | None:
    """The file's text without a byte order mark. None unless it is a readable, regular text file."""
    try:
        if not file.is_file() or file.stat().st_size > _MAX_BYTES:
            return None
        data = file.read_bytes()
        return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except (OSError, ValueError):
        return None


def sealed(value: Any, sealer: Sealer) -> Sealed:
    """Seal as the core does, but without a final line end, which a file may or may not have."""
    return sealer.seal(json.dumps(_chomped(value) if isinstance(value, str) else value).encode())


def is_confidential(leaf: Any) -> bool:
    """A file that was not read counts too. In a stored render, only its next step tells it from an unset variable."""
    return isinstance(leaf, Sealed) or (isinstance(leaf, Unknowable) and leaf.next_step == _UNREAD_FILE)


def with_placeholders(value: Any) -> Any:
    return map_leaves(value, lambda leaf: PLACEHOLDER if isinstance(leaf, str) and SECRET.fullmatch(leaf) else leaf)


class Resolver:
    """Resolves in one pass, so what a variable or a file holds is never read as a reference."""

    def __init__(self, sealer: Sealer) -> None:
        self._sealer = sealer
        self.files: set[str] = set()
        """The real paths that were read."""
        self.contents: set[str] = set()

    def resolve(self, value: Any, *folders: Path) -> Any:
        """A relative file is looked for in each of `folders`."""
        return map_leaves(value, lambda leaf: self._text(leaf, folders) if isinstance(leaf, str) else leaf)

    def _text(self, text: str, folders: tuple[Path, ...]) -> Any:
        unresolved: dict[str, str] = {}
        confidential = False

        def content(found: re.Match[str]) -> str:
            nonlocal confidential
            source, name = found.groups()
            value = os.environ.get(name) if source == "env" else self._file(name, folders)
            if value is None:
                unresolved[found[0]] = source
            confidential |= source == "file"
            return value or ""

        resolved = _REFERENCE.sub(content, text)
        if unresolved:
            next_step = _UNREAD_FILE if "file" in unresolved.values() else "Set the variable, and verify again."
            return Unknowable(f"{', '.join(unresolved)} is not resolved", next_step)
        return sealed(resolved, self._sealer) if confidential else resolved

    def _file(self, name: str, folders: tuple[Path, ...]) -> str | None:
        file = next((each / name for each in folders if os.path.lexists(each / name)), None)
        if file is None or (text := text_of(file)) is None:
            return None
        self.files.add(os.path.realpath(file))
        self.contents.add(text.strip())
        return _chomped(text)


def _chomped(text: str) -> str:
    return text.removesuffix("\r\n") if text.endswith("\r\n") else text.removesuffix("\n")
