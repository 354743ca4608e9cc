"""Write a file whole or not at all, and never over a file of another kind."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from verifier.model.errors import InputError, Problem


def write_atomically(path: str | os.PathLike[str], data: str | bytes, *, private: bool = False) -> None:
    """A link is followed. A `private` file is for its owner alone; any other keeps its permissions.

    Raises InputError.
    """
    content = data.encode() if isinstance(data, str) else data
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # A pipe or a device must not be replaced.
            Path(path).write_bytes(content)
        else:
            _replace(Path(os.path.realpath(path)), content, private)
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
        message, next_step = f"it cannot be written: {reason.lower()}", "Check the folder and its permissions."
        raise InputError(Problem(message, next_step, os.fspath(path), code="unwritable-file")) from None


def create_files(texts: Mapping[Path, str]) -> None:
    """Writes all of these new files or none, and makes their folders. Raises InputError."""
    claimed: list[Path] = []
    try:
        for path in texts:
            path.parent.mkdir(parents=True, exist_ok=True)
            # A pipe, a device or the empty file that mktemp leaves holds nothing that could be lost.
            if not path.exists() or path.stat().st_size:
                path.touch(exist_ok=False)
                claimed.append(path)
        for path, text in texts.items():
            write_atomically(path, text)
    except BaseException as error:
        for path in claimed:
            path.unlink()
        if not isinstance(error, OSError):
            raise
        message, next_step = f"it cannot be written: {str(error.strerror).lower()}", "Name another file with --output."
        raise InputError(Problem(message, next_step, str(error.filename), code="unwritable-file")) from None


def refuse_to_replace_other_files(path: str, mark: str, noun: str) -> None:
    """A mistyped -o must not overwrite a manifest, a kubeconfig or the secret key. Our own files start with `mark`."""
    start = b""
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, "rb") as stream:
                start = stream.read(200)
    if start and mark.encode() not in start:
        next_step = "Name another file, or remove this one."
        raise InputError(Problem(f"this file exists and is not a {noun}", next_step, path, code="bad-usage"))


def _replace(path: Path, content: bytes, private: bool) -> None:
    draft = path.with_name(f".verifier-{os.urandom(8).hex()}")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o600 if private else 0o666)) as stream:
            if not private:
                with suppress(FileNotFoundError):
                    shutil.copymode(path, draft)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
