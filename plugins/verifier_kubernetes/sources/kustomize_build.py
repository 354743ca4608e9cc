"""Kustomize for content that is only data: it runs no plugin, fetches nothing, and reads nothing outside the tree."""

from __future__ import annotations

import os
import posixpath
import re
import shutil
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from verifier.plugin import Document, InputError, Problem, cached, parse, private_folder, run_program
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.sources.complaints import complaint
from verifier_kubernetes.sources.file_tree import FileTree
from verifier_kubernetes.sources.kustomize_inputs import (
    BuildInputs,
    Inflate,
    Remote,
    TreePath,
    as_json,
    read_kustomization,
)
from verifier_kubernetes.sources.kustomize_origins import SourceIndex
from verifier_kubernetes.sources.renderer import without_cluster

_ORIGIN = "config.kubernetes.io/origin"
_ORIGIN_OPTION = "originAnnotations"
_SEPARATOR = re.compile(r"^---\n", re.MULTILINE)
_HEADER = {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization"}


@dataclass
class Built:
    """What one build gave."""

    texts: list[str]
    """Each object as Kustomize wrote it, with a note of its origin that `documents` takes out again."""
    cited: str
    """The folder, as a report names it."""
    inputs: BuildInputs
    folder: str
    keeps_origins: bool

    @cached_property
    def plain(self) -> list[Document]:
        """The objects as they were built, parsed once."""
        return self.documents()

    def documents(self, rewrite: Callable[[str], str] = lambda written: written) -> list[Document]:
        """The objects, each citing the file and the lines that it came from. `rewrite` changes an object's text."""
        sources: dict[str, _SourceFile] = {}
        return [
            self._cited(document, written, sources)
            for written in self.texts
            for document in parse(rewrite(written).encode(errors="replace"), f"<kustomize {self.cited}>")
        ]

    def _cited(self, document: Document, written: str, sources: dict[str, _SourceFile]) -> Document:
        metadata = child(document.value, "metadata")
        annotations = child(metadata, "annotations")
        note = text(annotations.get(_ORIGIN))
        if _ORIGIN in annotations and not self.keeps_origins:
            del annotations[_ORIGIN]
            if not annotations:
                del metadata["annotations"]
        path = re.search(r"^(?:path|configuredIn): (.+)$", note, re.MULTILINE)
        copied = posixpath.normpath(f"{self.folder}/{path[1]}") if path else ""
        if copied not in self.inputs.places:
            return document
        if copied not in sources:
            sources[copied] = _SourceFile(self.inputs.places[copied])
        # A name that holds a variable is like its source only as it was before the text was rewritten.
        as_built = parse(written.encode(), self.cited)[0] if "${" in written else document
        source = sources[copied].source_of(as_built.value)
        if source is None:
            return document
        cited = source.child([])
        cited.value = document.value
        return cited


def build(
    tree: FileTree,
    folder: str,
    timeout: float,
    kustomization: Node | None = None,
    remote: Remote = lambda url: None,
    *,
    may_cache: bool = False,
    inflate: Inflate | None = None,
) -> Built:
    """Build a folder, with `kustomization` in place of its own file if that is given. Raises InputError."""
    written = _HEADER | (read_kustomization(tree, folder) if kustomization is None else kustomization)
    options = sequence(written.get("buildMetadata"))
    keeps_origins = _ORIGIN_OPTION in options
    written["buildMetadata"] = options if keeps_origins else [*options, _ORIGIN_OPTION]
    run = partial(_run_or_recall if may_cache else _run, timeout=timeout, cited=tree.shown(folder))
    inputs = BuildInputs(remote, run, inflate)
    copied = inputs.add_folder(TreePath(tree, folder), written)
    if inputs.has_charts:
        run = partial(_run, timeout=timeout, cited=tree.shown(folder), with_helm=True)
    texts = [each for each in _SEPARATOR.split(run(inputs.files, copied).decode(errors="replace")) if each.strip()]
    return Built(texts, tree.shown(folder), inputs, copied, keeps_origins)


def transformed(manifests: bytes, kustomization: Node, timeout: float, *, may_cache: bool = False) -> bytes:
    """Objects after a kustomization that names no file, such as one of inline `patches` and `images`."""
    inputs = BuildInputs(lambda url: None, partial(_run, timeout=timeout, cited=None))
    with tempfile.TemporaryDirectory() as empty:
        copied = inputs.add_folder(TreePath(FileTree(Path(empty)), "."), kustomization)
    files = {f"{copied}/resources.yaml": manifests}
    files[f"{copied}/kustomization.yaml"] = as_json(_HEADER | kustomization | {"resources": ["resources.yaml"]})
    return (_run_or_recall if may_cache else _run)(files, copied, timeout=timeout, cited=None)


def command() -> list[str]:
    only_kubectl = not shutil.which("kustomize") and shutil.which("kubectl")
    return ["kubectl", "kustomize"] if only_kubectl else ["kustomize", "build"]


def _run_or_recall(files: Mapping[str, bytes], folder: str, *, timeout: float, cited: str | None) -> bytes:
    """The copy is all that Kustomize reads, so with the program itself it decides the output."""
    run = partial(_run, files, folder, timeout=timeout, cited=cited)
    if (program := shutil.which(command()[0])) is None:
        return run()
    state = os.stat(program)
    return cached([os.path.realpath(program), state.st_size, state.st_mtime_ns, sorted(files.items()), folder], run)


def _run(
    files: Mapping[str, bytes], folder: str, *, timeout: float, cited: str | None, with_helm: bool = False
) -> bytes:
    with private_folder() as name:
        copy = Path(os.path.realpath(name))
        for path, content in files.items():
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            (copy / path).write_bytes(content)
        argv = [*command(), f"./{folder}", "--load-restrictor=LoadRestrictionsNone"]
        argv += ["--enable-helm"] if with_helm else []
        # No variable of the user's may switch on a plugin, and git may use no protocol.
        unset = {name: None for name in os.environ if name.startswith("KUSTOMIZE_")}
        done = run_program(argv, cwd=copy, timeout=timeout, env=without_cluster() | unset | {"GIT_ALLOW_PROTOCOL": ""})
    if done.code:
        said = complaint(re.sub(re.escape(os.fsencode(copy)) + rb"/\d+/?", b"", done.err), _values(files))
        next_step = "Correct that, or run `kustomize build` there for the whole message."
        raise InputError(Problem(f"Kustomize failed: {said}", next_step, cited))
    return done.out


def _values(files: Mapping[str, bytes]) -> list[object]:
    """The content of the files, so that the secrets in it can be masked in a message."""
    values: list[object] = []
    for path, content in files.items():
        with suppress(InputError):
            values += [document.value for document in parse(content, path)]
    return values


class _SourceFile:
    """The documents of one file."""

    def __init__(self, place: TreePath) -> None:
        self._documents: list[Document] = []
        with suppress(InputError):
            self._documents = list(parse(place.tree.read(place.path), place.tree.shown(place.path)))
        self._index = SourceIndex(self._documents)

    def source_of(self, value: Node) -> Document | None:
        return self._documents[0] if len(self._documents) == 1 else self._index.source_of(value)
