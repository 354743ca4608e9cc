"""What every layer knows about probes: their id, and which question a declared probe asks."""

from __future__ import annotations

from verifier.model.digest import digest
from verifier.model.sides import Entry, ResourceId

PROBE_GROUP, PROBE_KIND = "verifier", "Probe"
NO_ANSWER = "noAnswer"
"""The field of an answer that says why nothing came back."""

_ONLY_FOR_JUDGING = ("validFor", "resolvesTo", "addressOf", "timeout")


def probe_id(name: str) -> ResourceId:
    return ResourceId(PROBE_GROUP, PROBE_KIND, "", name)


def question_of(probe: Entry) -> str:
    """A digest of all that decides what is asked and what is kept. A stored answer serves only the same question."""
    asked = {key: value for key, value in probe.value.items() if key not in _ONLY_FOR_JUDGING}
    return digest(asked | {"status": expects_redirect(probe)})


def expects_redirect(probe: Entry) -> bool:
    return any(300 <= status < 400 for status in probe.value.get("status", ()))
