"""The words in objects that show which platforms and tools are at work in a cluster."""

from __future__ import annotations

from collections.abc import Iterable

from verifier.plugin import Entry
from verifier_kubernetes.nodes import child, group_of, sequence, text


def signs_in(entries: Iterable[Entry]) -> set[str]:
    """Groups and kinds (of owners too), managers, finalizers, load balancer classes, and label and annotation keys."""
    signs: set[str] = set()
    for entry in entries:
        metadata, spec = child(entry.value, "metadata"), child(entry.value, "spec")
        signs.update(entry.id[:2], map(text, sequence(metadata.get("finalizers"))))
        signs.add(text(spec.get("loadBalancerClass")))
        for record in entry.notes.get("managedFields", ()):
            signs.add(text(child(record).get("manager")))
        for owner in map(child, sequence(metadata.get("ownerReferences"))):
            signs.update((group_of(owner), text(owner.get("kind"))))
        signs.update(child(metadata, "labels"), child(metadata, "annotations"))
        for template in (spec.get("template"), child(spec, "jobTemplate", "spec").get("template")) if spec else ():
            if template:
                signs.update(child(template, "metadata", "labels"), child(template, "metadata", "annotations"))
    return signs | {sign.partition("/")[0] for sign in signs}
