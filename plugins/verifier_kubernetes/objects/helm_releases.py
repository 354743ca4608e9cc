"""Helm releases, and the labels and annotations that tie an object or a record to its release."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from verifier.plugin import Declaration, Entry, ResourceId
from verifier_kubernetes.nodes import child, labels_of, text

RECORD_KIND = ("", "Secret")
RECORD_SELECTOR = "owner=helm"
RECORD_PREFIX = "sh.helm.release.v1."
FROM_RECORD = "fromRecord"
"""In an entry's notes, if Helm's record may complete the entry.

It holds the `release`, the `label` that names the entry in the evidence, and whether the entry `needs` the record in
order to be judged.
"""
RENDERED_FOR = "renderedFor"
"""In an entry's notes: the namespace and name of the release whose marks Helm gives the object."""
MARKS = ("meta.helm.sh/release-namespace", "meta.helm.sh/release-name")
_LONGEST_REVISION = 19


class Release(NamedTuple):
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"


def listed(release: Release, storage: str = "") -> dict[str, Any]:
    """The release as a declaration's details list it. `storage` is the namespace of its records."""
    elsewhere = {"storage": storage} if storage not in ("", release.namespace) else {}
    return {"name": release.name, "namespace": release.namespace, "installed": True} | elsewhere


def stored_as(declaration: Declaration) -> dict[Release, Release]:
    """Each release as its records name it. They may be in another namespace."""
    return {
        Release(each["namespace"], each["name"]): Release(each.get("storage", each["namespace"]), each["name"])
        for each in declaration.details.get("releases", ())
    }


def record_stores() -> tuple[str, str]:
    """The resources in which Helm keeps records. The first is the one that Helm would use here."""
    in_config_maps = os.environ.get("HELM_DRIVER") in ("configmap", "configmaps")
    return ("configmaps", "secrets") if in_config_maps else ("secrets", "configmaps")


def declared_releases(declaration: Declaration) -> list[Release]:
    """The releases that are meant to be installed."""
    releases = declaration.details.get("releases", ())
    return sorted({Release(each["namespace"], each["name"]) for each in releases if each["installed"]})


def needing_records(declaration: Declaration) -> set[Release]:
    """The releases with objects that cannot be judged without the record."""
    stored = {source.get("release") for source in declaration.sources if source.get("type") == "helm-installed"}
    notes = (entry.notes[FROM_RECORD] for entry in declaration.entries if FROM_RECORD in entry.notes)
    noted = {Release(*note["release"]) for note in notes if note["needs"]}
    return noted | {release for release in declared_releases(declaration) if release.name in stored}


def is_record(value: Mapping[str, Any]) -> bool:
    """Whether it is Helm's record of a revision, which holds the values and the whole manifest, Secrets included."""
    if value["apiVersion"] != "v1" or value["kind"] not in ("Secret", "ConfigMap"):
        return False
    named = text(value["metadata"].get("name")).startswith(RECORD_PREFIX)
    return value.get("type") == "helm.sh/release.v1" or (named and labels_of(value).get("owner") == "helm")


def release_of(value: Mapping[str, Any]) -> Release:
    """The release that an object belongs to. Its name and namespace are empty if there is none."""
    if is_record(value):
        return Release(text(value["metadata"].get("namespace")), text(labels_of(value).get("name")))
    marks = child(value, "metadata", "annotations")
    return Release(*(text(marks.get(key)) for key in MARKS))


def installed_records(entries: Iterable[Entry]) -> dict[ResourceId, Release]:
    """The newest record of each release, unless it says that the release was uninstalled."""
    records = sorted((entry for entry in entries if is_record(entry.value)), key=lambda entry: revision_of(entry.value))
    newest = {release_of(entry.value): entry for entry in records}
    return {
        entry.id: release for release, entry in newest.items() if labels_of(entry.value).get("status") != "uninstalled"
    }


def revision_of(record: Mapping[str, Any]) -> int:
    number = text(labels_of(record).get("version"))
    return int(number) if number.isdecimal() and len(number) < _LONGEST_REVISION else 0
