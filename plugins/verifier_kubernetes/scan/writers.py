"""Tell people, deploy tools and controllers apart among the managers of a cluster's objects."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from verifier_kubernetes.nodes import Node, child, sequence, text, version_of

POLICY = "kubernetes/own-objects"
"""Its parameters name the managers, so that the rules and the scan agree on them."""

HELM = ("helm", "helm-controller")
FLUX = ("kustomize-controller",)
ARGO = ("argocd-controller", "argocd-application-controller")
KUBECTL = ("kubectl", "kubectl-client-side-apply", "kubectl-last-applied", "before-first-apply")
CREATORS = ("kubectl-create", "kubectl-run", "kubectl-expose", "kubectl-autoscale")

_NOTHING = "(?!)"


def records_of(value: Mapping[str, Any]) -> list[Node]:
    """The entries of managedFields, apart from those for the status."""
    records = sequence(value["metadata"].get("managedFields"))
    return [record for record in records if isinstance(record, dict) and record.get("subresource") != "status"]


def applied_version(value: Mapping[str, Any]) -> str:
    """The version in which a deploy tool wrote the object, and so names its fields. Empty if none did."""
    records = [each for each in records_of(value) if not each.get("subresource")]
    deployed = [each for each in records if each.get("manager") in (*FLUX, *ARGO, *HELM)]
    applied = [each for each in records if each.get("operation") == "Apply"]
    return next((version_of(each) for each in [*deployed, *applied]), "")


def written_since(value: Node, records: Sequence[Node]) -> list[Node]:
    """The other records that are no older than these. One without a time, as `kubectl scale` leaves it, counts."""
    applied = max((text(each.get("time")) for each in records), default="")
    return [each for each in records_of(value) if each not in records and text(each.get("time") or applied) >= applied]


def program_of(image: str) -> str:
    return re.split("[:@]", image.rpartition("/")[2])[0]


class Writers:
    def __init__(self, params: Mapping[str, Any], objects: Iterable[Node], programs: Iterable[str]) -> None:
        """`programs` are known to have run in the cluster, although they may have ended."""
        self._hands = re.compile(params.get("hands", _NOTHING))
        self._platform = re.compile(params.get("platform", _NOTHING))
        self._notes = set(params.get("notes", ()))
        at_work = {*programs, *(name for value in objects for name in _at_work(value))}
        # What the API server makes is left to the rules, which ask for more than its name.
        at_work -= {*HELM, *FLUX, *ARGO, "kube-apiserver", ""}
        self._controllers = {name for name in at_work if not self.is_hand(name)}

    def is_hand(self, manager: str) -> bool:
        """Whether it is a tool with which people change objects."""
        return bool(self._hands.search(manager))

    def is_program(self, manager: str) -> bool:
        """Whether it is a part of the platform, or a controller."""
        return manager in self._controllers or bool(self._platform.search(manager))

    def editors(self, value: Node, records: Sequence[Node]) -> list[str]:
        """Those who may have changed what these records applied. An unheard-of name counts if it wrote after them.

        Whoever created the object is left out, since that one owns its defaults without having chosen them.
        """
        others = (each for each in records_of(value) if each not in records and each.get("operation") == "Update")
        names = {name for each in others if self.is_hand(name := text(each.get("manager")))}
        later = (text(each.get("manager")) for each in written_since(value, records))
        names |= {name for name in later if not self.is_program(name) and name not in (*HELM, *FLUX, *ARGO)}
        return sorted(names.difference(CREATORS, (each.get("manager") for each in records)))

    def is_controllers_work(self, value: Node) -> bool:
        """Whether only controllers wrote the object. A name is not enough: each must be seen at work in the cluster."""
        managers = {text(record.get("manager")) for record in records_of(value)} - self._notes
        return bool(managers) and managers <= self._controllers


def _at_work(value: Node) -> Iterable[str]:
    """The managers that report a status, look after an owned object or hold a lease, and the programs that run."""
    metadata = value["metadata"]
    is_tended = "ownerReferences" in metadata or (value["kind"] == "Lease" and "renewTime" in child(value, "spec"))
    for record in map(child, sequence(metadata.get("managedFields"))):
        if record.get("subresource") == "status" or (is_tended and _holds_the_tie(record)):
            yield text(record.get("manager"))
    if value["apiVersion"] == "apps/v1" and value["kind"] != "ReplicaSet":
        for container in map(child, sequence(child(value, "spec", "template", "spec").get("containers"))):
            yield program_of(text(container.get("image")))
            yield from (program_of(text(command)) for command in sequence(container.get("command"))[:1])


def _holds_the_tie(record: Node) -> bool:
    fields = child(record, "fieldsV1")
    return "f:ownerReferences" in child(fields, "f:metadata") or "f:renewTime" in child(fields, "f:spec")
