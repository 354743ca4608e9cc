"""Where an object that Kustomize built was written: the file that declares it, or the patch that set a field.

This only reads the user's files, and builds nothing. What it cannot place is cited at the kustomization.
"""

from __future__ import annotations

import pathlib
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from verifier.plugin import Document, Entry, InputError, Opaque, Place, parse, read_all
from verifier_kubernetes.charts.files import cited_path
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.sources.kustomize_inputs import BASES, NAMES

Steps = Sequence[str | int]

_GENERATORS = {"configMapGenerator": "ConfigMap", "secretGenerator": "Secret"}
_PATCHES = ("patchesStrategicMerge", "patches", "patchesJson6902")
_ITEM_KEYS = ("mountPath", "name", "containerPort", "port")
_HASH_SUFFIX = re.compile(r"-[a-z0-9]{10}$")
_NOTHING = object()


class SourceIndex:
    """Documents by the kind, name and namespace of the objects that they declare."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._named: dict[tuple[str, str], dict[str, Document]] = {}
        for document in documents:
            kind, name, namespace = _identity(document.value)
            self._named.setdefault((kind, name), {}).setdefault(namespace, document)
        self._lengths = sorted({len(name) for _, name in self._named if name}, reverse=True)

    def source_of(self, value: Node) -> Document | None:
        """The document that an object was built from. Its name may have gained a prefix and a suffix since."""
        kind, name, namespace = _identity(value)
        parts = (name[start : start + length] for length in self._lengths for start in range(len(name) - length + 1))
        named = next((self._named[kind, part] for part in parts if (kind, part) in self._named), {})
        return named.get(namespace) or next(iter(named.values()), None)


@dataclass
class _Setter:
    """A document, or a part of one, that gives a value to the place `at` of an object."""

    document: Document
    at: Sequence[str] = ()
    inside: Place | None = None
    """Where the text of an inline patch starts."""

    def find(self, built: Any, path: Steps) -> tuple[Place, bool]:
        """The place nearest to the path, and whether the built value is written there."""
        if tuple(map(str, path[: len(self.at)])) != tuple(self.at):
            return Place(self.document.file), False
        written, steps = self.document.value, list[str | int]()
        for depth, step in enumerate(path):
            built = _below(built, step)
            if depth >= len(self.at) and written is not _NOTHING:
                steps.append(own := _own_step(written, step, built))
                written = _below(written, own)
        place = Place(self.document.file, self.document.line_of(steps))
        if self.inside:
            place = Place(self.inside.file, (self.inside.line or 0) + (place.line or 1) - 1)
        return place, written is not _NOTHING and (isinstance(built, Opaque) or written == built)


@dataclass
class _Declared:
    """An object, as the kustomizations that were read so far have named and patched it."""

    document: Document
    kind: str
    names: list[str]
    namespace: str
    layers: list[_Layer] = field(default_factory=list)


class _Layer:
    """What one kustomization does to the fields of its objects."""

    def __init__(self, kustomization: Document, folder: pathlib.Path) -> None:
        self._kustomization = kustomization
        self._patches = [
            patch for key in _PATCHES for item in _items(kustomization, key) for patch in _read(item, folder)
        ]

    def setters(self, declared: _Declared, path: Steps) -> Iterator[tuple[_Setter, bool]]:
        """Each with whether it surely applies, the last applied first."""
        for count in _items(self._kustomization, "replicas"):
            if child(count.value).get("name") in declared.names and "count" in count.value:
                yield _Setter(count.child(["count"]), ("spec", "replicas")), True
        for patch, target, inside in reversed(self._patches):
            if not _is_target(target, declared):
                continue
            is_sure = not (target.get("labelSelector") or target.get("annotationSelector"))
            if isinstance(patch.value, dict):
                yield _Setter(patch, (), inside), is_sure
            for index, operation in reversed(list(enumerate(map(child, sequence(patch.value))))):
                if operation.get("op") in ("add", "replace") and "value" in operation:
                    steps = [
                        each.replace("~1", "/").replace("~0", "~") for each in text(operation.get("path")).split("/")
                    ]
                    # An item that was appended is known by its value.
                    at = [str(path[n]) if each == "-" and n < len(path) else each for n, each in enumerate(steps[1:])]
                    yield _Setter(patch.child([index, "value"]), at, inside), is_sure

    def place_of_image(self, image: str) -> Place | None:
        name = re.sub(r"(:[^:/@]+)?(@.*)?$", "", image)
        for item in _items(self._kustomization, "images"):
            if name == (child(item.value).get("newName") or child(item.value).get("name")):
                key = next((key for key in ("digest", "newTag", "newName") if key in item.value), "name")
                return Place(item.file, item.line_of([key]))
        return None


@dataclass(frozen=True, repr=False)
class BuiltOrigin:
    declared: _Declared
    built: Node

    @property
    def file(self) -> str:
        return self.declared.document.file

    @property
    def line(self) -> int:
        return self.declared.document.line

    def file_of(self, path: Steps) -> str:
        return self._place(path).file

    def line_of(self, path: Steps) -> int | None:
        return self._place(path).line

    def _place(self, path: Steps) -> Place:
        layers, value = self.declared.layers[::-1], self.built
        for step in path:
            value = _below(value, step)
        setters: list[tuple[_Setter, bool]] = []
        for layer in layers:
            if path and path[-1] == "image" and (place := layer.place_of_image(text(value))):
                return place
            setters += (own := list(layer.setters(self.declared, path)))
            for setter, is_sure in own:
                place, has_value = setter.find(self.built, path)
                if is_sure and has_value:
                    return place
        place, has_value = _Setter(self.declared.document).find(self.built, path)
        found = (setter.find(self.built, path) for setter, _ in setters if not has_value)
        return next((other for other, fits in found if fits), place)


def cite_sources(entries: Iterable[Entry], folder: pathlib.Path) -> None:
    declared = _declared_in(folder, [], set())
    named: dict[tuple[str, str], list[_Declared]] = {}
    for each in declared:
        named.setdefault((each.kind, each.names[-1]), []).append(each)
    # Some kinds take no prefix, and a transformer or a patch may rename an object.
    index, by_document = SourceIndex(each.document for each in declared), {id(each.document): each for each in declared}
    for entry in entries:
        kind, name = entry.id.kind, entry.id.name
        alike = named.get((kind, name)) or named.get((kind, _HASH_SUFFIX.sub("", name)), [])
        found = max(alike, key=lambda each: each.namespace == entry.id.namespace, default=None)
        if found := found or by_document.get(id(index.source_of(entry.value))):
            entry.origin = BuiltOrigin(found, entry.value)


def _declared_in(folder: pathlib.Path, declared: list[_Declared], above: set[pathlib.Path]) -> list[_Declared]:
    """The objects of a kustomization. A component acts on those that are `declared` already too."""
    found = [document for name in NAMES for document in _documents(folder / name)]
    if not found or folder.resolve() in above:
        return declared
    kustomization, above = found[0], above | {folder.resolve()}
    for key in BASES:
        for path in (folder / text(item.value) for item in _items(kustomization, key)):
            if key == "components":
                declared = _declared_in(path, declared, above)
            elif path.is_dir():
                declared += _declared_in(path, [], above)
            else:
                for document in (
                    each for whole in _documents(path) for each in list(_items(whole, "items")) or [whole]
                ):
                    kind, name, namespace = _identity(document.value)
                    declared.append(_Declared(document, kind, [name], namespace))
    for key, kind in _GENERATORS.items():
        for item in _items(kustomization, key):
            settings = child(item.value)
            if settings.get("behavior") not in ("merge", "replace"):
                declared.append(_Declared(item, kind, [text(settings.get("name"))], text(settings.get("namespace"))))
    layer, settings = _Layer(kustomization, folder), child(kustomization.value)
    for each in declared:
        each.layers.append(layer)
        each.names.append(text(settings.get("namePrefix")) + each.names[-1] + text(settings.get("nameSuffix")))
        each.namespace = text(settings.get("namespace")) or each.namespace
    return declared


def _read(item: Document, folder: pathlib.Path) -> Iterator[tuple[Document, Node, Place | None]]:
    """Each patch that an item of a kustomization holds or names, with its target and where its text starts."""
    settings = item.value if isinstance(item.value, dict) else {"path": item.value, "patch": item.value}
    patches, inside = _documents(folder / text(settings.get("path"))), None
    if not patches and (written := text(settings.get("patch"))):
        # The text of a block starts on the line after its key.
        inside = Place(item.file, item.line_of(["patch"]) + ("\n" in written.strip()))
        with suppress(InputError):
            patches = list(parse(written.encode(errors="replace"), item.file))
    for patch in patches:
        kind, name, namespace = _identity(patch.value)
        yield (
            patch,
            child(settings, "target") or {"kind": kind, "name": re.escape(name), "namespace": namespace},
            inside,
        )


def _is_target(target: Node, declared: _Declared) -> bool:
    def fits(key: str, values: Iterable[str]) -> bool:
        with suppress(re.error):
            return not target.get(key) or any(re.fullmatch(text(target[key]), each) for each in values)
        return False

    namespaces = (declared.namespace, _identity(declared.document.value)[2])
    return fits("kind", [declared.kind]) and fits("name", declared.names) and fits("namespace", namespaces)


def _documents(file: pathlib.Path) -> list[Document]:
    with suppress(InputError, OSError, ValueError):
        if file.is_file():
            return [each for each in read_all([cited_path(file)]) if each.value is not None]
    return []


def _items(document: Document, key: str) -> Iterator[Document]:
    return (document.child([key, index]) for index in range(len(sequence(child(document.value).get(key)))))


def _below(value: Any, step: str | int) -> Any:
    if isinstance(value, list):
        return value[step] if isinstance(step, int) and 0 <= step < len(value) else _NOTHING
    return value.get(step, _NOTHING) if isinstance(value, dict) else _NOTHING


def _own_step(written: Any, step: str | int, built: Any) -> str | int:
    """A merge reorders a list, so its items are found by their keys."""
    key = next((key for key in _ITEM_KEYS if key in child(built)), None)
    if isinstance(step, int) and key:
        return next((index for index, item in enumerate(sequence(written)) if child(item).get(key) == built[key]), -1)
    return "stringData" if step == "data" and "data" not in child(written) else step


def _identity(value: object) -> tuple[str, str, str]:
    metadata = child(value, "metadata")
    return text(child(value).get("kind")), text(metadata.get("name")), text(metadata.get("namespace"))
