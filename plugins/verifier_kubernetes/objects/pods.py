"""A summary of a workload's Pods: their images, their health, and the edits that people made to them.

Pods that are alike are reported once, so that a policy's cost does not grow with their number.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any

from verifier.plugin import Entry, Item, Lookup, Path, ResourceId, format_path
from verifier_kubernetes.nodes import Node, child, group_of, sequence, text
from verifier_kubernetes.objects.managed_fields import managers
from verifier_kubernetes.schemas.spellings import quantity_value

POD = ("", "Pod")
WORKLOADS = frozenset(
    {
        *(("apps", kind) for kind in ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet")),
        *(("batch", kind) for kind in ("Job", "CronJob")),
        ("", "ReplicationController"),
        ("argoproj.io", "Rollout"),
    }
)
OFFSPRING = {kind: [POD] for kind in WORKLOADS} | {
    ("apps", "Deployment"): [POD, ("apps", "ReplicaSet")],
    ("argoproj.io", "Rollout"): [POD, ("apps", "ReplicaSet")],
    ("batch", "CronJob"): [POD, ("batch", "Job")],
}

# These workloads name a ReplicaSet after themselves plus the hash in this label, so no ReplicaSet has to be read.
_HASH_LABELS = {"pod-template-hash": ("apps", "Deployment"), "rollouts-pod-template-hash": ("argoproj.io", "Rollout")}
STATUS_LISTS = {"containers": "containerStatuses", "initContainers": "initContainerStatuses"}
_RESTARTS_OF_A_LOOP = 3
LONG_RUN = timedelta(minutes=10)
"""After a run of this length, the kubelet forgets a container's crashes."""
_MARGIN = timedelta(seconds=30)
PULL_FAILURES = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "ImageInspectError")
_BLOCKED = (*PULL_FAILURES, "CreateContainerConfigError", "CreateContainerError")

# The manager names of tools that people use. Controllers edit Pods too, but their names are too many to list.
_HAND_TOOL = re.compile(r"kubectl|(oc|k9s|curl|dashboard|headlamp|mozilla|node-fetch|openapi-generator)$", re.I)


def workloads_of(pod: Mapping[str, Any]) -> Iterator[ResourceId]:
    """The Pod's controller, and the workload that made that one."""
    metadata = child(pod, "metadata")
    namespace, owner = text(metadata.get("namespace")), _controller(pod)
    group, kind, name = group_of(owner), text(owner.get("kind")), text(owner.get("name"))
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
            for edit in () if phase in ("Succeeded", "Failed") else _edits(pod, makers, template):
                edited.setdefault((edit["path"], str(edit["observed"])), edit | {"pod": pod.id.name})
        return {"count": len(pods), "containers": list(alike.values()), "edits": list(edited.values())}

    def _template(self, group: str, kind: str, namespace: str, name: str) -> dict[str, Any]:
        found = self._lookup.found(f"{kind}.{group}", namespace, name)
        return template_of(kind, found[0].value) if found else {}


def template_of(kind: str, workload: Node) -> Node:
    holder = ("spec", "jobTemplate", "spec") if kind == "CronJob" else ("spec",)
    return child(workload, *holder, "template")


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
    has_no_node = any(child(each).get("reason") == "Unschedulable" for each in sequence(status.get("conditions")))
    for field, status_field in STATUS_LISTS.items():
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
            yield shared | written | _health(statuses.get(name, {}), has_no_node)


def _health(status: Mapping[str, Any], has_no_node: bool) -> dict[str, Any]:
    count = status.get("restartCount")
    restarts = count if isinstance(count, int) else 0
    # Between two back-offs, a container that keeps crashing shows as terminated.
    crashed_again = restarts >= _RESTARTS_OF_A_LOOP and bool(child(status, "state", "terminated").get("exitCode"))
    waits_for, steady = child(status, "state", "waiting").get("reason"), steady_at(status)
    return {
        "restarted": restarts > 0,
        "crashLoop": waits_for == "CrashLoopBackOff" or crashed_again,
        "steadyAt": steady.isoformat() if steady else "",
        "blocked": has_no_node or waits_for in _BLOCKED,
    }


def steady_at(status: Mapping[str, Any]) -> datetime | None:
    """When a container that runs again after several crashes can be trusted. Without a probe it is ready at once."""
    restarts, last = status.get("restartCount"), child(status, "lastState", "terminated")
    if not (isinstance(restarts, int) and restarts >= _RESTARTS_OF_A_LOOP and last.get("exitCode")):
        return None
    began, crashed, again = time_of(last.get("startedAt")), time_of(last.get("finishedAt")), running_since(status)
    if not (began and crashed and again) or crashed - began >= LONG_RUN:
        return None
    return again + min(2 * (crashed - began) + _MARGIN, LONG_RUN)


def running_since(status: Mapping[str, Any]) -> datetime | None:
    return time_of(child(status, "state", "running").get("startedAt"))


def time_of(value: Any) -> datetime | None:
    try:
        time = datetime.fromisoformat(text(value))
    except ValueError:
        return None
    return time if time.tzinfo else None


def _edits(pod: Entry, makers: set[str], template: Node) -> Iterator[Node]:
    """Where a person has made the Pod differ from its template, apart from its images.

    `makers` are the managers that created the Pod. Each path is relative to the template.
    """
    for container in _debuggers(pod):
        name = text(container.get("name"))
        yield _edit(f".spec.ephemeralContainers[?(@.name=='{name}')]", None, container.get("image"))
    names = {text(child(record).get("manager")) for record in pod.notes.get("managedFields", ())}
    people = set(filter(_HAND_TOOL.match, names - makers))
    for path, edit in _differences(pod.value, template) if makers and people else ():
        writers = {each.name for each in managers(pod, path) or ()}
        if writers & people and not writers & makers:
            yield edit


def _debuggers(pod: Entry) -> Iterator[Node]:
    """The ephemeral containers that have not ended. Someone added each by hand, and an ended one cannot be removed."""
    statuses = map(child, sequence(child(pod.value, "status").get("ephemeralContainerStatuses")))
    ended = {text(each.get("name")) for each in statuses if "terminated" in child(each, "state")}
    containers = map(child, sequence(child(pod.value, "spec").get("ephemeralContainers")))
    return (each for each in containers if text(each.get("name")) not in ended)


def _differences(pod: Node, template: Node) -> Iterator[tuple[Path, Node]]:
    """The differences from the template, in the fields that the server allows to change in a running Pod."""
    for field in ("labels", "annotations"):
        due = child(template, "metadata", field)
        for key, value in child(pod, "metadata", field).items():
            # An added label does not count, because sidecars that elect a leader add theirs with kubectl too.
            if value != due.get(key) and (key in due or field == "annotations"):
                edit = _edit(f".metadata.{field}{_step(key)}", due.get(key), value)
                yield ("metadata", field, key), edit | {"annotation": key if field == "annotations" else ""}
    spec, due = child(pod, "spec"), child(template, "spec")
    for field in ("activeDeadlineSeconds", "tolerations"):
        if field in spec and spec[field] != due.get(field):
            yield ("spec", field), _edit(f".spec.{field}", due.get(field), spec[field])
    for field in ("containers", "initContainers"):
        by_name = {text(each.get("name")): each for each in map(child, sequence(due.get(field)))}
        for index, container in enumerate(map(child, sequence(spec.get(field)))):
            name = text(container.get("name"))
            for bound in ("requests", "limits"):
                amounts = child(by_name.get(name), "resources", bound)
                for key, amount in child(container, "resources", bound).items():
                    if not _is_same_amount(amount, amounts.get(key)):
                        shown = f".spec.{field}[?(@.name=='{name}')].resources.{bound}{_step(key)}"
                        path = ("spec", field, Item(None, index, observed=container), "resources", bound, key)
                        yield path, _edit(shown, amounts.get(key), amount)


def _is_same_amount(one: Any, other: Any) -> bool:
    try:
        return one == other or (other is not None and quantity_value(one) == quantity_value(other))
    except ValueError:
        return False


def _step(key: str) -> str:
    return format_path((key,)).removeprefix("$")


def _edit(path: str, desired: Any, observed: Any) -> Node:
    # An expression cannot read a sealed value.
    desired, observed = (
        side if isinstance(side, str | int | list | None) else "(sealed)" for side in (desired, observed)
    )
    return {"path": path, "desired": desired, "observed": observed, "annotation": ""}
