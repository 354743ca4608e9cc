"""The images that Pods run, as their status reports them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from verifier.plugin import ANY, Entry, ImageUse, Observation, Pair, ResourceId
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.objects.causes import UNREAD
from verifier_kubernetes.objects.pods import POD, STATUS_LISTS, WORKLOADS, template_of, workloads_of

# Docker puts a scheme first. For an image that came from no registry, each runtime gives only its local id.
_IMAGE_ID = re.compile(r"(?:[a-z-]+://)?(?:(?P<name>[^@]+)@)?(?:(?P<hash>sha256|sha512):)?(?P<hex>[0-9a-f]{64,128})")


def images_in(pairs: Sequence[Pair], observation: Observation) -> Iterator[ImageUse]:
    """The containers of the Pods that are among the pairs, or whose workload is."""
    holders = {pair.id: pair for pair in pairs if pair.id[:2] == POD or pair.id[:2] in WORKLOADS}
    served: set[ResourceId] = set()
    for pod in (entry for entry in observation.entries if entry.id[:2] == POD):
        owners = [id for id in (pod.id, *workloads_of(pod.value)) if id in holders]
        if owners:
            yield from _containers(pod, holders[owners[-1]])  # The outermost workload comes last.
            served.update(owners if _is_ready(pod.value) else ())
    unlisted = {namespace for namespace, kind, _ in observation.details.get(UNREAD, ()) if kind == "Pods"}
    for id, pair in holders.items():
        gaps = (pair.gap, observation.coverage.gap(*POD, id.namespace))
        if not unlisted.isdisjoint((id.namespace, ANY)) or any(gap and gap.code == "unreadable" for gap in gaps):
            yield ImageUse(id, "", "unknown")
        elif id not in served and pair.observed:
            yield from _only_counted(pair.observed[0])


def _only_counted(workload: Entry) -> Iterator[ImageUse]:
    """If a workload counts ready Pods and none was found, their digests may be any."""
    status, spec = child(workload.value, "status"), child(template_of(workload.id.kind, workload.value), "spec")
    for field in STATUS_LISTS if status.get("readyReplicas") or status.get("numberReady") else ():
        for name, container in _by_name(spec, field).items():
            asked = text(container.get("image"))
            yield ImageUse(workload.id, name, "ready", (asked,)) if asked else ImageUse(workload.id, name, "unknown")


def _containers(pod: Entry, owner: Pair) -> Iterator[ImageUse]:
    template = template_of(owner.id.kind, owner.observed[0].value) if owner.observed else {}
    is_ready = _is_ready(pod.value)
    for field, status_field in STATUS_LISTS.items():
        statuses, due = _by_name(child(pod.value, "status"), status_field), _by_name(child(template, "spec"), field)
        for name, container in _by_name(child(pod.value, "spec"), field).items():
            asked = text(container.get("image"))
            if not asked:  # The name is sealed, and the status would give it away.
                yield ImageUse(owner.id, name, "unknown" if is_ready else "not-ready")
                continue
            found = _IMAGE_ID.fullmatch(text(child(statuses, name).get("imageID")))
            # Admission may send a Pod to a mirror, so the template's name for the image counts too.
            names = (asked, text(child(due, name).get("image")), found["name"] if found else None)
            digests = (f"{found['hash'] or 'sha256'}:{found['hex']}",) if found else ()
            yield ImageUse(owner.id, name, "ready" if is_ready else "not-ready", tuple(filter(None, names)), digests)


def _by_name(holder: Node, field: str) -> dict[str, Node]:
    return {text(each.get("name")): each for each in map(child, sequence(holder.get(field)))}


def _is_ready(pod: Node) -> bool:
    """A Pod that is being deleted gets no new requests, whatever its conditions say."""
    status = child(pod, "status")
    if child(pod, "metadata").get("deletionTimestamp") or status.get("phase") in ("Succeeded", "Failed"):
        return False
    conditions = map(child, sequence(status.get("conditions")))
    return any(each.get("type") == "Ready" and each.get("status") == "True" for each in conditions)
