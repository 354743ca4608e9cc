"""The files of a Flux artifact, as views of checkouts. Nothing is copied, and only what is asked for is looked at."""

from __future__ import annotations

import os
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from verifier.plugin import InputError, Problem
from verifier_kubernetes.gitops.checkout import Checkout
from verifier_kubernetes.gitops.flux import sourceignore
from verifier_kubernetes.gitops.flux.helm_values import merged, read_values
from verifier_kubernetes.gitops.flux.sourceignore import IgnorePattern, is_ignored, patterns_in
from verifier_kubernetes.sources.file_tree import FileTree, joined
from verifier_kubernetes.sources.kustomize_inputs import as_json


class Artifact(FileTree, ABC):
    """It holds no links, since Flux leaves them out."""

    @abstractmethod
    def names(self, folder: str) -> set[str]:
        """The names that may be in a folder. `find` tells which of them are."""

    def paths_in(self, folder: str) -> list[str]:
        return [path for name in sorted(self.names(folder)) if self.find(path := joined(folder, name))]

    def files_below(self, folder: str) -> Iterator[str]:
        for path in self.paths_in(folder):
            yield from [path] if self.is_file(path) else self.files_below(path)

    def without_links(self, path: str) -> str:
        return path

    def shown(self, path: str) -> str:
        return os.path.relpath(self.find(path) or self.root / path)


class CheckedOut(Artifact):
    def __init__(self, checkout: Checkout) -> None:
        super().__init__(checkout.root)
        self._checkout = checkout
        self._found: dict[str, Path | None] = {".": self.root}

    def find(self, path: str) -> Path | None:
        if path not in self._found:
            place, above = self.root / path, posixpath.dirname(path) or "."
            is_own = (
                place.name not in (".git", "..", "")
                and above != path
                and not os.path.islink(place)
                and self.find(above)
            )
            self._found[path] = place if is_own and (os.path.isfile(place) or os.path.isdir(place)) else None
        return self._found[path]

    def names(self, folder: str) -> set[str]:
        try:
            names = os.listdir(self.root / folder) if self.is_folder(folder) else []
        except OSError as error:
            raise InputError(Problem(f"cannot be read: {error.strerror}", "Check it.", self.shown(folder))) from None
        return {name for name in names if joined(folder, name) not in self._never_committed}

    @cached_property
    def _never_committed(self) -> set[str]:
        """What git ignores, such as a decrypted copy of a Secret, does not reach the controller."""
        if not (self.root / ".git").exists():
            return set()
        listed = self._checkout.git("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        return {path.rstrip("/") for path in (listed or "").split("\0")}


@dataclass(frozen=True, slots=True)
class CopiedPath:
    """A file or a folder of another artifact, at a place in this one."""

    origin: Artifact
    start: str
    to: str
    excludes: Callable[[str], bool] = lambda path: False
    merges: bool = False
    """It is a YAML file, and is merged into the one that is already there."""

    def source_of(self, path: str) -> str | None:
        rest = _from(self.to, path)
        source = None if rest is None else joined(self.start, rest)
        return None if source is None or self.excludes(source) else source


class Assembled(Artifact):
    """Copies on top of each other. The last one that has a file gives it."""

    def __init__(self, root: Path, copies: Sequence[CopiedPath]) -> None:
        super().__init__(root)
        self._copies = copies

    def find(self, path: str) -> Path | None:
        for copy in reversed(self._copies):
            if (source := copy.source_of(path)) and (found := copy.origin.find(source)):
                return found
        # A folder that only leads to a copy is nowhere on disk, so the root stands for it.
        return self.root if any(_from(path, copy.to) not in (None, ".") for copy in self._copies) else None

    def read(self, path: str) -> bytes:
        content: bytes | None = None
        for copy in self._copies:
            if (source := copy.source_of(path)) and copy.origin.is_file(source):
                added, named = copy.origin.read(source), copy.origin.shown(source)
                if copy.merges and content is not None:
                    added = as_json(merged(read_values(content, path), read_values(added, named)))
                content = added
        return super().read(path) if content is None else content

    def names(self, folder: str) -> set[str]:
        names: set[str] = set()
        for copy in self._copies:
            if source := copy.source_of(folder):
                names |= copy.origin.names(source)
            elif (rest := _from(folder, copy.to)) and rest != ".":
                names.add(rest.split("/")[0])
        return names


class Filtered(Artifact):
    """What is left after the `.sourceignore` files and the source's `ignore`."""

    def __init__(self, whole: Artifact, ignore: str, *, is_bucket: bool = False) -> None:
        super().__init__(whole.root)
        self._whole = whole
        self._own = patterns_in(ignore.splitlines())
        self._is_bucket = is_bucket
        self._patterns: dict[str, list[IgnorePattern]] = {}
        self._found: dict[str, Path | None] = {}

    def find(self, path: str) -> Path | None:
        if path not in self._found:
            self._found[path] = self._unless_ignored(path)
        return self._found[path]

    def _unless_ignored(self, path: str) -> Path | None:
        found = self._whole.find(path)
        if found is None or path == "." or not self._is_ignored(path, found.is_dir()):
            return found
        return found if found.is_dir() and any(self.find(joined(path, name)) for name in self.names(path)) else None

    def names(self, folder: str) -> set[str]:
        return self._whole.names(folder)

    def read(self, path: str) -> bytes:
        return self._whole.read(path) if self.find(path) else super().read(path)

    def _is_ignored(self, path: str, is_folder: bool) -> bool:
        names = path.split("/")
        if self._is_bucket:
            return is_ignored([*self._patterns_for("."), *self._own], names, is_folder)
        written = [*self._patterns_for(joined(path, "..")), *self._own]
        if not written and is_ignored(sourceignore.BY_DEFAULT, names, is_folder) and not self._has_patterns:
            return True
        return is_ignored([*sourceignore.ALWAYS, *written], names, is_folder)

    def _patterns_for(self, folder: str) -> list[IgnorePattern]:
        """Those of the folder's own file, after those from above."""
        if folder not in self._patterns:
            above = [] if folder == "." else self._patterns_for(joined(folder, ".."))
            file = joined(folder, sourceignore.FILE)
            written = self._whole.read(file).decode(errors="replace") if self._whole.is_file(file) else ""
            self._patterns[folder] = above + patterns_in(written.splitlines(), Path(folder).parts)
        return self._patterns[folder]

    @cached_property
    def _has_patterns(self) -> bool:
        files = (path for path in self._whole.files_below(".") if posixpath.basename(path) == sourceignore.FILE)
        return any(self._patterns_for(joined(path, "..")) for path in files)


def _from(folder: str, path: str) -> str | None:
    """The path as seen from the folder, or None if it is not inside."""
    if folder in (".", path):
        return "." if folder == path else path
    return path.removeprefix(f"{folder}/") if path.startswith(f"{folder}/") else None
