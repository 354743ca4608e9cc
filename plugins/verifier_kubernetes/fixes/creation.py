"""A missing object as its deploy tool would make it again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from verifier.plugin import Entry
from verifier_kubernetes.nodes import Node, child, labels_of, text
from verifier_kubernetes.objects.deployers import Deployer, usual_deployer
from verifier_kubernetes.objects.helm_hooks import is_from_crds, is_hook
from verifier_kubernetes.objects.helm_releases import FROM_RECORD, Release, is_record, release_of

_RELEASE_LABELS = ("app.kubernetes.io/instance", "release")
_FROM_A_SERVER = ("uid", "resourceVersion", "creationTimestamp", "generation")


class Precedents:
    """The observed objects that show how an object was deployed, when it cannot show that itself."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._groups: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        for entry in entries:
            if not is_record(entry.value) and not child(entry.value, "metadata").get("ownerReferences"):
                for group in _groups_of(entry, release_of(entry.value).name):
                    self._groups[group].append(entry)
        self._deployer = cache(lambda group: usual_deployer(self._groups[group]))
        self._releases = cache(lambda group: {release_of(each.value) for each in self._groups[group]})

    def deployer(self, declared: Entry) -> Deployer | None:
        groups = _groups_of(declared, text(declared.cited.get("release")))
        return next(filter(None, map(self._deployer, groups)), None)

    def release(self, declared: Entry) -> Release | None:
        """The release whose marks Helm would put on the object."""
        if is_hook(declared) or is_from_crds(declared):
            return None
        if noted := child(declared.notes, FROM_RECORD).get("release"):
            return Release(*noted)
        name = text(declared.cited.get("release"))
        for group in _groups_of(declared, name):
            if group[0] == "release" or "template" in declared.cited:
                releases = [each for each in self._releases(group) if each.name and name in ("", each.name)]
                nearby = [each for each in releases if each.namespace == declared.id.namespace]
                if len(nearby or releases) == 1:
                    return (nearby or releases)[0]
        return None


def as_created(declared: Entry, release: Release | None) -> Node:
    """Helm refuses to take over an object that lacks the marks of its release."""
    metadata = {key: value for key, value in declared.value["metadata"].items() if key not in _FROM_A_SERVER}
    if release:
        marks = {"meta.helm.sh/release-name": release.name, "meta.helm.sh/release-namespace": release.namespace}
        metadata["labels"] = child(metadata, "labels") | {"app.kubernetes.io/managed-by": "Helm"}
        metadata["annotations"] = child(metadata, "annotations") | marks
    return declared.value | {"metadata": metadata}


def _groups_of(entry: Entry, release: str) -> Iterator[tuple[str, str]]:
    """From the nearest neighbours to the farthest."""
    labels = labels_of(entry.value)
    names = [release, *(text(labels.get(key)) for key in _RELEASE_LABELS)]
    yield from (("release", name) for name in dict.fromkeys(names) if name)
    yield "namespace", entry.id.namespace
    yield "all", ""
