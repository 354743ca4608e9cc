"""The checkouts that stand for the remote bases of a kustomization."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from verifier.plugin import InputError
from verifier_kubernetes.gitops.context import RenderContext
from verifier_kubernetes.sources.file_tree import FileTree, joined
from verifier_kubernetes.sources.kustomize_inputs import Remote


def remote_bases(context: RenderContext) -> Remote:
    """A URL is served by the checkout of its longest beginning that has one, and the rest of it is the path."""
    trees: dict[str, FileTree] = {}

    def find(url: str) -> tuple[FileTree, str] | None:
        for repository, path in _splits(url.removeprefix("git::").partition("?")[0]):
            with suppress(InputError):
                root = context.checkout(repository).root
                return trees.setdefault(repository, FileTree(root)), joined(".", path)
        return None

    return find


def _splits(url: str) -> Iterator[tuple[str, str]]:
    if url.lower().startswith("github.com/"):
        url = f"https://{url}"
    parts = url.split("/")
    for count in range(len(parts), 0, -1):
        if parts[count - 1] and not parts[count - 1].endswith(":"):
            yield "/".join(parts[:count]), "/".join(parts[count:]).lstrip("/")
