"""Policies as they were at a git revision. The work tree is left alone."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from verifier.model.errors import InputError, usage_error
from verifier.reading import Document, limits, parse
from verifier.system.programs import run_program

_GIT_SECONDS = 60
_OTHERWISE = "Check the earlier policies out, and pass them with --before."


class Revision:
    """A git commit. Its constructor and its methods raise InputError."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name, self._top = name, folder
        self._blobs: dict[str, bytes] = {}
        self._top = Path(os.fsdecode(self._git("rev-parse", "--show-toplevel")).removesuffix("\n")).resolve()
        self._commit = self._git("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").decode().strip()

    def request(self, *given):  # TRANSITION
        from verifier.run.environments import earlier_request

        return earlier_request(self, *given)

    def documents(self, paths: Sequence[str]) -> list[Document]:
        """The documents under these paths at this revision. A path that did not exist then is skipped."""
        files = {file: blob for path in paths for file, blob in self._files(path).items()}
        for blob in set(files.values()) - self._blobs.keys():
            self._blobs[blob] = self._git("cat-file", "blob", blob)
        return [each for file, blob in files.items() for each in parse(self._blobs[blob], f"{self.name}:{file}")]

    def copy_to(self, folder: Path, file: str) -> Path:
        """Writes the revision's whole tree into `folder`, and gives the place of `file` in it."""
        import tarfile
        import tempfile

        sizes = self._git("ls-tree", "-r", "-l", "-z", self._commit).split(b"\0")[:-1]
        if sum(int(size) for row in sizes if (size := row.split()[3]).isdigit()) > limits.MAX_REVISION_BYTES:
            raise InputError(limits.revision_too_large(self.name))
        try:
            with tempfile.TemporaryDirectory(prefix="verifier-") as scratch:
                archive = os.path.join(scratch, "tree.tar")
                self._git("archive", "--format=tar", f"--output={archive}", self._commit)
                with tarfile.open(archive) as tree:
                    tree.extractall(folder, filter="data")
            return folder / Path(file).resolve().relative_to(self._top)
        except (tarfile.TarError, OSError, ValueError):
            raise usage_error(f"the revision `{self.name}` cannot be unpacked", "Check it out.") from None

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
        # A hook's variables would point git at another repository.
        env = dict.fromkeys(("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"))
        done = run_program(["git", "--literal-pathspecs", *arguments], cwd=self._top, timeout=_GIT_SECONDS, env=env)
        if done.code:
            next_step = "Check that this is a git repository, and fetch the revision if the clone is shallow."
            raise usage_error(f"git cannot read the revision `{self.name}`", next_step)
        return done.out
