"""Helm's hooks, and the other objects that outlast the revision that made them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from verifier.plugin import Entry
from verifier_kubernetes.nodes import child, text
from verifier_kubernetes.objects.declared import has_generated_name
from verifier_kubernetes.schemas.catalog import CRD

MUST_EXIST = "mustExist"
"""In a hook's notes: Helm made its object and left it there, or will with the next upgrade."""

_INSTALL = {"pre-install", "post-install"}
_UPGRADE = {"pre-upgrade", "post-upgrade"}
_TESTS = {"test", "test-success"}
_NOWHERE = "(hook)"
# A hook of these kinds runs once. The release's status says how it went, and the cluster may then delete it.
_WORK = (("batch", "Job"), ("", "Pod"))


def lasting(entries: Sequence[Entry]) -> list[Entry]:
    """The entries that leave an object in the cluster. A hook that shares its id with another entry is left out."""
    counts = Counter(entry.id for entry in entries)
    return [entry for entry in entries if not is_hook(entry) or (counts[entry.id] == 1 and _stays(entry))]


def passing(entries: Sequence[Entry]) -> list[Entry]:
    """The hooks of an install or an upgrade that leave no object.

    They cannot be observed, so each is renamed after its template and its position in that template.
    """
    kept, counts, found = {id(entry) for entry in lasting(entries)}, Counter[tuple[str, ...]](), []
    for entry in entries:
        if id(entry) not in kept and _runs(entry) and not _listed(entry, "helm.sh/hook") & _TESTS:
            place = (*entry.id[:2], entry.cited.get("template", ""))
            counts[place] += 1
            name = f"{entry.id.kind} {counts[place]} of {place[2]}"
            found.append(replace(entry, id=entry.id._replace(namespace=_NOWHERE, name=name)))
    return found


def is_passing(entry: Entry) -> bool:
    return entry.id.namespace == _NOWHERE


def is_hook(entry: Entry) -> bool:
    return "helm.sh/hook" in child(entry.value, "metadata", "annotations") and not is_from_crds(entry)


def runs_on_upgrade(entry: Entry) -> bool:
    return not _UPGRADE.isdisjoint(_listed(entry, "helm.sh/hook"))


def is_kept(entry: Entry) -> bool:
    """Whether Helm leaves the object in place once the chart no longer renders it."""
    return is_hook(entry) or "keep" in _listed(entry, "helm.sh/resource-policy")


def must_exist(entry: Entry) -> Entry:
    return replace(entry, notes=entry.notes | {MUST_EXIST: True})


def is_from_crds(entry: Entry) -> bool:
    """Whether it comes from a chart's `crds/` folder. Helm creates such an object once, and never updates it."""
    return is_under_crds(entry.cited.get("template", ""))


def is_under_crds(template: str) -> bool:
    steps = template.split("/")[1:]
    while steps[:1] == ["charts"]:
        steps = steps[2:]
    return steps[:1] == ["crds"]


def _stays(entry: Entry) -> bool:
    deleted = "hook-succeeded" in _listed(entry, "helm.sh/hook-delete-policy") and entry.id[:2] != CRD
    return _runs(entry) and not (deleted or entry.id[:2] in _WORK or has_generated_name(entry))


def _runs(entry: Entry) -> bool:
    return not _listed(entry, "helm.sh/hook").isdisjoint(_INSTALL | _UPGRADE)


def _listed(entry: Entry, annotation: str) -> set[str]:
    written = text(child(entry.value, "metadata", "annotations").get(annotation))
    return {each.strip().lower() for each in written.split(",")}
