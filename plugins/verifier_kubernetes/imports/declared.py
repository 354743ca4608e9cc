"""The rules that followed applications declare, as policies for the objects that each of them deploys.

Only the declared side is read, and only after its secrets were sealed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import reduce
from typing import Any

from verifier.plugin import DeclaredPolicy, Document, Entry, Pairing, Place, ResourceId, Translation
from verifier_kubernetes.imports import argo, flux
from verifier_kubernetes.imports.draft import PolicyDraft
from verifier_kubernetes.nodes import child, text
from verifier_kubernetes.objects.applications import (
    APPLICATION,
    APPLICATION_SET,
    CREATED_ONCE,
    DEPLOYED_BY,
    FLUX_MARKS,
    FROM_CLUSTER,
    GENERATED,
    HELM_RELEASE,
    KUSTOMIZATION,
    SUBSTITUTED,
)

_READERS = {
    APPLICATION: argo.application,
    APPLICATION_SET: argo.generated_applications,
    HELM_RELEASE: flux.helm_release,
    KUSTOMIZATION: flux.kustomization,
}


def add_declared_policies(pairing: Pairing) -> None:
    entries = {pair.id: pair.desired for pair in pairing.pairs if pair.desired}
    deployed: dict[ResourceId, set[ResourceId]] = {}
    for id, entry in entries.items():
        if owner := _application_of(entry):
            deployed.setdefault(owner, set()).add(id)
    # Whoever can edit an application that was taken from the cluster decides what is rendered below it, too.
    trusted = {
        id: _without_cluster_variables(entry, entries)
        for id, entry in sorted(entries.items())
        if not any(each.notes.get(GENERATED) for each in _with_ancestors(id, entries))
    }
    for pair in pairing.pairs:
        if pair.desired and _has_void_marks(pair.desired, entries):
            pair.facts = {**pair.facts, "voidMarks": True}
    names: set[str] = set()
    for id, entry in trusted.items():
        if id[:2] in _READERS and id in deployed:
            _add(pairing, entry, _READERS[id[:2]], deployed[id], names)
            if definitions := {each for each in deployed[id] if CREATED_ONCE in entries[each].notes}:
                _add(pairing, entry, flux.first_definitions, definitions, names)
        elif (id.group, id.kind, id.name) == ("", "ConfigMap", "argocd-cm"):
            served = _served_namespaces(id.namespace, trusted)
            applications = (each for each in deployed if each[:2] == APPLICATION)
            own = (each for each in applications if any(fnmatchcase(each.namespace, glob) for glob in served))
            if objects := {one for each in own for one in deployed[each]}:
                _add(pairing, entry, argo.settings, objects, names)


def _application_of(entry: Entry) -> ResourceId | None:
    return ResourceId(*owner) if (owner := entry.notes.get(DEPLOYED_BY)) else None


def _with_ancestors(id: ResourceId, entries: Mapping[ResourceId, Entry]) -> Iterator[Entry]:
    seen: set[ResourceId] = set()
    at: ResourceId | None = id
    while at is not None and at in entries and at not in seen:
        yield entries[at]
        seen.add(at)
        at = _application_of(entries[at])


def _rests_on_cluster(entry: Entry, entries: Mapping[ResourceId, Entry]) -> bool:
    return any(FROM_CLUSTER in each.cited for each in _with_ancestors(entry.id, entries))


def _has_void_marks(entry: Entry, entries: Mapping[ResourceId, Entry]) -> bool:
    """Only a Kustomization heeds Flux's marks, and one that the cluster may have given is not the repository's."""
    if (owner := _application_of(entry)) and owner[:2] != KUSTOMIZATION:
        return any(key in child(entry.value, "metadata", part) for part, key in FLUX_MARKS)
    is_filled = any(tuple(path[1:]) in FLUX_MARKS for path in entry.notes.get(SUBSTITUTED, ()))
    return is_filled and _rests_on_cluster(entry, entries)


def _without_cluster_variables(entry: Entry, entries: Mapping[ResourceId, Entry]) -> Entry:
    """Otherwise an edit of a ConfigMap in the cluster could widen a rule. The note stays only if it has an effect."""
    if SUBSTITUTED not in entry.notes:
        return entry
    if not _rests_on_cluster(entry, entries):
        return replace(entry, notes={key: note for key, note in entry.notes.items() if key != SUBSTITUTED})
    paths = (path for path in entry.notes[SUBSTITUTED] if path[0] != "metadata")
    return replace(entry, value=reduce(_unfilled, paths, entry.value))


def _unfilled(value: Any, path: Sequence[str | int]) -> Any:
    if not path:
        return "${}"
    if isinstance(value, dict):
        return value | {path[0]: _unfilled(value.get(path[0]), path[1:])}
    if isinstance(value, list):
        return [_unfilled(item, path[1:]) if index == path[0] else item for index, item in enumerate(value)]
    return value


def _served_namespaces(namespace: str, entries: Mapping[ResourceId, Entry]) -> list[str]:
    """Globs for the namespaces whose Applications belong to the Argo CD in this one."""
    parameters = entries.get(ResourceId("", "ConfigMap", namespace, "argocd-cmd-params-cm"))
    more = text(child(parameters.value, "data").get("application.namespaces")) if parameters else ""
    return [namespace, *(each.strip() for each in more.split(",") if each.strip())]


def _add(
    pairing: Pairing, entry: Entry, read: Callable[[PolicyDraft], None], objects: set[ResourceId], names: set[str]
) -> None:
    result = Translation()
    draft = PolicyDraft(_Part(entry, entry.value), result, names, declared=True)
    draft.has_variables = SUBSTITUTED in entry.notes
    read(draft)
    draft.finish()
    pairing.policies += _policies(draft, result, frozenset(objects))
    # A stored entry keeps only its own line, and a replay must give the same warning.
    where = f"{Place(entry.origin.file, entry.origin.line)}: " if entry.origin else ""
    pairing.warnings += [f"{where}a rule of {entry.id} is not applied: {each.message}" for each in result.untranslated]


def _policies(draft: PolicyDraft, result: Translation, objects: frozenset[ResourceId]) -> Iterator[DeclaredPolicy]:
    for policy, at in result.policies:
        written = draft.rule_places if policy["kind"] == "IgnorePolicy" else {}
        yield DeclaredPolicy(policy, objects, _place(at), {name: _place(each) for name, each in written.items()})
    for heading, at, fault in draft.lost_checks:
        yield DeclaredPolicy(heading, objects, _place(at), fault=fault)


def _place(document: Document) -> Place:
    return Place(document.file, document.line or None)


class _Part(Document):
    """A part of an entry's value, placed by the entry's origin."""

    def __init__(self, entry: Entry, value: Any, steps: Sequence[str | int] = ()) -> None:
        self._entry, self._steps, self.value = entry, tuple(steps), value
        origin: Any = entry.origin or Place(str(entry.id))
        self.file = origin.file_of(steps) if hasattr(origin, "file_of") else origin.file

    def line_of(self, path: Sequence[str | int]) -> int:
        origin = self._entry.origin
        return (origin.line_of((*self._steps, *path)) if origin else None) or 0

    def child(self, path: Sequence[str | int]) -> Document:
        value = self.value
        for step in path:
            value = value[step]
        return _Part(self._entry, value, (*self._steps, *path))
