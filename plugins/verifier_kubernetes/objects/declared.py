"""Turn manifests into the entries of the declared side, with each object in its namespace."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from verifier.plugin import Document, Entry, Gap, InputError, Problem, ResourceId, Sealer
from verifier_kubernetes.nodes import child
from verifier_kubernetes.objects.manifests import Remarks, identity, objects_in
from verifier_kubernetes.objects.secrets import SecretOrigin, is_secret, sealed
from verifier_kubernetes.schemas.catalog import Catalog

NAMESPACE_ASSUMED = "namespaceAssumed"
"""In an entry's notes: neither the object nor the user named a namespace."""
UNREPRODUCIBLE = "unreproducible"
"""In an entry's notes: why no render can state the object, as `message`, `nextStep` and perhaps `renamed`."""

_HELM_SOURCE = re.compile(r"^# Source: (.+)$", re.MULTILINE)


def declared_entries(
    documents: Iterable[Document], namespace: str | None, sealer: Sealer, remarks: Remarks, *, written: bool = False
) -> list[Entry]:
    """Every entry gets a namespace here. `in_their_scope` later removes it from the cluster-scoped ones."""
    entries, captured = [], []
    for document in objects_in(documents, remarks):
        entry = _entry(document, sealer, remarks)
        if written or sealer.keeps_written:
            entry.written = document.value
        if not entry.id.namespace:
            given = document.namespace or namespace
            entry.notes = {} if given else {NAMESPACE_ASSUMED: True}
            entry = moved(entry, given or "default")
        entries.append(entry)
        if {"uid", "resourceVersion"} <= entry.value["metadata"].keys():
            captured.append(document.file)
    remarks.warnings += [
        f"{file} has uid and resourceVersion, so it looks like a dump, not a declaration"
        for file in dict.fromkeys(captured)
    ]
    return entries


def in_their_scope(entries: Sequence[Entry], catalog: Catalog, seen_unscoped: set[tuple[str, str]]) -> list[Entry]:
    """Remove the namespace from cluster-scoped objects, and raise InputError if an object is declared twice.

    A kind that the catalog lacks counts as cluster-scoped if it is in `seen_unscoped`.
    """
    placed: dict[tuple[ResourceId, int], Entry] = {}
    problems = []
    for entry in entries:
        kind = catalog.kind(entry.id.group, entry.id.kind)
        if entry.id.namespace and (not kind.namespaced if kind else entry.id[:2] in seen_unscoped):
            entry = moved(entry, "")
        key = (entry.id, id(entry)) if has_generated_name(entry) else (entry.id, 0)
        if key in placed:
            problems.append(_duplicate(placed[key], entry))
        placed.setdefault(key, entry)
    if problems:
        raise InputError(problems)
    return list(placed.values())


def has_generated_name(entry: Entry) -> bool:
    return not entry.value["metadata"].get("name")


def unreproducible_gap(entry: Entry) -> Gap | None:
    note = entry.notes.get(UNREPRODUCIBLE)
    return Gap("not-comparable", note["message"], note["nextStep"]) if note else None


def renamed_gaps(entries: Iterable[Entry]) -> dict[tuple[str, ...], Gap]:
    """A gap for each (group, kind, namespace) that has a declared object whose name a render cannot reproduce.

    An undeclared object there may be that very object, so it cannot be called an orphan.
    """
    return {
        entry.id[:3]: Gap("not-comparable", f"may be the object that {note['message']}", note["nextStep"])
        for entry in entries
        if (note := entry.notes.get(UNREPRODUCIBLE, {})).get("renamed")
    }


def moved(entry: Entry, namespace: str) -> Entry:
    metadata = {key: value for key, value in entry.value["metadata"].items() if key != "namespace"}
    value = entry.value | {"metadata": metadata | {"namespace": namespace} if namespace else metadata}
    return Entry(entry.id._replace(namespace=namespace), value, entry.origin, entry.cited, entry.notes, entry.written)


def _entry(document: Document, sealer: Sealer, remarks: Remarks) -> Entry:
    def refuse(path: list[str], message: str) -> None:
        remarks.refuse(document, path, message, "Put quoted plain text in stringData, and base64 in data.")

    entry = Entry(identity(document.value), sealed(document.value, sealer, refuse), document)
    entry.value["metadata"].pop("managedFields", None)
    if is_secret(entry.value):
        entry.origin = SecretOrigin(document, frozenset(child(document.value, "stringData")))
    if template := _HELM_SOURCE.search(document.comment):
        entry.cited["template"] = template[1].strip()
    return entry


def _duplicate(first: Entry, second: Entry) -> Problem:
    where = f" in {first.origin.file}" if first.origin else ""
    where += f":{first.origin.line}" if first.origin and first.origin.line else ""
    file, line = (second.origin.file, second.origin.line) if second.origin else (None, None)
    return Problem(f"{second.id} is also declared{where}", "Keep one of them.", file, line, "duplicate-object")
