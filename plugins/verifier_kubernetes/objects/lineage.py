"""Where an object's chain of `ownerReferences` leads, and which objects are one under two names."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from typing import Any

from verifier.plugin import Coverage, Entry, Gap, ResourceId
from verifier_kubernetes.nodes import child, group_of, sequence, text
from verifier_kubernetes.schemas.builtin_table import builtin_table

MAKE_UNOWNED_OBJECTS = (("", "Service"), ("", "ServiceAccount"), ("apps", "StatefulSet"))

IsNamespaced = Callable[[str, str], bool]
"""Says whether the kind with this group and name is namespaced."""

_MAX_ANCESTORS = 100
_STORED_AS = {("project.openshift.io", "Project"): "Namespace"}


class Lineage:
    def __init__(self, observed: Mapping[ResourceId, Entry], coverage: Coverage, namespaced: IsNamespaced) -> None:
        self._observed = observed
        self._coverage = coverage
        self._namespaced = namespaced

    def owner_fact(self, entry: Entry, declared: Container[ResourceId], in_scope: Container[ResourceId]) -> str:
        """Where the chain of owners leads: `declared`, `in-scope`, `unobserved`, `outside`, `missing` or `none`."""
        if not entry.value["metadata"].get("ownerReferences"):
            return "none"
        ancestors, unobserved = self._ancestors(entry)
        if any(owner in declared for owner in ancestors - {entry.id}):
            return "declared"
        if entry.id in ancestors:
            return "none"  # Objects that own each other would excuse each other.
        if any(owner in in_scope for owner in ancestors):
            return "in-scope"
        return "unobserved" if unobserved else "outside" if ancestors else "missing"

    def owner_gap(self, entry: Entry) -> Gap:
        """The gap of an object whose owner fact is `unobserved`."""
        owner, gap = self._ancestors(entry)[1][0]
        return Gap(
            "unreadable", f"is not declared, and may follow from its owner {owner}: {gap.message}", gap.next_step
        )

    def _ancestors(self, entry: Entry) -> tuple[set[ResourceId], list[tuple[ResourceId, Gap]]]:
        """The direct and indirect owners that exist, and those whose existence the evidence cannot show."""
        ancestors: set[ResourceId] = set()
        unobserved: list[tuple[ResourceId, Gap]] = []
        pending = [entry]
        while pending and len(ancestors) < _MAX_ANCESTORS:
            for id, uid in owner_references(pending.pop().value, self._namespaced):
                if (owner := self._observed.get(id)) is None:
                    unobserved += [(id, gap)] if (gap := self._coverage.gap(*id)) else []
                # An object with the owner's name but another uid was created later, and is not the owner.
                elif id not in ancestors and uid in ("", _uid(owner)):
                    ancestors.add(id)
                    pending.append(owner)
        return ancestors, unobserved


def owner_references(value: Mapping[str, Any], namespaced: IsNamespaced) -> Iterator[tuple[ResourceId, str]]:
    """Each owner with its uid. An owner is in the same namespace, or cluster-scoped."""
    for reference in map(child, sequence(value["metadata"].get("ownerReferences"))):
        group, kind = group_of(reference), text(reference.get("kind"))
        namespace = text(value["metadata"].get("namespace")) if namespaced(group, kind) else ""
        yield ResourceId(group, kind, namespace, text(reference.get("name"))), text(reference.get("uid"))


def aliases(undeclared: Iterable[Entry], declared: Iterable[Entry]) -> set[ResourceId]:
    """The undeclared objects that only repeat another, since the server offers one stored object in two groups."""
    built_in_first = sorted(undeclared, key=lambda entry: (entry.id[:2] not in builtin_table().kinds, entry.id))
    first = {_stored_as(entry): entry.id for entry in declared} if built_in_first else {}
    return {each.id for each in built_in_first if _uid(each) and first.setdefault(_stored_as(each), each.id) != each.id}


def _stored_as(entry: Entry) -> tuple[str, ...]:
    id = entry.id
    return _STORED_AS.get((id.group, id.kind), id.kind), id.namespace, id.name, _uid(entry)


def _uid(entry: Entry) -> str:
    return text(entry.value["metadata"].get("uid"))
