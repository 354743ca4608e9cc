"""The files that a build may read: those below one folder, and no others."""

from __future__ import annotations

import os
import posixpath
from pathlib import Path

from verifier.plugin import InputError, Problem

_LARGEST_FILE = 64 * 1024 * 1024
_STAY_INSIDE = "A repository's paths and links must stay inside it. Move the file into it, or correct the path."


class FileTree:
    """Paths are written from the root with `/`, and the root itself is `.`."""

    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.realpath(root))

    def real(self, path: str | Path) -> Path:
        """The place with its links resolved, which need not exist. Raises InputError if it is outside."""
        real = None if "\0" in str(path) else Path(os.path.realpath(self.root / path))
        if real is None or not real.is_relative_to(self.root):
            raise _outside(os.path.relpath(self.root / path, self.root))
        return real

    def find(self, path: str) -> Path | None:
        """The file or folder on disk, or None if there is none. Git's own folder is no part of the tree."""
        real = self.real(path)
        is_there = os.path.isfile(real) or os.path.isdir(real)
        return real if is_there and ".git" not in real.relative_to(self.root).parts else None

    def without_links(self, path: str) -> str:
        """The path that a link leads to, from where `..` then starts."""
        return Path(os.path.realpath(self.root / path)).relative_to(self.root).as_posix() if self.find(path) else path

    def is_file(self, path: str) -> bool:
        found = self.find(path)
        return found is not None and found.is_file()

    def is_folder(self, path: str) -> bool:
        return self.find(path) is not None and not self.is_file(path)

    def read(self, path: str) -> bytes:
        found = self.find(path)
        if found is None:
            raise InputError(Problem("does not exist", "Correct the path, or add the file.", self.shown(path)))
        try:
            if found.stat().st_size > _LARGEST_FILE:
                raise InputError(Problem("is larger than 64 MiB", "Split it.", self.shown(path)))
            return found.read_bytes()
        except OSError as error:
            raise InputError(Problem(f"cannot be read: {error.strerror}", "Check it.", self.shown(path))) from None

    def shown(self, path: str) -> str:
        """The path as a report cites it."""
        return os.path.relpath(self.root / path)


def joined(folder: str, written: str, cited: str | None = None) -> str:
    """The path that `written` names from `folder`. Raises InputError, citing that file, if it leaves the tree."""
    path = posixpath.normpath(posixpath.join(folder, written))
    if posixpath.isabs(path) or path.split("/")[0] == ".." or "\0" in path or (os.sep != "/" and os.sep in path):
        raise _outside(written, cited)
    return path


def _outside(path: str, cited: str | None = None) -> InputError:
    return InputError(Problem(f"the path `{path}` leaves the checkout", _STAY_INSIDE, cited))
