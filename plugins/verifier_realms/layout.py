"""Read a folder that holds `tosiam.yaml` and `realms/`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from verifier.plugin import Document, Entry, InputError, Problem, ResourceId, Unknowable, find_files, read_all
from verifier_realms.objects import ObjectReader, distinct, fault
from verifier_realms.references import Resolver
from verifier_realms.secrets import leaves
from verifier_realms.settings import CORRECT_IT, ExportManifest, Kinds, Manifest, realm_path

MANIFEST = "tosiam.yaml"
_REALM_FILES = ("realm.yaml", "realm.yml", "realm.json")


@dataclass(slots=True)
class RealmFolder:
    entries: list[Entry] = field(default_factory=list)
    manifest: dict[str, Any] = field(default_factory=dict)
    written_manifest: Any = None
    """The manifest as written, including any keys that an exporter adds."""


def read_folder(root: Path, kinds: Kinds, resolver: Resolver | None) -> RealmFolder:
    """Read a declaration, or an export if there is no `resolver`. One InputError carries all faults."""
    if not (root / "realms").is_dir():
        next_step = f"Name the folder that holds {MANIFEST} and realms/."
        raise InputError(Problem("this is no folder with realms/ in it", next_step, str(root)))
    return _FolderReader(root, ObjectReader(kinds, resolver, root)).folder()


class _FolderReader:
    def __init__(self, root: Path, reader: ObjectReader) -> None:
        self._root, self._reader = root, reader
        self._problems: list[Problem] = []
        self._read: list[tuple[Entry, Document]] = []

    def folder(self) -> RealmFolder:
        folder, realms = RealmFolder(), self._root / "realms"
        with self._gathering():
            if self._reader.resolver or os.path.lexists(self._root / MANIFEST):
                document = _only_document(str(self._root / MANIFEST))
                folder.manifest, folder.written_manifest = self._manifest(document), document.value
        if any(each.code == "newer-format" for each in self._problems):
            raise InputError(self._problems)
        by_realm: dict[str, list[Path]] = {}
        with self._gathering():
            for file in (Path(found.path) for found in find_files([realms])):
                if file.parent == realms:
                    self._problems.append(Problem("this is in no realm's folder", CORRECT_IT, str(file)))
                else:
                    by_realm.setdefault(file.relative_to(realms).parts[0], []).append(file)
        for name, files in by_realm.items():
            folder.entries += self._realm(realms / name, files)
        # A script or a referenced file may be YAML or JSON too, and need not be a valid object.
        data = self._reader.sources | (self._reader.resolver.files if self._reader.resolver else set())
        problems = [each for each in self._problems if os.path.realpath(each.file or "") not in data]
        entries = [entry for entry, _ in self._read]
        problems += distinct(entries, [each for _, each in self._read], declared=bool(self._reader.resolver))
        if problems:
            raise InputError(problems)
        described = {entry.id for entry in entries}
        folder.entries = entries + list({each.id: each for each in folder.entries if each.id not in described}.values())
        return folder

    def _manifest(self, document: Document) -> dict[str, Any]:
        value = self._reader.resolved(document)
        if type(version := value.get("formatVersion")) is int and version > 1:
            message = f"formatVersion {version} is newer than this verifier, which reads 1"
            line = document.line_of(["formatVersion"])
            raise InputError(Problem(message, "Upgrade verifier.", document.file, line, "newer-format"))
        if unresolved := [leaf.reason for _, leaf in leaves(value) if isinstance(leaf, Unknowable)]:
            return {"unresolved": unresolved[0]}
        model = Manifest if self._reader.resolver else ExportManifest
        return model.read(value, MANIFEST, document).model_dump(by_alias=True, exclude_none=True)

    def _realm(self, folder: Path, files: list[Path]) -> list[Entry]:
        """Returns the realm that an export's folder implies, if no file describes it."""
        path = realm_path("/".join(part for part in folder.name.split("__") if part != "_root"))
        own = [file for file in files if file.parent == folder and file.name in _REALM_FILES]
        unresolved = None
        for file in own:
            with self._gathering():
                document = _only_document(str(file))
                realm = self._reader.realm(document, path)
                path, unresolved = realm.id.namespace, realm.notes.get("unresolved")
                self._read.append((realm, document))
        for file in (each for each in files if each not in own):
            with self._gathering():
                document = _only_document(str(file))
                entry = self._reader.object(document, path)
                if unresolved:
                    entry.notes.update(unresolved=unresolved, anywhere=True)
                self._read.append((entry, document))
        if own or self._reader.resolver:
            return []
        return [Entry(ResourceId("", self._reader.kinds.realm, path, path), {"path": path}, notes={"implied": True})]

    @contextmanager
    def _gathering(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._problems += error.problems


def _only_document(file: str) -> Document:
    documents = [each for each in read_all([file]) if each.value is not None]
    if not documents:
        raise InputError(Problem("there is nothing in it", CORRECT_IT, file))
    if len(documents) > 1:
        raise fault("a file holds one object, and this is a second", documents[1])
    if problems := documents[0].losses():
        raise InputError(problems)
    return documents[0]
