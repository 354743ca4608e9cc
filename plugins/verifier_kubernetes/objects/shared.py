"""An object that several applications declare."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

from verifier.plugin import Entry, ResourceId
from verifier_kubernetes.nodes import Node, child
from verifier_kubernetes.objects.applications import DEPLOYED_BY, is_followed, is_owner_mark
from verifier_kubernetes.objects.declared import UNREPRODUCIBLE, has_generated_name, moved
from verifier_kubernetes.objects.helm_hooks import is_from_crds
from verifier_kubernetes.schemas.catalog import catalog_of

OTHER_MARKS = "otherMarks"
"""In an entry's notes: the owner's labels and annotations that each other application would give it."""

_PARTS = ("labels", "annotations")


def each_once(entries: Sequence[Entry], unscoped: Collection[tuple[str, str]] = ()) -> list[Entry]:
    """Copies that agree are one object. Where they differ, the last to be applied wins, so the object is unknown.

    Helm never touches a CRD from `crds/` that exists, so such a copy gives way to any other.
    `unscoped` has the kinds that only the cluster knows to have no namespace.
    """
    catalog = catalog_of(entries)
    first: dict[tuple[ResourceId, int], Entry] = {}
    for entry in sorted(entries, key=is_from_crds):
        kind = catalog.kind(entry.id.group, entry.id.kind)
        is_unscoped = not kind.namespaced if kind else entry.id[:2] in unscoped
        placed = entry.id._replace(namespace="") if is_unscoped else entry.id
        kept = first.setdefault((placed, id(entry) if has_generated_name(entry) else 0), entry)
        if kept is entry:
            continue
        also = filter(None, [kept.cited.get("alsoDeclaredBy"), _declarer(entry)])
        kept.cited["alsoDeclaredBy"] = ", ".join(also)
        kept.notes = kept.notes | {OTHER_MARKS: [*kept.notes.get(OTHER_MARKS, ()), marks_of(entry.value)]}
        gives_way = is_from_crds(entry) and not is_from_crds(kept)
        if not gives_way and _unmarked(kept) != _unmarked(entry):
            message = f"is declared differently by {_declarer(kept)} and by {_declarer(entry)}"
            kept.notes[UNREPRODUCIBLE] = {"message": message, "nextStep": "Declare it in one of them only."}
    return list(first.values())


def each_once_in_the_cluster(entries: Sequence[Entry], is_namespaced: Callable[[str, str], bool]) -> list[Entry]:
    """The same, once the cluster has said which custom kinds have no namespace. The given entries stay as they are."""
    others: list[Entry] = []
    doubted: list[Entry] = []
    for entry in entries:
        if is_followed(entry) and entry.id.namespace and not is_namespaced(*entry.id[:2]):
            doubted.append(replace(entry, cited=dict(entry.cited)))
        else:
            others.append(entry)
    return others + each_once(doubted, {each.id[:2] for each in doubted})


def marks_of(value: Node) -> dict[str, Node]:
    metadata = child(value, "metadata")
    return {part: {key: each for key, each in child(metadata, part).items() if is_owner_mark(key)} for part in _PARTS}


def with_marks(value: Node, marks: dict[str, Node]) -> Node:
    metadata = dict(value["metadata"])
    for part in _PARTS:
        content = {key: each for key, each in child(metadata, part).items() if not is_owner_mark(key)}
        metadata.pop(part, None)
        metadata |= {part: both} if (both := content | marks.get(part, {})) else {}
    return value | {"metadata": metadata}


def _unmarked(entry: Entry) -> Any:
    return with_marks(moved(entry, "").value, {})


def _declarer(entry: Entry) -> str:
    return str(ResourceId(*entry.notes[DEPLOYED_BY])) if DEPLOYED_BY in entry.notes else entry.cited["chain"]
