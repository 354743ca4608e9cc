"""The folders that stand for Git repositories."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from verifier.plugin import InputError, Problem, run_program
from verifier_kubernetes.sources.file_tree import FileTree

_GIT_SECONDS = 20
_URL = re.compile(r"[a-z][a-z0-9+.-]*://(?:[^/]*@)?(?P<host>\[[^]]*]|[^/:]*)(?::\d*)?(?P<path>[^?#]*).*")
_SCP = re.compile(r"(?:[^/]*@)?(?P<host>[^/:]+):(?P<path>.*)")
_USER = re.compile(r"(?<=://)[^/]*@|\?.*")
# These hosts serve the same repositories as the ones that they stand for.
_SAME_HOST = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com", "ssh.dev.azure.com": "dev.azure.com"}


@dataclass(frozen=True)
class Checkout:
    root: Path
    """Absolute, with its links resolved."""

    @cached_property
    def tree(self) -> FileTree:
        return FileTree(self.root)

    def path(self, written: str, start: Path | None = None) -> Path:
        """The real place of a path, which need not exist. Raises InputError if it is outside, even through a link.

        A relative path begins at `start`, or else at the root. One with a leading slash begins at the root.
        """
        start = self.root if start is None or written.startswith("/") else start
        return self.tree.real(start / written.lstrip("/"))

    def existing(self, written: str, start: Path | None = None) -> Path:
        if (path := self.tree.find(str(self.path(written, start)))) is None:
            next_step = "Correct the path, or check out the branch that has it."
            raise InputError(Problem(f"the path `{written}` does not exist in the repository", next_step))
        return path

    def git(self, *arguments: str) -> str | None:
        """Git's answer, or None if it gives none."""
        return _git(self.root, *arguments)

    @cached_property
    def commit(self) -> str | None:
        return self.git("rev-parse", "--verify", "--quiet", "HEAD")


class Checkouts:
    """The checkouts of one source: the one that holds `folder`, the project's own, and those of `repositories`."""

    def __init__(self, base: Path, folder: Path, repositories: Mapping[str, str]) -> None:
        listed = {url: Checkout((base / os.path.expanduser(path)).resolve()) for url, path in repositories.items()}
        project = Checkout(_top_of(base.resolve()) or base.resolve())
        folder = folder.resolve()
        known = [each.root for each in (project, *listed.values()) if folder.is_relative_to(each.root)]
        known += [top] if (top := _top_of(folder)) else []
        self.own = Checkout(max(known, key=lambda root: len(root.parts), default=folder))
        """The checkout that holds the source's `path`."""
        self._by_url = {url: each for each in (project, self.own) for url in _remotes(each)}
        self._by_url |= {repository_key(url): each for url, each in listed.items()}

    @property
    def roots(self) -> set[Path]:
        return {each.root for each in (self.own, *self._by_url.values())}

    def of(self, url: str) -> Checkout:
        """Raises InputError if there is none."""
        shown = _USER.sub("", url)
        if (checkout := self._by_url.get(repository_key(url))) is None:
            next_step = f'Clone it, and add `repositories: {{"{shown}": FOLDER}}` to the source in verifier.yaml.'
            raise InputError(Problem(f"there is no checkout of {shown}", next_step))
        if not checkout.root.is_dir():
            next_step = "Clone it there, or correct `repositories` in verifier.yaml."
            raise InputError(Problem(f"the folder that is given for {shown} does not exist", next_step))
        return checkout


def repository_key(url: str) -> str:
    """The same text for every spelling of a repository's URL: HTTPS or SSH, with or without a user, port or `.git`."""
    url = url.strip().lower()
    parts = _URL.fullmatch(url) or _SCP.fullmatch(url)
    host, path = (parts["host"], unquote(parts["path"])) if parts else ("", url)
    host, path = _SAME_HOST.get(host, host), path.strip("/").removesuffix(".git").rstrip("/")
    if host == "dev.azure.com":
        path = path.removeprefix("v3/").replace("/_git/", "/")
    return f"{host}/{path}"


def _top_of(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def _remotes(checkout: Checkout) -> set[str]:
    """Both as written and as git rewrites them with `insteadOf`."""
    if not _top_of(checkout.root):
        return set()
    written = checkout.git("config", "--get-regexp", r"^remote\..*\.(push)?url$") or ""
    lines = [*written.splitlines(), *(checkout.git("remote", "--verbose") or "").splitlines()]
    return {repository_key(words[1]) for words in map(str.split, lines) if len(words) > 1}


def _git(folder: Path, *arguments: str) -> str | None:
    # Inside a git hook these variables are set, and would point git at another repository.
    env: dict[str, str | None] = dict.fromkeys(("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"))
    argv = ["git", "--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false", *arguments]
    try:
        done = run_program(argv, cwd=folder, timeout=_GIT_SECONDS, env=env | {"GIT_NO_LAZY_FETCH": "1"})
    except InputError:
        return None
    return None if done.code else os.fsdecode(done.out).strip()
