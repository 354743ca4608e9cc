"""What git knows: the revision that a file is at, and files as they were at another. Nothing is checked out."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from verifier.model.errors import InputError, usage_error
from verifier.reading import Document, limits, parse
from verifier.system.own_outputs import is_own_output
from verifier.system.programs import Finished, run_program

_STATUS_SECONDS, _READ_SECONDS = 20, 60
_OTHERWISE = "Check the earlier policies out, and pass them with --before."


def cite_revisions(sources: Iterable[dict[str, Any]]) -> None:
    """Add the git revision to each source that is a plain path. A file that git ignores has no revision."""
    for source in sources:
        is_file = source["type"] == "path" and source["path"] != "-"
        if is_file and (revision := git_revision(Path(source["path"]), count_ignored=True)):
            source["revision"] = revision


def git_revision(path: Path, *others: Path, count_ignored: bool = False) -> str | None:
    """The commit that `path` is checked out at, with `-dirty` if it or one of `others` in that work tree differs.

    None outside a repository, or without git.
    """
    path = path.resolve()
    folder = path if path.is_dir() else path.parent
    if not any((each / ".git").exists() for each in (folder, *folder.parents)):
        return None

    top, _, commit = (_git(folder, "rev-parse", "--show-toplevel", "HEAD") or "").rpartition("\n")
    if not top:
        return None
    inside = [str(each) for each in (path, *map(Path.resolve, others)) if each.is_relative_to(top)]
    ignored = "--ignored=traditional" if count_ignored else "--ignored=no"
    changes = _git(
        folder, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", ignored, "--", *inside
    )

    def counts(change: str) -> bool:
        """A file that verifier wrote beside the sources is no change to them, unless it was named as a source."""
        state, _, name = change.partition(" ")
        file = Path(top, name)
        return state not in ("??", "!!") or str(file) in inside or not is_own_output(file)

    return f"{commit}-dirty" if changes is None or any(map(counts, changes.split("\0")[:-1])) else commit


def differs_from_commit(path: Path, commit: str) -> bool | None:
    """Whether the file or folder is not as it was in that commit. None if git cannot tell."""
    path = path.resolve()
    if not commit.isalnum() or (revision := git_revision(path, count_ignored=True)) is None:
        return None
    names = _git(path if path.is_dir() else path.parent, "diff-tree", "-r", commit, "HEAD", "--", str(path))
    return revision.endswith("-dirty") or (None if names is None else bool(names))


def tree_differs_from_commit(folder: Path, commit: str) -> bool | None:
    """Whether anything in the folder's repository, ignored files aside, differs from that commit, if git can tell."""
    top = _git(folder, "rev-parse", "--show-toplevel")
    if not top or not commit.isalnum() or (revision := git_revision(Path(top))) is None:
        return None
    names = _git(Path(top), "diff-tree", "-r", commit, "HEAD", "--")
    return revision.endswith("-dirty") or (None if names is None else bool(names))


class Revision:
    """A git commit. Its constructor and its methods raise InputError."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self._top = name, folder
        self._blobs: dict[str, bytes] = {}
        self._top = Path(os.fsdecode(self._git("rev-parse", "--show-toplevel")).removesuffix("\n")).resolve()
        self._commit = self._git("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").decode().strip()

    def documents(self, paths: Sequence[str]) -> list[Document]:
        """The documents under these paths at this revision. A path that did not exist then is skipped."""
        files = {file: blob for path in paths for file, blob in self._files(path).items()}
        for blob in set(files.values()) - self._blobs.keys():
            self._blobs[blob] = self._git("cat-file", "blob", blob)
        return [each for file, blob in files.items() for each in parse(self._blobs[blob], f"{self.name}:{file}")]

    @property
    def commit(self) -> str:
        return self._commit

    @property
    def top(self) -> Path:
        """The folder of the work tree that this revision belongs to."""
        return self._top

    def copy_in(self, folder: Path) -> Path:
        """Where `copy_to` puts the tree. It keeps the work tree's name, since a tool may name a project after that."""
        return folder / self._top.name

    def copy_to(self, folder: Path, file: str) -> Path:
        """Writes the revision's whole tree below `folder`, and gives the place of `file` in it."""
        import tarfile
        import tempfile

        folder = self.copy_in(folder)
        sizes = self._git("ls-tree", "-r", "-l", "-z", self._commit).split(b"\0")[:-1]
        if sum(int(size) for row in sizes if (size := row.split()[3]).isdigit()) > limits.MAX_REVISION_BYTES:
            raise InputError(limits.revision_too_large(self.name))
        try:
            with tempfile.TemporaryDirectory(prefix="verifier-") as scratch:
                archive = os.path.join(scratch, "tree.tar")
                self._git("archive", "--format=tar", f"--output={archive}", self._commit)
                with tarfile.open(archive) as tree:
                    tree.extractall(folder, filter="data")
            self._link(folder)
            return folder / Path(file).resolve().relative_to(self._top)
        except (tarfile.TarError, OSError, ValueError):
            raise usage_error(f"the revision `{self.name}` cannot be unpacked", "Check it out.") from None

    def _link(self, copy: Path) -> None:
        """Lets git answer in the copy, about remotes and tags, as in a linked work tree. The original is untouched."""
        common = self._top / os.fsdecode(self._git("rev-parse", "--git-common-dir")).removesuffix("\n")
        (copy / ".git").mkdir(parents=True)
        (copy / ".git" / "commondir").write_bytes(os.fsencode(common) + b"\n")
        (copy / ".git" / "HEAD").write_text(f"{self._commit}\n")
        _git(copy, "-c", f"core.hooksPath={os.devnull}", "read-tree", "--no-sparse-checkout", "HEAD")

    def _files(self, path: str) -> dict[str, str]:
        real = Path(path).resolve()
        if not real.is_relative_to(self._top):
            raise usage_error(f"{path} is outside the git repository", _OTHERWISE)
        inside, files = real.relative_to(self._top), {}
        listing = os.fsdecode(self._git("ls-tree", "-r", "-l", "-z", self._commit, "--", inside.as_posix()))
        for row in filter(None, listing.split("\0")):
            about, _, file = row.partition("\t")
            mode, _, blob, size = about.split()
            below = Path(file).relative_to(inside).parts
            if any(part.startswith(".") for part in below):
                continue
            if not mode.startswith("100"):
                raise usage_error(f"{file} is a link or a submodule at {self.name}", _OTHERWISE)
            if not below or file.lower().endswith((".yaml", ".yml", ".json")):
                if int(size) > limits.MAX_FILE_BYTES:
                    raise InputError(limits.too_large(f"{self.name}:{file}"))
                files[file] = blob
        return files

    def _git(self, *arguments: str) -> bytes:
        done = _run_git(self._top, _READ_SECONDS, *arguments)
        if done.code:
            next_step = "Check that this is a git repository, and fetch the revision if the clone is shallow."
            raise usage_error(f"git cannot read the revision `{self.name}`", next_step)
        return done.out


def _git(folder: Path, *arguments: str) -> str | None:
    """Git's answer to a question about the work tree, or None if it gives none."""
    with suppress(InputError):
        done = _run_git(folder, _STATUS_SECONDS, "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments)
        return None if done.code else os.fsdecode(done.out).strip()
    return None


def _run_git(folder: Path, timeout: float, *arguments: str) -> Finished:
    # Inside a git hook these variables are set, and would point git at another repository.
    env = dict.fromkeys(("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"))
    return run_program(["git", "--literal-pathspecs", *arguments], cwd=folder, timeout=timeout, env=env)
