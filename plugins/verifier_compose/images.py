"""The images that a project's containers run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.plugin import ImageUse, Observation, Pair
from verifier_compose.vocabulary import IMAGE


def images_in(pairs: Sequence[Pair], observation: Observation) -> Iterator[ImageUse]:
    """An image goes by its local id, and by each digest under which the engine has pulled or pushed it."""
    references = {entry.id.name: entry.notes["names"] for entry in observation.entries if entry.id.kind == IMAGE}
    for pair in pairs:
        if pair.gap:
            yield ImageUse(pair.id, "", "unknown")
        # A service with no replicas has a stand-in for its containers, which has no status.
        for container in (each for each in pair.observed if "status" in each.value):
            status, name = container.value["status"], container.id.name
            asked, id = container.value["image"]["name"], container.value["image"]["id"]
            is_ready = status["state"] == "running" and status.get("health", "") in ("", "healthy")
            if not (isinstance(asked, str) and isinstance(id, str)):  # One of them is sealed.
                yield ImageUse(pair.id, name, "unknown" if is_ready else "not-ready")
                continue
            pulled = {each.partition("@")[2] for each in references.get(id, ()) if isinstance(each, str)} - {""}
            yield ImageUse(pair.id, name, "ready" if is_ready else "not-ready", (asked,), tuple(sorted({id, *pulled})))
