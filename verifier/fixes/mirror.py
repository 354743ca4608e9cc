"""A temporary folder that looks like the user's files after some edits, so that they can be rendered there."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from verifier.model.errors import InputError, Problem
from verifier.run.request import Request
from verifier.system.scratch import private_folder

_NEVER_COPIED = (".git", ".venv", ".terraform", "node_modules")


class Mirror:
    """It repeats the whole file system by links, so that a path with `..` leads where it did.

    The edited files are real, and so is each of the `folders` that holds one, since some tools refuse links.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._real: list[Path] = []
        self._made: set[Path] = set()

    def path(self, path: str | os.PathLike[str]) -> Path:
        return self._root.joinpath(*Path(os.path.abspath(path)).parts[1:])

    def request(self, request: Request) -> Request:
        """The same request, with its desired side read from here."""
        question = request.question
        self._open(Path(os.path.abspath(question.base)))
        desired = [self.path(each) if isinstance(each, str | os.PathLike) else each for each in request.desired]
        question = replace(question, base=self.path(question.base), desired=self._moved(dict(question.desired)))
        return replace(request, question=question, desired=desired)

    def fill(self, texts: Mapping[str, str], folders: Iterable[Path]) -> None:
        files = list(map(Path, texts))
        for folder in sorted(Path(os.path.abspath(each)) for each in folders):
            holds_one = any(folder in file.parents for file in files)
            if holds_one and not any(map(folder.is_relative_to, self._real)):
                self._copy(folder)
                self._real.append(folder)
        for file in files:
            self._open(file.parent)
            # It may still be a link to the user's own file, which must not be written through.
            self.path(file).unlink(missing_ok=True)
            self.path(file).write_bytes(texts[str(file)].encode())
            self._real.append(file)

    def _moved(self, setting: Any) -> Any:
        if isinstance(setting, dict):
            return {key: self._moved(inner) for key, inner in setting.items()}
        if isinstance(setting, list | tuple):
            return list(map(self._moved, setting))
        if isinstance(setting, str) and any(map(Path(os.path.expanduser(setting)).is_relative_to, self._real)):
            return str(self.path(os.path.expanduser(setting)))
        return setting

    def _open(self, folder: Path) -> None:
        """Make it a real folder that links to each thing in the user's."""
        if folder in self._made:
            return
        if folder != folder.parent:
            self._open(folder.parent)
        own = self.path(folder)
        if own.is_symlink():
            own.unlink()
        own.mkdir(exist_ok=True)
        self._made.add(folder)
        with suppress(PermissionError):
            for each in folder.iterdir():
                if not os.path.lexists(own / each.name):
                    (own / each.name).symlink_to(each)

    def _copy(self, folder: Path) -> None:
        self._open(folder)
        for each in folder.iterdir():
            own = self.path(each)
            if each.name in _NEVER_COPIED or each == self._root or not os.access(each, os.R_OK):
                continue
            if each.is_symlink():
                own.unlink()
                own.symlink_to(self.path(each.resolve()))
            elif each.is_dir():
                self._copy(each)
            elif each.is_file():
                own.unlink()
                shutil.copy(each, own)


@contextmanager
def mirror_of(texts: Mapping[str, str], folders: Iterable[Path]) -> Iterator[Mirror]:
    """`texts` has the new content of each file, by its absolute path. Raises InputError."""
    with private_folder() as name:
        mirror = Mirror(Path(name).resolve())
        try:
            mirror.fill(texts, folders)
        except OSError:
            raise InputError(Problem("a copy of the sources cannot be made", "Check the temporary folder.")) from None
        yield mirror
