"""Choose, for each object, the memory that says how it was deployed."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from verifier.plugin import ANY, Entry, ResourceId, Sealer
from verifier_kubernetes.nodes import Node, child, group_of, labels_of, text
from verifier_kubernetes.objects.applications import APPLICATION, HELM_RELEASE, flux_owners, tracked_by
from verifier_kubernetes.objects.helm_releases import Release, release_of
from verifier_kubernetes.objects.secrets import LAST_APPLIED, sealed
from verifier_kubernetes.scan.fields import applied_part
from verifier_kubernetes.scan.inventories import Inventories, InventoryItem, title_of
from verifier_kubernetes.scan.releases import Releases, title_of_release
from verifier_kubernetes.scan.survey import NAMESPACE, RECORD_STORES, ClusterSurvey
from verifier_kubernetes.scan.writers import ARGO, CREATORS, FLUX, HELM, KUBECTL, Writers, records_of, written_since
from verifier_kubernetes.schemas.catalog import CRD

APPLIERS = "appliers"
"""In an entry's notes, if it holds only the fields that these managers still own."""
EDITORS = "editors"
"""Beside APPLIERS: the managers whose fields are edits, even at their default values."""
DOUBT = "doubt"
"""In an entry's notes: the `code`, `message` and `nextStep` of what keeps it from being converged."""

_ELSEWHERE = ("it is not in the namespaces that were read", "Scan without --namespace.")
_VERIFY_IT = "Verify it against its source: run `verifier init`."
_ADD_ON = "addonmanager.kubernetes.io/mode"
_REWRITERS = ("kubectl-replace", "kubectl-edit")


class ClusterMemory:
    def __init__(
        self, survey: ClusterSurvey, releases: Releases, inventories: Inventories, writers: Writers, sealer: Sealer
    ) -> None:
        self._survey, self._releases, self._inventories = survey, releases, inventories
        self._writers, self._sealer = writers, sealer
        self._coverage = survey.coverage()

    def of_missing(self, id: ResourceId, listing: InventoryItem) -> Entry:
        """An inventory holds no more than the name."""
        metadata = {"name": id.name} | ({"namespace": id.namespace} if id.namespace else {})
        served = self._survey.discovery.find(id.group, id.kind)
        version = served.api_version if served else f"{id.group}/v1".lstrip("/")
        value = {"apiVersion": version, "kind": id.kind, "metadata": metadata}
        return Entry(id, value, cited={"application": title_of(listing.owner), "memory": "its inventory"})

    def of(self, id: ResourceId, value: Node) -> Entry | None:
        """None if nothing that the cluster remembers declares the object. Helm's manifests are not consulted."""
        records, inventories = records_of(value), self._inventories
        if release := self._releases.unsettled.get(id):
            return self._fields(id, value, _by(records, HELM), title_of_release(release))
        listing = inventories.listed.get(id)
        by_flux = [each for each in _by(records, FLUX) if each.get("operation") == "Apply"]
        if by_flux or (listing and listing.owner[:2] != APPLICATION):
            owner = inventories.flux_owner(id, value)
            return None if inventories.was_dropped(id, owner) else self._fields(id, value, by_flux, title_of(owner))
        # Argo CD also writes to the Applications that it reconciles, which does not make them its work.
        by_argo = [each for each in _by(records, ARGO) if id[:2] != APPLICATION or _applies(each)]
        is_tracked = tracked_by(id, value) and LAST_APPLIED in child(value, "metadata", "annotations")
        if by_argo or listing or is_tracked:
            owner = inventories.argo_owner(id, value)
            return None if inventories.was_dropped(id, owner) else self._of_argo(id, value, by_argo, title_of(owner))
        return self._of_helm(id, value, _by(records, HELM)) or self._of_an_apply(id, value, records)

    def _of_argo(self, id: ResourceId, value: Node, records: list[Node], application: str) -> Entry:
        if applied := [each for each in records if each.get("operation") == "Apply"]:
            return self._fields(id, value, applied, application)
        # If somebody else has applied since, the annotation holds their edit.
        is_current = not records or any(map(_holds_last_applied, records))
        return (self._last_applied(id, value, application) if is_current else None) or self._fields(
            id, value, records, application
        )

    def _of_helm(self, id: ResourceId, value: Node, records: list[Node]) -> Entry | None:
        """An object of Helm's that is in no manifest which was read."""
        release = release_of(value)
        is_hook = "helm.sh/hook" in child(value, "metadata", "annotations")
        if "ownerReferences" in value["metadata"] and not records:
            return None  # Controllers copy annotations to what they make.
        if not release.name and records and id[:2] in (CRD, NAMESPACE):
            return self._fields(id, value, records, "Created by Helm")
        if not release.name and is_hook and records and (known := self._releases.hooks.get((id.kind, id.name))):
            return self._fields(id, value, records, title_of_release(known))
        is_helms = release.name or (is_hook and records)
        if not is_helms or not (cause := self._why_unread(release, value)):
            return None
        application = title_of_release(release) if release.name else "Created by Helm"
        entry = self._fields(id, value, records, application)
        message = f"belongs to Helm, whose record of it could not be read: {cause[0]}"
        entry.notes[DOUBT] = {"code": "unreadable", "message": message, "nextStep": cause[1]}
        return entry

    def _why_unread(self, release: Release, value: Node) -> tuple[str, str] | None:
        if state := self._releases.states.get(release):
            return (state["failure"], state["nextStep"]) if "failure" in state else None
        # Flux may keep the records in any namespace.
        is_fluxs = any(owner[:2] == HELM_RELEASE for owner in flux_owners(value))
        place = ANY if is_fluxs else release.namespace or text(value["metadata"].get("namespace")) or ANY
        stores = {(*store, place) for store in RECORD_STORES} - self._survey.searched_for_records
        gaps = (self._coverage.gap(*store) for store in sorted(stores))
        if gap := next(filter(None, gaps), None):
            return (gap.message, gap.next_step) if gap.code == "unreadable" else _ELSEWHERE
        return None

    def _of_an_apply(self, id: ResourceId, value: Node, records: list[Node]) -> Entry | None:
        if _ADD_ON in labels_of(value) and id.namespace in ("", "kube-system"):
            return None  # The platform's add-on manager runs kubectl, and the platform then changes what it likes.
        is_owned = "ownerReferences" in value["metadata"]
        place = f" in {id.namespace}" if id.namespace else " outside namespaces"
        with_kubectl = f"Applied with kubectl{place}"
        holders = [text(each.get("manager")) for each in records if _holds_last_applied(each)]
        applied = [each for each in records if each.get("operation") == "Apply" and not each.get("subresource")]
        if LAST_APPLIED in child(value, "metadata", "annotations") and (
            any(each.startswith("kubectl") for each in holders) or not is_owned
        ):
            # `kubectl replace` writes its own edit into the annotation.
            is_current = not (set(holders) & set(_REWRITERS) and _by(records, KUBECTL))
            if is_current and (entry := self._last_applied(id, value, with_kubectl)):
                return entry
            if by_kubectl := _by(records, KUBECTL):
                return self._fields(id, value, by_kubectl, with_kubectl)
        tools = [each for each in applied if not self._writers.is_program(text(each.get("manager")))]
        if _by(tools, KUBECTL):
            return self._fields(id, value, tools, with_kubectl)
        if tools and not is_owned and not _by(records, CREATORS):
            return self._fields(id, value, tools, f"Applied by {text(tools[0].get('manager'))}{place}")
        return None

    def _last_applied(self, id: ResourceId, value: Node, application: str) -> Entry | None:
        """None unless the annotation is about this object, in a version that is still served."""
        try:
            applied: Any = json.loads(text(child(value, "metadata", "annotations").get(LAST_APPLIED)))
        except (ValueError, RecursionError):
            return None
        metadata, version = child(applied, "metadata"), text(child(applied).get("apiVersion"))
        if not metadata or (group_of(applied), applied.get("kind"), metadata.get("name")) != (*id[:2], id.name):
            return None
        if version.rpartition("/")[2] not in self._survey.discovery.versions.get((id.group, id.kind), ()):
            return None
        metadata = {key: inner for key, inner in metadata.items() if key not in ("namespace", "managedFields")}
        applied["metadata"] = metadata | ({"namespace": id.namespace} if id.namespace else {})
        cited = {"application": application, "memory": "its last-applied annotation"}
        return Entry(id, sealed(applied, self._sealer), cited=cited)

    def _fields(self, id: ResourceId, value: Node, records: list[Node], application: str) -> Entry:
        managers = sorted({text(each.get("manager")) for each in records})
        memory = f"the fields that {' and '.join(managers)} applied" if managers else "its marks"
        cited = {"application": application, "memory": memory}
        # An object that is listed but was written by others alone has been replaced, and so differs in everything.
        others = [text(each.get("manager")) for each in records_of(value)]
        if records or (id in self._inventories.listed and any(map(self._writers.is_hand, others))):
            notes: Node = {APPLIERS: managers, EDITORS: self._writers.editors(value, records)}
            if message := _why_overwritten(value, records):
                notes[DOUBT] = {"code": "not-comparable", "message": message, "nextStep": _VERIFY_IT}
            return Entry(id, sealed(applied_part(value, records), self._sealer), None, cited, notes)
        entry = Entry(id, sealed(value, self._sealer), cited=cited)
        entry.value["metadata"].pop("managedFields", None)
        if others or not _is_bare(value):
            message = "does not record which of its fields were applied"
            entry.notes[DOUBT] = {"code": "not-comparable", "message": message, "nextStep": _VERIFY_IT}
        return entry


def _why_overwritten(value: Node, records: list[Node]) -> str:
    """A write of the whole object can remove or replace fields, and leave no trace but the writer's name."""
    later = (each for each in written_since(value, records) if not each.get("subresource"))
    whole = {text(each.get("manager")) for each in later if _holds_last_applied(each) or _by([each], _REWRITERS)}
    if records and (names := whole.difference(each.get("manager") for each in records)):
        return f"was rewritten by {' and '.join(sorted(names))}, and the cluster does not record what that removed"
    tools = {text(each.get("manager")) for each in records if each.get("operation") == "Apply"} - {*ARGO, *HELM}
    if len({"kubectl" if name in KUBECTL else name for name in tools}) > 1:
        return f"was applied by {' and '.join(sorted(tools))}, and one may have overwritten the other"
    return ""


def _by(records: list[Node], managers: Sequence[str]) -> list[Node]:
    return [record for record in records if record.get("manager") in managers and not record.get("subresource")]


def _applies(record: Node) -> bool:
    return record.get("operation") == "Apply" or _holds_last_applied(record)


def _holds_last_applied(record: Node) -> bool:
    return f"f:{LAST_APPLIED}" in child(record, "fieldsV1", "f:metadata", "f:annotations")


def _is_bare(value: Node) -> bool:
    """An object that has only a name has no fields to own."""
    return value.keys() <= {"apiVersion", "kind", "metadata"} and not labels_of(value)
