"""Turn what an API server returned, live or in a dump, into the entries of the observed side."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from verifier.plugin import Coverage, Document, Entry, InputError, Observation, ResourceId, Sealer
from verifier_kubernetes.nodes import child, text
from verifier_kubernetes.objects.account_tokens import STRANGE_TOKEN, holds_strange_token
from verifier_kubernetes.objects.helm_releases import is_record
from verifier_kubernetes.objects.manifests import Remarks, identity, objects_in
from verifier_kubernetes.objects.secrets import sealed

_CAPTURE = "Capture it with `kubectl get ... -o json --show-managed-fields`."
_SERVED_WITHOUT_STORAGE = ("ComponentStatus", "NodeMetrics", "PodMetrics", "PackageManifest")

APPLIED_DIGESTS = "appliedDigests"
"""In an entry's notes: the image digests in the manifest that kubectl last applied."""
_PINNED = re.compile(r'"image":"[^"@]*@(sha256:[0-9a-f]{64})"')


def observed_entry(value: dict[str, Any], sealer: Sealer) -> Entry:
    # Helm's record holds the release's Secrets, and the data of a ConfigMap is not sealed.
    if value["kind"] == "ConfigMap" and is_record(value):
        value = {key: content for key, content in value.items() if key != "data"}
    notes = _applied_notes(value)
    entry = Entry(identity(value), sealed(value, sealer), notes=notes)
    if holds_strange_token(value):
        entry.notes[STRANGE_TOKEN] = True
    metadata = entry.value["metadata"]
    if isinstance(managed := metadata.pop("managedFields", None), list) and managed:
        entry.notes["managedFields"] = managed
    if "resourceVersion" in metadata:
        entry.cited["resourceVersion"] = str(metadata["resourceVersion"])
    return entry


def read_dump(documents: Sequence[Document], complete: bool, sealer: Sealer) -> Observation:
    remarks = Remarks()
    entries: dict[ResourceId, Entry] = {}
    first_seen: dict[tuple[ResourceId, str], dict[str, Any]] = {}
    unserved: dict[str, list[Document]] = {}
    for document in objects_in(documents, remarks):
        entry = observed_entry(document.value, sealer)
        if not all(_revision(entry)) and entry.id.kind not in _SERVED_WITHOUT_STORAGE:
            unserved.setdefault(document.file, []).append(document)
        elif _revision(entries.setdefault(entry.id, entry)) != _revision(entry):
            message = f"{entry.id} is observed twice, in different revisions"
            remarks.refuse(document, [], message, "Use the dumps of one moment and one cluster.", "duplicate-object")
        elif _disagree(first_seen.setdefault((entry.id, document.value["apiVersion"]), document.value), document.value):
            message = f"{entry.id} is observed twice, in one revision but with different content"
            remarks.refuse(document, [], message, f"Was a dump edited? {_CAPTURE}", "duplicate-object")
    for first, *others in unserved.values():
        subject = f"{identity(first.value)}" + (f" and {len(others):,} more have" if others else " has")
        message = f"{subject} no uid or resourceVersion: this is a manifest, not an observation"
        remarks.refuse(first, [], message, f"Are desired and observed swapped? {_CAPTURE}", "not-an-observation")
    for document in remarks.partial_lists if complete else ():
        message = "this list is one page of several, so the dump is not complete"
        remarks.refuse(document, ["metadata", "continue"], message, _CAPTURE, "truncated-input")
    if remarks.problems:
        raise InputError(remarks.problems)
    coverage = Coverage(otherwise="complete" if complete else "unstated")
    return Observation(list(entries.values()), coverage, warnings=remarks.warnings)


def _disagree(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Whether two copies differ, apart from managedFields, which kubectl leaves out unless it is asked for them."""
    if one is other or one["kind"] in _SERVED_WITHOUT_STORAGE:
        return False
    one, other = (each | {"metadata": each["metadata"] | {"managedFields": None}} for each in (one, other))
    return one != other


def _revision(entry: Entry) -> tuple[Any, Any]:
    metadata = entry.value["metadata"]
    return metadata.get("uid"), metadata.get("resourceVersion")


def _applied_notes(value: dict[str, Any]) -> dict[str, Any]:
    """The digests must be noted now, because the annotation that holds them is about to be sealed."""
    manifest = text(child(value, "metadata", "annotations").get("kubectl.kubernetes.io/last-applied-configuration"))
    digests = sorted(set(_PINNED.findall(manifest)))
    return {APPLIED_DIGESTS: digests} if digests and value.get("kind") != "Secret" else {}
