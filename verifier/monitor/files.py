"""Notice that files have changed, by their metadata.

Unlike inotify, this works on every file system, and follows a link that is pointed at another checkout.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from verifier.formats.inputs import paths_among
from verifier.ledger.inputs import named_paths
from verifier.run.request import Request
from verifier.system import plugins

_NEVER_SOURCES = (".log", ".db", ".db-wal", ".db-shm", ".db-journal", "nohup.out")


def paths_read_by(request: Request) -> list[str]:
    paths = [*paths_among(request.desired), *named_paths(request)]
    with suppress(Exception):  # The run reads the same files, and reports the fault.
        paths += map(str, plugins.new_domain(request.domain).source_paths(request.question))
    paths += [file for path in paths for file in _heads_of(Path(path))]
    paths += [*paths_among(request.policies), *paths_among(request.observed or ())]
    paths += [str(file) for pack in request.packs for file in plugins.policy_packs().get(pack, ())]
    paths += [os.fspath(request.secret_key_file)] if request.secret_key_file else []
    return sorted(set(paths))


def _heads_of(path: Path) -> list[str]:
    """A report cites the commit, which can change while the files stay as they are."""
    folders = (path.absolute(), *path.absolute().parents)
    git = next((each / ".git" for each in folders if (each / ".git").is_dir()), None)
    return [str(git / "HEAD"), str(git / "logs" / "HEAD")] if git else []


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

    def follow(self) -> None:
        if self._named and not _is_here(self._named):
            with suppress(OSError):
                os.chdir(self._named)


def _is_here(path: str) -> bool:
    try:
        return os.path.samefile(path, os.curdir)
    except OSError:
        return False
