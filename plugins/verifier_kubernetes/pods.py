"""The Pods of a workload, summed up so that a policy's cost does not grow with their number."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from verifier.plugin import Entry, Item, Lookup, ResourceId
from verifier_kubernetes.openapi import child, sequence, text
from verifier_kubernetes.ownership import managers
from verifier_kubernetes.pod_edits import edits

POD = ("", "Pod")
WORKLOADS = frozenset(
    {
        *(("apps", kind) for kind in ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet")),
        *(("batch", kind) for kind in ("Job", "CronJob")),
        ("", "ReplicationController"),
        ("argoproj.io", "Rollout"),
    }
)

# The makers of ReplicaSets name each after themselves and the hash in this label, so no ReplicaSet has to be read.
_HASH_LABELS = {"pod-template-hash": ("apps", "Deployment"), "rollouts-pod-template-hash": ("argoproj.io", "Rollout")}
_LISTS = {"containers": "containerStatuses", "initContainers": "initContainerStatuses"}
_RESTARTS_OF_A_LOOP = 3


def workloads_of(pod: Mapping[str, Any]) -> Iterator[ResourceId]:
    """The Pod's controller, and the workload that made that one."""
    metadata = child(pod, "metadata")
    namespace, owner = text(metadata.get("namespace")), _controller(pod)
    group, kind, name = (
        text(owner.get("apiVersion")).rpartition("/")[0],
        text(owner.get("kind")),
        text(owner.get("name")),
    )
    yield ResourceId(group, kind, namespace, name)
    stem, _, suffix = name.rpartition("-")
    if (group, kind) == ("batch", "Job") and suffix.isdigit():
        yield ResourceId("batch", "CronJob", namespace, stem)
    for label, maker in _HASH_LABELS.items() if (group, kind) == ("apps", "ReplicaSet") else ():
        hashed = text(child(metadata, "labels").get(label))
        if hashed and name.endswith(f"-{hashed}"):
            yield ResourceId(*maker, namespace, name.removesuffix(f"-{hashed}"))


class Pods:
    """The CEL function `podsOf`."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._by_workload: dict[tuple[str, ...], list[Entry]] | None = None

    def of(self, *workload: str) -> dict[str, Any]:
        if not all(isinstance(part, str) for part in workload):
            raise ValueError("a group, kind, namespace or name must be a string")
        if self._by_workload is None:
            self._by_workload = {}
            for pod in self._lookup.found("Pod.", "*"):
                for id in workloads_of(pod.value):
                    self._by_workload.setdefault(id, []).append(pod)
        pods = self._by_workload.get(workload, [])
        alike: dict[tuple[Any, ...], dict[str, Any]] = {}
        edited: dict[tuple[str, str], dict[str, Any]] = {}
        template = self._template(*workload) if pods else {}
        for pod in pods:
            metadata, phase = child(pod.value, "metadata"), text(child(pod.value, "status").get("phase"))
            if metadata.get("deletionTimestamp"):
                continue
            owner = Item(None, 0, observed=_controller(pod.value))
            makers = {each.name for each in managers(pod, ("metadata", "ownerReferences", owner)) or ()}
            created = text(metadata.get("creationTimestamp"))
            for container in _containers(pod, makers):
                first = alike.setdefault(tuple(container.values()), container | {"pod": pod.id.name, "since": created})
                first["since"] = min(first["since"], created)
            for edit in () if phase in ("Succeeded", "Failed") else edits(pod, makers, template):
                edited.setdefault((edit["path"], str(edit["observed"])), edit | {"pod": pod.id.name})
        return {"count": len(pods), "containers": list(alike.values()), "edits": list(edited.values())}

    def _template(self, group: str, kind: str, namespace: str, name: str) -> dict[str, Any]:
        holder = ("spec", "jobTemplate", "spec") if kind == "CronJob" else ("spec",)
        found = self._lookup.found(f"{kind}.{group}", namespace, name)
        return child(found[0].value, *holder, "template") if found else {}


def _controller(pod: Mapping[str, Any]) -> dict[str, Any]:
    owners = [*map(child, sequence(child(pod, "metadata").get("ownerReferences")))]
    return next((owner for owner in owners if owner.get("controller")), owners[0] if owners else {})


def _containers(pod: Entry, makers: set[str]) -> Iterator[dict[str, Any]]:
    metadata, status = child(pod.value, "metadata"), child(pod.value, "status")
    labels, generation = child(metadata, "labels"), metadata.get("generation")
    shared = {
        "phase": text(status.get("phase")),
        "revision": text(labels.get("pod-template-generation") or labels.get("controller-revision-hash")),
        "specEdited": generation > 1 if isinstance(generation, int) and generation else None,
    }
    for field, status_field in _LISTS.items():
        statuses = {text(each.get("name")): each for each in map(child, sequence(status.get(status_field)))}
        for index, container in enumerate(map(child, sequence(child(pod.value, "spec").get(field)))):
            writers = managers(pod, ("spec", field, Item(None, index, observed=container), "image")) or []
            if not makers:
                writer = "unknown"
            elif writers and not {each.name for each in writers} & makers:
                writer = "other"
            else:
                created = text(metadata.get("creationTimestamp"))
                writer = "unknown" if created and any((each.time or "") > created for each in writers) else "creator"
            name = text(container.get("name"))
            written = {"list": field, "name": name, "image": text(container.get("image")), "imageWriter": writer}
            yield shared | written | _health(statuses.get(name, {}))


def _health(status: Mapping[str, Any]) -> dict[str, Any]:
    count = status.get("restartCount")
    restarts = count if isinstance(count, int) else 0
    # Between two back-offs, a container that keeps crashing shows as terminated.
    crashed_again = restarts >= _RESTARTS_OF_A_LOOP and bool(child(status, "state", "terminated").get("exitCode"))
    backing_off = child(status, "state", "waiting").get("reason") == "CrashLoopBackOff"
    return {"restarted": restarts > 0, "crashLoop": backing_off or crashed_again}
