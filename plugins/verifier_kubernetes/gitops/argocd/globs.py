"""The kinds of pattern that Argo CD matches paths with."""

from __future__ import annotations

from fnmatch import fnmatchcase

from verifier_kubernetes.gitops.choices import alternatives


def fits_filter(path: str, pattern: str) -> bool:
    """For a directory's `include` and `exclude`, where `*` also matches a slash."""
    return any(fnmatchcase(path, each) for each in alternatives(pattern))


def fits_folder(path: str, pattern: str) -> bool:
    """For the Git generator's `directories`, which follow Go's `path.Match`: `*` stops at a slash."""
    names, patterns = path.split("/"), pattern.replace("[^", "[!").split("/")
    return len(names) == len(patterns) and all(map(fnmatchcase, names, patterns))


def fits_pathspec(path: str, pattern: str) -> bool:
    """For the Git generator's `files`, which follow `git ls-files`: a folder stands for all that is in it."""
    pattern = pattern.removeprefix("./").rstrip("/")
    return pattern in ("", ".") or path.startswith(f"{pattern}/") or fnmatchcase(path, pattern.replace("[^", "[!"))


def fits_glob(path: str, pattern: str) -> bool:
    """For `valueFiles`, where `*` stops at a slash and `**` stands for any number of folders."""
    return any(_fits_steps(path.split("/"), each.split("/")) for each in alternatives(pattern))


def _fits_steps(names: list[str], patterns: list[str]) -> bool:
    reached = {0}
    for pattern in patterns:
        if pattern == "**":
            reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
        else:
            reached = {index + 1 for index in reached if index < len(names) and fits_folder(names[index], pattern)}
    return len(names) in reached
