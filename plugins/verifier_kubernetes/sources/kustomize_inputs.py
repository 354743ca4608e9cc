"""The files that a kustomization reads, gathered so that Kustomize can run on a copy which holds nothing else.

Kustomize can either forbid all files outside a kustomization's folder or allow the whole disk, and it always follows
URLs. So every place where it takes a path is listed here, and each path is checked before Kustomize sees it.
"""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from verifier.plugin import InputError, Problem, parse
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.sources.file_tree import FileTree, joined

NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")

Remote = Callable[[str], tuple[FileTree, str] | None]
"""Gives the checkout that stands for a URL, and the path in it."""

_REMOTE = re.compile(r"[a-z][a-z0-9+.-]*://|https?:|git::|github\.com[/:]|[a-z][a-z0-9-]*@[^/:]*[/:]", re.IGNORECASE)
_OTHERWISE_SAVED = re.compile(rb"\A(?:\xff\xfe|\xfe\xff)|\r---")
BASES = ("resources", "bases", "components")
_PLUGINS = ("generators", "transformers", "validators")
_CHARTS = ("helmcharts", "helmchartinflationgenerator")
_DEEPEST = 100
_RENDER_IT = "Commit what it renders, or verify this folder with a `kustomize` source and its `buildOptions`."


@dataclass(frozen=True, slots=True)
class TreePath:
    """A path in one of the trees."""

    tree: FileTree
    path: str


Inflate = Callable[[TreePath, Node], tuple[Node, dict[str, bytes]]]
"""Given a folder and its kustomization, gives one whose `helmCharts` are checked, and the charts' files below it."""


class BuildInputs:
    """`files` is the copy, by path. Each tree has a numbered folder in it."""

    def __init__(
        self, remote: Remote, build: Callable[[dict[str, bytes], str], bytes], inflate: Inflate | None = None
    ) -> None:
        self.files: dict[str, bytes] = {}
        self.places: dict[str, TreePath] = {}
        """Where each file of the copy came from."""
        self.has_charts = False
        self._inflate = inflate
        self._remote = remote
        self._build = build
        self._roots: list[FileTree] = []
        self._folders: set[str] = set()

    def add_folder(self, folder: TreePath, kustomization: Node | None = None, depth: int = 0) -> str:
        """Add a kustomization and all that it names. Returns the folder's path in the copy."""
        folder = TreePath(folder.tree, folder.tree.without_links(folder.path))
        copied = self._in_copy(folder)
        if copied in self._folders:
            return copied
        self._folders.add(copied)
        file = TreePath(folder.tree, kustomization_file(folder.tree, folder.path) or joined(folder.path, NAMES[0]))
        cited = file.tree.shown(file.path)
        if depth > _DEEPEST:
            raise InputError(Problem(f"bases are nested more than {_DEEPEST} deep", "Flatten them.", cited))
        written = read_kustomization(folder.tree, folder.path) if kustomization is None else kustomization
        written = dict(written)
        if self._inflate and written.get("helmCharts"):
            written, charts = self._inflate(folder, written)
            self.files |= {posixpath.normpath(f"{copied}/{name}"): content for name, content in charts.items()}
            self.has_charts = True
        for key, value in written.items():
            name = key.casefold()
            if name in BASES and isinstance(value, list):
                written[key] = [self._add_base(folder, each, cited, depth) for each in value]
            elif name in _PLUGINS:
                written[key] = [self._add_plugins(folder, text(each), cited, depth) for each in sequence(value)]
            elif name in _CHARTS and value and not (self._inflate and key == "helmCharts"):
                raise InputError(Problem(f"`{key}` needs Kustomize's Helm plugin, which is not run", _RENDER_IT, cited))
        for path in _files_of_kustomization(written):
            self._add_file(self._local(folder, path, cited), cited)
        # What was checked is what Kustomize reads, even where its parser would have read the file differently.
        self.files[self._in_copy(file)] = as_json(written)
        self.places[self._in_copy(file)] = file
        return copied

    def _add_base(self, folder: TreePath, written: Any, cited: str, depth: int) -> Any:
        if not isinstance(written, str):
            return written
        found = self._remote(written) if _REMOTE.match(written) else None
        place = TreePath(*found) if found else self._local(folder, written, cited)
        if place.tree.is_folder(place.path):
            copied = self.add_folder(place, depth=depth + 1)
        else:
            copied = self._add_file(place, cited)
            refuse_lost_documents(self.files[copied], place.tree.shown(place.path))
        return "./" + posixpath.relpath(copied, self._in_copy(folder))

    def _add_plugins(self, folder: TreePath, written: str, cited: str, depth: int) -> str:
        """Kustomize's built-in plugins may be set up inline, in a file, or by another kustomization.

        Returns them inline, as they were checked.
        """
        if _is_inline(written):
            content = written.encode()
        elif (place := self._local(folder, written, cited)).tree.is_folder(place.path):
            content = self._build(self.files, self.add_folder(place, depth=depth + 1))
        else:
            content = self.files[self._add_file(place, cited)]
        plugins = [document.value for document in parse(content, cited) if document.value is not None]
        for plugin in plugins:
            kind = text(child(plugin).get("kind"))
            if child(plugin).get("apiVersion") != "builtin" or kind.endswith("List") or kind.startswith("Helm"):
                raise InputError(Problem(f"it needs the Kustomize plugin {kind}, which is not run", _RENDER_IT, cited))
            for path in _files_of_plugin(plugin):
                self._add_file(self._local(folder, path, cited), cited)
        return "".join(f"---\n{as_json(plugin).decode()}\n" for plugin in plugins)

    def _local(self, folder: TreePath, written: str, cited: str) -> TreePath:
        if _REMOTE.match(written):
            # A URL may hold a password or a token.
            url = re.sub(r"(?<=//)[^/]*@|\?.*", "", written)
            next_step = "Check it out, and name its folder under `repositories`, or copy it into the repository."
            raise InputError(Problem(f"it names {url}, which is remote and is not fetched", next_step, cited))
        return TreePath(folder.tree, joined(folder.path, written, cited))

    def _add_file(self, file: TreePath, cited: str) -> str:
        copied = self._in_copy(file)
        if copied not in self.files:
            if not file.tree.is_file(file.path):
                next_step = "Correct the path, or add the file. A file that the source ignores counts as missing."
                raise InputError(Problem(f"it names {file.path}, which is not in the source", next_step, cited))
            self.files[copied], self.places[copied] = file.tree.read(file.path), file
        return copied

    def _in_copy(self, place: TreePath) -> str:
        if place.tree not in self._roots:
            self._roots.append(place.tree)
        return posixpath.normpath(f"{self._roots.index(place.tree)}/{place.path}")


def refuse_lost_documents(content: bytes, file: str) -> None:
    """Kustomize finds `---` only after a line feed in UTF-8. In any other file it keeps the first document alone."""
    if _OTHERWISE_SAVED.search(content) and len(parse(content, file)) > 1:
        message = "it is UTF-16 or ends lines with CR alone, so Kustomize would drop all documents but its first"
        raise InputError(Problem(message, "Save it as UTF-8, with LF or CRLF.", file))


def kustomization_file(tree: FileTree, folder: str) -> str | None:
    found = [path for name in NAMES if tree.is_file(path := joined(folder, name))]
    if len(found) > 1:
        raise InputError(Problem("has more than one kustomization file", "Keep one of them.", tree.shown(folder)))
    return found[0] if found else None


def read_kustomization(tree: FileTree, folder: str) -> Node:
    file = kustomization_file(tree, folder)
    if file is None:
        raise InputError(Problem("has no kustomization.yaml", "Add one, or correct the path.", tree.shown(folder)))
    documents = [each for each in parse(tree.read(file), tree.shown(file)) if each.value is not None]
    if not documents:
        return {}
    if problems := documents[0].losses():
        raise InputError(problems)
    if not isinstance(documents[0].value, dict):
        raise InputError(Problem("is not a kustomization", "Write a map with `resources`.", tree.shown(file)))
    return documents[0].value


def as_json(value: Any) -> bytes:
    """JSON that a YAML parser reads the same: it knows no surrogate pairs, and refuses raw control characters."""
    written = json.dumps(value, ensure_ascii=False)
    written = re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda c: f"\\u{ord(c[0]):04x}", written)
    return written.encode(errors="replace")


def _is_inline(written: str) -> bool:
    """Whether it holds objects, where a path could stand as well."""
    try:
        return any(isinstance(document.value, dict) for document in parse(written.encode(), "inline"))
    except InputError:
        return False


def _below(node: Any, *keys: str) -> Iterator[Any]:
    """The values under these keys, through any lists. Kustomize ignores the case of a key."""
    if isinstance(node, list):
        for item in node:
            yield from _below(item, *keys)
    elif not keys:
        yield node
    elif isinstance(node, dict):
        for key, inner in node.items():
            if key.casefold() == keys[0]:
                yield from _below(inner, *keys[1:])


def _texts(node: Any, *keys: str) -> list[str]:
    return [each for each in _below(node, *keys) if isinstance(each, str) and each]


def _files_of_kustomization(kustomization: Node) -> Iterator[str]:
    for key in ("crds", "configurations"):
        yield from _texts(kustomization, key)
    for key in ("valuesfile", "additionalvaluesfiles"):
        yield from _texts(kustomization, "helmcharts", key)
    for key in ("openapi", "patches", "patchesjson6902", "replacements"):
        yield from _texts(kustomization, key, "path")
    yield from (each for each in _texts(kustomization, "patchesstrategicmerge") if not _is_inline(each))
    for key in ("configmapgenerator", "secretgenerator"):
        for generator in _below(kustomization, key):
            yield from _files_of_generator(generator)


def _files_of_plugin(plugin: Node) -> Iterator[str]:
    yield from _texts(plugin, "path") + _texts(plugin, "targetfilepath") + _texts(plugin, "replacements", "path")
    yield from (each for each in _texts(plugin, "paths") if not _is_inline(each))
    yield from _files_of_generator(plugin)


def _files_of_generator(generator: Any) -> Iterator[str]:
    yield from _texts(generator, "env") + _texts(generator, "envs")
    yield from (each.split("=", 1)[-1] for each in _texts(generator, "files"))
