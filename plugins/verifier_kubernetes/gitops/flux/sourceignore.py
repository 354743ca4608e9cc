"""The files that Flux leaves out of a source. Its patterns are read nearly, but not quite, as git reads them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from verifier_kubernetes.gitops.flux.wildcards import fits

FILE = ".sourceignore"


@dataclass(frozen=True, slots=True)
class IgnorePattern:
    folder: tuple[str, ...]
    """The folder of the file that holds it."""
    parts: tuple[str, ...]
    includes: bool
    only_folders: bool

    def covers(self, names: Sequence[str], is_folder: bool) -> bool:
        """Whether it matches this path or a folder above it."""
        depth = len(self.folder)
        if len(names) <= depth or tuple(names[:depth]) != self.folder:
            return False
        rest = self._after_match(list(names[depth:]))
        return rest is not None and bool(rest or is_folder or not self.only_folders)

    def _after_match(self, names: list[str]) -> list[str] | None:
        """The names below the first match. Flux never goes back to try a later one."""
        anywhere, matched = len(self.parts) == 1, False
        for part in self.parts:
            if part in ("", "**") and len(self.parts) > 1:
                anywhere = part == "**"
                continue
            if "**" in part and len(self.parts) > 1:
                return None
            at = next((at for at, name in enumerate(names if anywhere else names[:1]) if fits(part, name)), None)
            if at is None:
                return None
            names, anywhere, matched = names[at + 1 :], False, True
        return names if matched else None


def patterns_in(lines: Iterable[str], folder: Sequence[str] = ()) -> list[IgnorePattern]:
    found = []
    for line in lines:
        if line.strip() and not line.startswith("#"):
            written = line.removeprefix("!")
            written = written if written.endswith("\\ ") else written.rstrip(" ")
            parts = tuple(written.removesuffix("/").split("/"))
            found.append(IgnorePattern(tuple(folder), parts, line.startswith("!"), written.endswith("/")))
    return found


def is_ignored(patterns: Sequence[IgnorePattern], names: Sequence[str], is_folder: bool) -> bool:
    """The last pattern that matches decides, even below a folder that is ignored."""
    return next((not each.includes for each in reversed(patterns) if each.covers(names, is_folder)), False)


ALWAYS = patterns_in([".git/", ".gitignore", ".gitmodules", ".gitattributes"])
BY_DEFAULT = patterns_in(
    [
        *(f"*.{ending}" for ending in ("jpg", "jpeg", "gif", "png", "wmv", "flv", "tar.gz", "zip")),
        *(".github/", ".circleci/", ".travis.yml", ".gitlab-ci.yml", "appveyor.yml", ".drone.yml", "cloudbuild.yaml"),
        *("codeship-services.yml", "codeship-steps.yml", ".goreleaser.yml", ".sops.yaml", ".flux.yaml"),
    ]
)
"""These apply only to a source that has no pattern of its own, anywhere."""
