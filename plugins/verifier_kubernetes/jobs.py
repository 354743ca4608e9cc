"""A Job that asks to be removed once it has finished."""

from __future__ import annotations

from verifier.plugin import Entry, Gap
from verifier_kubernetes.openapi import child

_EXPIRED = Gap(
    "not-observed",
    "is absent and declares ttlSecondsAfterFinished, so it may have completed, failed or never been created",
    "Verify before its time runs out, drop ttlSecondsAfterFinished, or excuse it with `codes: [not-observed]`.",
    is_absent=True,
)


def expiry_gap(absent: Entry) -> Gap | None:
    expires = (
        absent.id[:2] == ("batch", "Job") and child(absent.value, "spec").get("ttlSecondsAfterFinished") is not None
    )
    return _EXPIRED if expires else None
