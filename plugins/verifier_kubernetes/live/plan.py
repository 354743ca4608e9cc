"""Plan which kinds to read in which namespaces. The observer, `observe --role` and `init` all use this plan."""

from __future__ import annotations

from dataclasses import dataclass, field

from verifier.plugin import ANY, Declaration, Read, ResourceId
from verifier_kubernetes.live.discovery import Discovery, Served
from verifier_kubernetes.nodes import version_of
from verifier_kubernetes.objects.applications import LOOKED_UP
from verifier_kubernetes.objects.autoscalers import KIND as AUTOSCALER
from verifier_kubernetes.objects.declared import has_generated_name
from verifier_kubernetes.objects.helm_releases import (
    RECORD_KIND,
    RECORD_SELECTOR,
    declared_releases,
    needing_records,
    record_stores,
    stored_as,
)
from verifier_kubernetes.objects.lineage import MAKE_UNOWNED_OBJECTS
from verifier_kubernetes.objects.pods import POD, WORKLOADS
from verifier_kubernetes.schemas.builtin_table import builtin_table
from verifier_kubernetes.scope import Scope

# The built-in kinds with a `scale` subresource. Any custom kind may have one.
_SCALABLE = {("apps", "Deployment"), ("apps", "ReplicaSet"), ("apps", "StatefulSet"), ("", "ReplicationController")}


@dataclass(slots=True)
class ReadNeed:
    """The objects of one version of a kind in one namespace, which is `ANY` for all and for a cluster-scoped kind."""

    served: Served
    namespace: str
    names: set[str] = field(default_factory=set)
    """The names of the objects that are declared in this version."""
    whole: bool = False
    """Every object is kept, so the observation can vouch for the absence of any."""
    searched: bool = False
    """Orphans are looked for among them."""
    records: bool = False
    """The records of switched-off Helm releases are looked for among them."""
    pods: bool = False
    """The Pods of declared workloads are kept from among them."""

    def id(self, name: str) -> ResourceId:
        return ResourceId(*self.served.key, self.namespace if self.served.namespaced else "", name)


class ReadPlan:
    def __init__(self, discovery: Discovery, declaration: Declaration, scope: Scope, related: set[tuple[str, str]]):
        self.discovery = discovery
        self.scope = scope
        self.settled: list[Read] = []
        """The reads that need no request: an unserved kind has no objects, and a broken group is unreadable."""
        self.declared: dict[ResourceId, str] = {}
        """The API version in which each declared object is read."""
        self.record_kind = ("", "ConfigMap") if record_stores()[0] == "configmaps" else RECORD_KIND
        """Where Helm would keep the records of a switched-off release."""
        self._needs: dict[tuple[Served, str], ReadNeed] = {}
        self.reach = scope.reach(self._add_declared(declaration))
        for pattern, namespace in sorted(related):
            self._add_related(pattern, namespace)
        self._add_composites()
        if scope:
            self._add_scope()
        self.looked_up: list[list[str]] = declaration.details.get(LOOKED_UP, [])
        """What the renders asked of the cluster."""
        recorded = declared_releases(declaration) if scope.has_kind(*RECORD_KIND) else needing_records(declaration)
        stored = stored_as(declaration)
        self.record_namespaces = {stored[release].namespace for release in recorded}
        """The namespaces whose Helm records are read. If the scope excludes Secrets, only needed records count."""

    @property
    def needs(self) -> list[ReadNeed]:
        return [self._needs[key] for key in sorted(self._needs)]

    def selector_for(self, need: ReadNeed) -> str | None:
        """A label selector, where the server can leave out the rest."""
        if need.names or need.whole or need.pods or (need.searched and (self.scope.releases or self.scope.claims)):
            return None
        return str(self.scope.selector) if need.searched else RECORD_SELECTOR

    def can_spare(self, need: ReadNeed) -> bool:
        """Whether this read may fail without harm: it is for autoscalers, and nothing declared there can be scaled."""
        if need.served.key != AUTOSCALER or need.names or need.searched:
            return False
        if need.namespace in self.scope.whole_namespaces:
            return False
        kinds = {(id.group, id.kind) for id in self.declared if id.namespace and need.namespace in (ANY, id.namespace)}
        return all(kind in builtin_table().kinds and kind not in _SCALABLE for kind in kinds)

    def _need(self, served: Served, namespace: str) -> ReadNeed:
        namespace = namespace if served.namespaced else ANY
        return self._needs.setdefault((served, namespace), ReadNeed(served, namespace))

    def _add_declared(self, declaration: Declaration) -> list[ResourceId]:
        placed = []
        for entry in declaration.entries:
            id, version = entry.id, version_of(entry.value)
            served = self.discovery.find(id.group, id.kind, version)
            id = id._replace(namespace="") if served and not served.namespaced else id
            placed.append(id)
            silent = self.discovery.broken.get(id.group, ())
            if version in silent or (silent and not served):
                self.settled.append(_silent(*id))
            elif not served:
                self.settled.append(Read(id.group, id.kind))
            elif not has_generated_name(entry):
                self._need(served, id.namespace or ANY).names.add(id.name)
                self.declared[id] = served.api_version
                if served.key in WORKLOADS and (pods := self.discovery.find(*POD)):
                    self._need(pods, id.namespace).pods = True
        return placed

    def _add_related(self, pattern: str, namespace: str) -> None:
        kind, dot, group = pattern.partition(".")
        found = self.discovery.named(pattern)
        for served in found:
            if served.namespaced and not namespace:
                self.settled.append(Read(*served.key, ""))
            else:
                self._need(served, namespace).whole = True
        if not found:
            silent = [each for each in sorted(self.discovery.broken) if not dot or each == group]
            self.settled += [_silent(each, kind) for each in silent] or [Read(group if dot else ANY, kind)]

    def _add_composites(self) -> None:
        """Read the composites in the group of each Crossplane claim. Its readiness needs them, and their kinds vary."""
        groups = {
            served.group for (served, _), need in self._needs.items() if need.names and "claim" in served.categories
        }
        for served in self.discovery.preferred() if groups else ():
            if served.group in groups and "composite" in served.categories:
                self._need(served, ANY).whole = True

    def _add_scope(self) -> None:
        scope, listable = self.scope, self.discovery.listable()
        for served in listable:
            for place in scope.places(served.namespaced, self.reach) if scope.has_kind(*served.key) else ():
                need = self._need(served, place)
                need.searched = True
                # The rules for derived objects look up the objects that cause them, so all of those are kept.
                if served.key in MAKE_UNOWNED_OBJECTS:
                    for namespace in self.reach if place == ANY else [place]:
                        self._need(served, namespace).whole = True
                need.whole |= place in scope.whole_namespaces
            if served.namespaced and scope.has_kind(*served.key):
                for namespace in scope.whole_namespaces:
                    self._need(served, namespace).whole = True
        if store := self.discovery.find(*self.record_kind):
            for release in scope.switched_off:
                self._need(store, release.namespace).records = True
        known = {served.kind for served in listable}
        self.settled += [
            _silent(group) for group in sorted(self.discovery.broken) if scope.may_have_group(group, known)
        ]


def _silent(group: str, kind: str = ANY, namespace: str = ANY, name: str = ANY) -> Read:
    failure = f"the API group {group or 'core'} does not answer"
    return Read(group, kind, namespace, name, failure, "Find the cause with `kubectl get apiservices`.")
