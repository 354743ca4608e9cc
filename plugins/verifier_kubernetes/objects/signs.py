"""The words in objects that show which platforms and tools are at work in a cluster."""

from __future__ import annotations

from collections.abc import Iterable

from verifier.plugin import Entry
from verifier_kubernetes.nodes import child, sequence, text

_METADATA = (
    ("metadata",),
    ("spec", "template", "metadata"),
    ("spec", "jobTemplate", "spec", "template", "metadata"),
)


def signs_in(entries: Iterable[Entry]) -> set[str]:
    """Groups and kinds (of owners too), managers, finalizers, load balancer classes, and label and annotation keys."""
    signs: set[str] = set()
    for entry in entries:
        signs.update(entry.id[:2])
        signs.update(text(child(record).get("manager")) for record in entry.notes.get("managedFields", ()))
        signs.add(text(child(entry.value, "spec").get("loadBalancerClass")))
        metadata = child(entry.value, "metadata")
        signs.update(map(text, sequence(metadata.get("finalizers"))))
        for owner in map(child, sequence(metadata.get("ownerReferences"))):
            signs.update((text(owner.get("apiVersion")).rpartition("/")[0], text(owner.get("kind"))))
        for place in _METADATA:
            if held := child(entry.value, *place):
                signs.update(child(held, "labels"), child(held, "annotations"))
    return signs | {sign.partition("/")[0] for sign in signs}
