"""The files of a checkout, as Argo CD walks and reads them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from verifier.plugin import InputError, Problem
from verifier_kubernetes.gitops.checkout import Checkout


def files_below(folder: Path, enters: Callable[[Path], bool] = lambda folder: True) -> Iterator[Path]:
    """In the order of their names. A link is listed like a file, and never entered."""
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(Problem(f"cannot be read: {error.strerror}", "Check it.", os.path.relpath(folder))) from None
    for path in paths:
        if path.name == ".git":
            continue
        if path.is_symlink() or not path.is_dir():
            yield path
        elif enters(path):
            yield from files_below(path, enters)


def files_in_git(checkout: Checkout) -> list[str]:
    """The paths that a commit of the whole working tree would hold, in order. What git ignores is not among them."""
    arguments = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    listed = checkout.git(*arguments) if (checkout.root / ".git").exists() else None
    found: list[Path] = []
    for path in {checkout.root / name for name in listed.split("\0") if name} if listed else [checkout.root]:
        if path.is_dir() and not path.is_symlink():
            found += files_below(path)
        elif os.path.lexists(path):
            found.append(path)
    return sorted(path_in(checkout, path) for path in found)


def content_of(file: Path, checkout: Checkout) -> bytes | None:
    """None if it is no file. Raises InputError if it is outside the checkout."""
    real = checkout.tree.find(str(file))
    return checkout.tree.read(path_in(checkout, real)) if real and real.is_file() else None


def path_in(checkout: Checkout, path: Path) -> str:
    return path.relative_to(checkout.root).as_posix()
