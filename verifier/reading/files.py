"""Finds input files and reads them."""

from __future__ import annotations

import os
import re
import stat
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import BinaryIO

from verifier.model.errors import InputError, Problem
from verifier.model.records import record
from verifier.reading import limits
from verifier.reading.document import Document
from verifier.reading.stream import parse

_STDIN_PATH = "-"
_STDIN_NAME = "<stdin>"
_SUFFIXES = (".yaml", ".yml", ".json")
_ADDED_TO_SUFFIX = re.compile(r"\.(ya?ml|json)(\.te?xt|[.,\s]+)$")
_BLOCK_BYTES = 1024 * 1024

on_their_way: dict[str, Callable[[], list[Document]]] = {}
"""The files that a command has begun to read ahead. Each serves one `read_file`."""


@record(frozen=True, slots=True)
class FoundFile:
    """A file to read. `named` is false if it was only found in a folder."""

    path: str
    named: bool


def read_file(path: str | os.PathLike[str]) -> list[Document]:
    """The documents of a file or a pipe. `-` is standard input."""
    with _reading(path) as (name, file):
        arriving = on_their_way.pop(name, None)
        return arriving() if arriving else parse(_read_bytes(name, file), file)


def read_with_content(path: str | os.PathLike[str]) -> tuple[list[Document], bytes]:
    """The documents, and the very bytes that they were read from."""
    with _reading(path) as (name, file):
        content = _read_bytes(name, file)
        return parse(content, file), content


@contextmanager
def _reading(path: str | os.PathLike[str]) -> Iterator[tuple[str, str]]:
    """Gives the path, and what messages call it."""
    path = os.fspath(path)
    file = _STDIN_NAME if path == _STDIN_PATH else path
    try:
        yield path, file
    except MemoryError:
        next_step = "Split the file, or allow more memory."
        problem = Problem("there is not enough memory to read the file", next_step, file, code=limits.LIMIT_EXCEEDED)
        raise InputError(problem) from None


def find_files(paths: Iterable[str | os.PathLike[str]]) -> list[FoundFile]:
    """The files given, and the YAML and JSON files under the folders given, each once."""
    search = _Search(paths)
    if search.problems:
        raise InputError(search.problems)
    return list(search.files.values())


def read_all(paths: Iterable[str | os.PathLike[str]]) -> list[Document]:
    """The documents of everything that `find_files` finds. One InputError carries the problems of all files."""
    search = _Search(paths)
    documents: list[Document] = []
    problems = search.problems
    for found in search.files.values():
        try:
            for document in read_file(found.path):
                document.named = found.named
                documents.append(document)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(problems)
    return documents


def gave_any(path: str, files: Collection[str]) -> bool:
    """Whether a path that `read_all` was given is, or holds, one of these files."""
    if (_STDIN_NAME if path == _STDIN_PATH else path) in files:
        return True
    folder = os.path.join(path, "")
    if any(file.startswith(folder) for file in files):
        return True
    # A file that is reached twice is read under one name only.
    return not _Search([path]).files.keys().isdisjoint(_Search(files).files)


def _read_bytes(path: str, file: str) -> bytes:
    try:
        if path != _STDIN_PATH:
            with open(path, "rb") as stream:
                if (size := os.fstat(stream.fileno()).st_size) > limits.MAX_FILE_BYTES:
                    raise InputError(limits.too_large(file))
                return _read_bounded(stream, file, size)
        if sys.stdin is None:
            raise InputError(_unreadable("standard input is closed", "Pipe the text in, or name a file.", file))
        return _read_bounded(sys.stdin.buffer, file)
    except (OSError, ValueError) as error:
        raise InputError(_access_problem(error, file)) from None


def _read_bounded(stream: BinaryIO, file: str, expected: int = 0) -> bytes:
    data = BytesIO(stream.read(expected))  # It makes no copy unless more follows.
    data.seek(0, os.SEEK_END)
    while block := stream.read(_BLOCK_BYTES):
        if data.tell() + len(block) > limits.MAX_FILE_BYTES:
            raise InputError(limits.too_large(file))
        data.write(block)
    return data.getvalue()


class _Search:
    def __init__(self, paths: Iterable[str | os.PathLike[str]]) -> None:
        self.files: dict[object, FoundFile] = {}
        self.problems: list[Problem] = []
        self._seen_folders: set[object] = set()
        for given in paths:
            path = os.fspath(given)
            if path == _STDIN_PATH:
                self.files[path] = FoundFile(path, named=True)
                continue
            pending = self._visit(path, named=True)
            while pending:
                pending += self._visit(pending.pop(), named=False)

    def _visit(self, path: str, named: bool) -> list[str]:
        """Records a file, or returns a folder's entries, last first."""
        try:
            status = os.stat(path)
            # Some file systems have no inode numbers.
            identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
            if stat.S_ISDIR(status.st_mode):
                if identity in self._seen_folders:
                    return []
                self._seen_folders.add(identity)
                names = sorted(os.listdir(path), reverse=True)
                return [os.path.join(path, name) for name in names if not name.startswith(".")]
        except (OSError, ValueError) as error:
            self.problems.append(_access_problem(error, path))
            return []
        if named:
            if identity not in self.files or not self.files[identity].named:
                self.files[identity] = FoundFile(path, named=True)
        elif path.lower().endswith(_SUFFIXES):
            if stat.S_ISREG(status.st_mode):
                self.files.setdefault(identity, FoundFile(path, named=False))
            else:  # Opening a pipe that nobody writes to would wait for ever.
                next_step = "Move it out of the folder, or name it directly."
                self.problems.append(_unreadable("this is a pipe, a socket or a device", next_step, path))
        elif suffix := _misspelt_suffix(path):
            message = f"`{suffix}` looks like a misspelt suffix, and the file would not be read"
            self.problems.append(_unreadable(message, "Rename it, or move it out of the folder.", path))
        return []


def _misspelt_suffix(path: str) -> str | None:
    """A suffix with swapped, doubled or missing letters, or an added `.txt`. A backup's or template's is not one."""
    if added := _ADDED_TO_SUFFIX.search(path.lower()):
        return added[0]
    suffix = os.path.splitext(path)[1].lower()
    shortened = (each[:at] + each[at + 1 :] for each in (".yaml", ".json") for at in range(2, 5))
    undoubled = re.sub(r"(.)\1", r"\1", suffix)
    return suffix if sorted(undoubled) in map(sorted, _SUFFIXES) or suffix in shortened else None


def _access_problem(error: OSError | ValueError, path: str) -> Problem:
    if not path:
        return _unreadable("a path is empty", "Check for a variable that is not set.", path)
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        if os.path.islink(path):
            return _unreadable("this link points to nothing", "Repair or remove the link.", path)
        return _unreadable("there is no such file or folder", "Check the path and the working directory.", path)
    if isinstance(error, IsADirectoryError):
        return _unreadable("this is a folder, not a file", "Name a file inside it.", path)
    reason = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return _unreadable(f"it cannot be read: {reason.lower()}", "Check the path and its permissions.", path)


def _unreadable(message: str, next_step: str, path: str) -> Problem:
    return Problem(message, next_step, path, code="unreadable-file")
