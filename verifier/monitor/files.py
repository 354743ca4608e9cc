"""Notice that files have changed, by their metadata.

Unlike inotify, this works on every file system, and follows a link that is pointed at another checkout.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from verifier.fixes.proof import source_paths_of
from verifier.formats.inputs import paths_among
from verifier.ledger.inputs import named_paths
from verifier.run.request import Request
from verifier.system import plugins

_NEVER_SOURCES = (".log", ".db", ".db-wal", ".db-shm", ".db-journal", "nohup.out")


def sources_of(request: Request) -> list[str]:
    paths = [*paths_among(request.desired), *(each for each in named_paths(request) if _is_near(each, request))]
    with suppress(Exception):  # The run reads the same files, and reports the fault.
        paths += map(str, source_paths_of(request))
    return paths


def paths_read_by(request: Request) -> list[str]:
    paths = sources_of(request)
    paths += heads_of(paths)
    paths += [*paths_among(request.policies), *paths_among(request.observed or ())]
    paths += [str(file) for pack in request.packs for file in plugins.policy_packs().get(pack, ())]
    paths += [os.fspath(request.secret_key_file)] if request.secret_key_file else []
    return sorted(set(paths))


def _is_near(path: str, request: Request) -> bool:
    """A value such as `/` or `/var/lib` names a folder only by chance, and walking that may never end."""
    if not os.path.isdir(path):
        return True
    folder, project = Path(os.path.realpath(path)), Path(os.path.realpath(request.question.base))
    beside = project.parent if project.parent.name else project
    return folder.is_relative_to(beside) and folder not in project.parents


def heads_of(paths: Iterable[str]) -> list[str]:
    """The files that say which commit is checked out. A report cites it, and it can change while the sources stay."""
    found: set[str] = set()
    for path in paths:
        with suppress(OSError, ValueError):
            whole = Path(path).absolute()
            if git := next(filter(os.path.exists, (each / ".git" for each in (whole, *whole.parents))), None):
                found.update(map(str, _heads_in(git)))
    return sorted(found)


def _heads_in(git: Path) -> Iterator[Path]:
    if git.is_file():  # It is a linked work tree or a submodule.
        yield git
        git = git.parent / git.read_text().removeprefix("gitdir:").strip()
    yield from (git / "HEAD", git / "logs" / "HEAD")


class FileMarks:
    """One look at the files. A path that many environments share is walked once."""

    def __init__(self, ledger: str | None = None) -> None:
        self._ledger = os.path.basename(ledger) if ledger else None
        self._marks: dict[str, int] = {}

    def of(self, paths: Iterable[str]) -> dict[str, int]:
        for path in paths:
            if path not in self._marks:
                self._marks[path] = hash(frozenset(self._files_under(path)))
        return {path: self._marks[path] for path in paths}

    def _files_under(self, top: str) -> Iterator[tuple[object, ...]]:
        pending, seen = [top], set()
        while pending:
            path = pending.pop()
            try:
                status = os.stat(path)
                if not stat.S_ISDIR(status.st_mode):
                    yield path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
                elif (folder := (status.st_dev, status.st_ino or path)) not in seen:
                    seen.add(folder)
                    pending += [os.path.join(path, name) for name in sorted(os.listdir(path)) if self._counts(name)]
            except (OSError, ValueError) as error:
                yield path, type(error)

    def _counts(self, name: str) -> bool:
        """Hidden files count, as Kustomize reads `.env`. What this process writes must not start the next run."""
        is_ledger = self._ledger is not None and self._ledger in (name, name.rpartition("-")[0])
        return not (is_ledger or name in (".git", ".venv", ".verifier") or name.endswith(_NEVER_SOURCES))


class WorkingFolder:
    """A process stays in the old checkout when the link that it was started under is moved, as git-sync does."""

    def __init__(self) -> None:
        named = os.environ.get("PWD", "")
        self._named = named if os.path.isabs(named) and _is_here(named) and named != os.getcwd() else None

    @property
    def has_moved(self) -> bool:
        return self._named is not None and not _is_here(self._named)

    def follow(self) -> None:
        if self._named and self.has_moved:
            with suppress(OSError):
                os.chdir(self._named)


def _is_here(path: str) -> bool:
    try:
        return os.path.samefile(path, os.curdir)
    except OSError:
        return False
