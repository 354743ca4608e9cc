"""The live objects that the followed Flux and Argo CD applications claim as theirs."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from verifier.plugin import Declaration, Entry, ResourceId
from verifier_kubernetes.nodes import Node, child, labels_of, sequence, text
from verifier_kubernetes.objects.applications import (
    APPLICATION,
    APPLICATION_SET,
    APPLICATIONS,
    DEPLOYED_BY,
    HELM_RELEASE,
    INSTANCE,
    KUSTOMIZATION,
    ROOTS,
    TRACKING_ID,
    TRACKING_LABELS,
    flux_owners,
    inventory_of,
    tracked_by,
)
from verifier_kubernetes.objects.helm_releases import Release, release_of
from verifier_kubernetes.objects.managed_fields import managers
from verifier_kubernetes.schemas.catalog import CRD

_MADE_FOR_A_RELEASE = ("source.toolkit.fluxcd.io", "HelmChart")
_LONGEST_LABEL = 63
_CONTROLLER = re.compile(r"controller|operator|^manager$|^cert-manager|^external-secrets", re.IGNORECASE)
_APPLIERS = ("kustomize-controller", "helm-controller", "argocd-controller", "argocd-application-controller")


class Claims:
    """An application that was not rendered claims nothing. The marks of one that deploys elsewhere are suspect here."""

    def __init__(self, declaration: Declaration | None) -> None:
        details = declaration.details if declaration else {}
        self._declaration = declaration
        self._roots: list[Node] = details.get(ROOTS, [])
        listed = {ResourceId(*each["id"]): each for each in details.get(APPLICATIONS, ())}
        self._followed = set(listed)
        self._any_failed = any("failure" in each for each in listed.values())
        self._elsewhere = {id for id, each in listed.items() if "elsewhere" in each}
        self._tracked_elsewhere = {
            name: id for id in self._elsewhere if id[:2] == APPLICATION for name in (id.name, "_".join(id[2:]))
        }
        self._listed_elsewhere: dict[ResourceId, ResourceId] = {}
        self._rendered: set[ResourceId] = set()
        self._by_label: dict[tuple[str, str], list[tuple[Node, ResourceId]]] = {}
        self._by_tracking_id: dict[str, ResourceId] = {}
        self._by_release: dict[Release, ResourceId] = {}
        self._by_inventory: dict[ResourceId, ResourceId] = {}
        self._inheriting: set[ResourceId] = set()
        self.root_appliers: dict[ResourceId, Node] = {}
        """The live applications that nothing declares and that apply a source's own folder, each with that root."""
        for id, each in listed.items():
            if not each.keys() & {"failure", "elsewhere"}:
                self._add(id, each["claim"])

    def __bool__(self) -> bool:
        return bool(self._roots)

    @property
    def releases(self) -> set[Release]:
        return set(self._by_release)

    @property
    def marks(self) -> list[str]:
        """The claims as text, so that a later run can tell whether its own were searched."""
        return [f"application {id}" for id in self._rendered - self.root_appliers.keys()]

    def learn(self, live: Mapping[ResourceId, Node]) -> None:
        """Take the inventories from the live applications, and find those that apply the roots."""
        entries = self._declaration.entries if self._declaration and self else ()
        ids = (
            id for each in entries if DEPLOYED_BY not in each.notes for id in (each.id, each.id._replace(namespace=""))
        )
        of_roots = [(id, live[id]) for id in ids if id in live]
        for id in (id for id in live if id[:2] in (KUSTOMIZATION, APPLICATION) and id not in self._followed):
            spec = child(live[id], "spec")
            path = posixpath.normpath(text(child(spec, "source").get("path") or spec.get("path")).lstrip("/"))
            roots = (each for each in self._roots if each["path"] == path or each["appliedBy"] == list(id))
            if (root := next(roots, None)) and (claim := _claim_on(of_roots, id)):
                self.root_appliers[id] = root
                self._add(id, claim)
        self._add_tracking_labels(live)
        for id in sorted(self._rendered & live.keys()):
            self._by_inventory |= dict.fromkeys(inventory_of(live[id]), id)
        for id in sorted(live.keys() & self._by_tracking_id.values()):
            self._by_inventory |= dict.fromkeys(_wanted_by(live[id]), id)
        for id in sorted(live.keys() & self._tracked_elsewhere.values()):
            self._listed_elsewhere |= dict.fromkeys(_wanted_by(live[id]), id)

    def note_inherited_labels(self, undeclared: Iterable[Entry]) -> None:
        """Some controllers copy labels to an object without naming its owner. Its managedFields tell who wrote them."""
        for entry in undeclared:
            if self._labelled_by(entry.value):
                marks = (key for key, each in labels_of(entry.value).items() if (key, each) in self._by_label)
                writers = {each.name for key in marks for each in managers(entry, ("metadata", "labels", key)) or ()}
                if writers and all(_CONTROLLER.search(name) and name not in _APPLIERS for name in writers):
                    self._inheriting.add(entry.id)

    def why(self, id: ResourceId, value: Mapping[str, Any]) -> str | None:
        if id in self.root_appliers:
            return None
        if owner := self._by_inventory.get(id):
            return f"in the inventory of {owner}"
        if owner := self._by_tracking_id.get(tracked_by(id, value)):
            return f"tracked by {owner}"
        if sequence(child(value, "metadata").get("ownerReferences")):
            # A controller's children inherit labels and annotations. Only an ApplicationSet's are declared.
            return f"generated by {owner}" if (owner := self.generating_set(id, value)) else None
        if id in self._inheriting:
            return None
        if owner := self.bound_elsewhere(id, value):
            return f"marked as part of {owner}"
        if owner := self._by_release.get(release_of(value)):
            return f"part of the release of {owner}"
        owner = self._labelled_by(value) if id[:2] != _MADE_FOR_A_RELEASE else None
        # Helm leaves hooks and the CRDs of `crds/` behind, and they bear the labels of the HelmRelease.
        is_left = id[:2] == CRD or "helm.sh/hook" in child(value, "metadata", "annotations")
        if owner and owner[:2] == HELM_RELEASE and is_left:
            return None
        return f"labelled as part of {owner}" if owner else None

    def generating_set(self, id: ResourceId, value: Mapping[str, Any]) -> ResourceId | None:
        """The rendered ApplicationSet that owns an Application."""
        references = map(child, sequence(child(value, "metadata").get("ownerReferences")))
        names = (text(each.get("name")) for each in references if each.get("kind") == APPLICATION_SET[1])
        sets = (ResourceId(*APPLICATION_SET, id.namespace, name) for name in names)
        return next((each for each in sets if each in self._rendered), None) if id[:2] == APPLICATION else None

    def bound_elsewhere(self, id: ResourceId, value: Mapping[str, Any]) -> ResourceId | None:
        """The application for another cluster that an object's marks name. That cluster may be this one after all."""
        if not self._elsewhere or id[:2] == _MADE_FOR_A_RELEASE:
            return None
        named = [*flux_owners(value), self._tracked_elsewhere.get(tracked_by(id, value))]
        # Charts set Argo CD's label too, so it counts only on a listed object that Helm did not install.
        if (lister := self._listed_elsewhere.get(id)) and not release_of(value).name:
            named += [lister for key in TRACKING_LABELS if labels_of(value).get(key) == lister.name]
        return next((each for each in named if each in self._elsewhere), None)

    def may_be_unrendered(self, value: Mapping[str, Any]) -> bool:
        """Whether a live object's marks name an application that failed, or one that a failed one may declare."""
        if not self._any_failed:
            return False
        if owners := list(flux_owners(value)):
            return any(owner not in self._rendered for owner in owners)
        if tracking := text(child(value, "metadata", "annotations").get(TRACKING_ID)):
            return tracking.partition(":")[0] not in self._by_tracking_id
        if (release := release_of(value)).name:
            return release not in self._by_release
        return INSTANCE in labels_of(value) and self._labelled_by(value) is None

    def _add(self, id: ResourceId, claim: Node) -> None:
        self._rendered.add(id)
        if labels := claim.get("labels"):
            self._by_label.setdefault(min(labels.items()), []).append((labels, id))
        if "trackingId" in claim:
            self._by_tracking_id[claim["trackingId"]] = id
        if "release" in claim:
            self._by_release[Release(*claim["release"])] = id

    def _add_tracking_labels(self, live: Mapping[ResourceId, Node]) -> None:
        """Charts set Argo CD's label too, so it counts only for an Application whose objects lack the annotation."""
        annotated = {tracked_by(id, value) for id, value in live.items()}
        settings = (value for id, value in live.items() if (id.kind, id.name) == ("ConfigMap", "argocd-cm"))
        keys = {text(child(each, "data").get("application.instanceLabelKey")) for each in settings} - {""}
        for name, id in self._by_tracking_id.items():
            for key in sorted(keys or TRACKING_LABELS) if name not in annotated else ():
                self._add(id, {"labels": {key: name[:_LONGEST_LABEL].rstrip("-_.")}})

    def _labelled_by(self, value: Mapping[str, Any]) -> ResourceId | None:
        labels = {key: each for key, each in labels_of(value).items() if isinstance(each, str)}
        candidates = (each for label in labels.items() for each in self._by_label.get(label, ()))
        return next((id for wanted, id in candidates if wanted.items() <= labels.items()), None)


def _wanted_by(application: Node) -> Iterator[ResourceId]:
    """What Argo CD's own render holds, such as a plugin's output. What it would prune is known by its marks."""
    for each in map(child, sequence(child(application, "status").get("resources"))):
        if not each.get("hook") and not each.get("requiresPruning"):
            yield ResourceId(*(text(each.get(key)) for key in ("group", "kind", "namespace", "name")))


def _claim_on(objects: Iterable[tuple[ResourceId, Node]], application: ResourceId) -> Node | None:
    """The claim of a live application, if one of these objects bears its marks."""
    for id, value in objects:
        if application in flux_owners(value):
            labels = {"name": application.name, "namespace": application.namespace}
            return {"labels": {f"{application.group}/{key}": each for key, each in labels.items()}}
        if application[:2] == APPLICATION and tracked_by(id, value) == application.name:
            return {"trackingId": application.name}
        if application[:2] == APPLICATION and labels_of(value).get(INSTANCE) == application.name:
            return {"labels": {INSTANCE: application.name}}
    return None
