"""A source that is a folder of plain manifests."""

from __future__ import annotations

import os
from pathlib import Path

from verifier.plugin import Document, InputError, Problem, parse
from verifier_kubernetes.gitops.argocd.files import content_of, files_below
from verifier_kubernetes.gitops.argocd.globs import fits_filter
from verifier_kubernetes.gitops.checkout import Checkout
from verifier_kubernetes.nodes import Node, text

SUFFIXES = (".yaml", ".yml", ".json")
RENDER_IT_YOURSELF = "Commit what it renders, or verify that with a `command` source."

_SKIP_MARKER = b"+argocd:skip-file-rendering"
_SIGNS_OF_A_MANIFEST = (b"apiVersion:", b"kind:", b"metadata:")


def documents_in(folder: Path, options: Node, checkout: Checkout, warnings: list[str]) -> list[Document]:
    """`options` is the source's `directory`."""
    found = []
    for file in files_below(folder, lambda _: bool(options.get("recurse"))):
        if not _is_chosen(file.relative_to(folder).as_posix(), options):
            continue
        try:
            found += documents_of(file, checkout)
        except InputError:
            content = content_of(file, checkout) or b""
            if file.suffix in (".json", ".jsonnet") or all(sign in content for sign in _SIGNS_OF_A_MANIFEST):
                raise
            warnings.append(f"{os.path.relpath(file)}: skipped as Argo CD skips it: it is no YAML, and no manifest")
    return found


def documents_of(file: Path, checkout: Checkout) -> list[Document]:
    content, shown = content_of(file, checkout), os.path.relpath(file)
    if content is None or _SKIP_MARKER in content:
        return []
    if file.suffix == ".jsonnet":
        raise InputError(Problem("is Jsonnet, which is not evaluated", RENDER_IT_YOURSELF, shown))
    documents = parse(content, shown)
    for document in documents:
        # A folder may hold other files, such as values, which Argo CD passes over.
        document.named = False
    return documents


def _is_chosen(path: str, options: Node) -> bool:
    include, exclude = text(options.get("include")), text(options.get("exclude"))
    if not (path.endswith((*SUFFIXES, ".jsonnet")) or options.get("disableExtensionFilter")):
        return False
    return not (exclude and fits_filter(path, exclude)) and (not include or fits_filter(path, include))
