"""Whether an observation proves that it is of the declared target."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from verifier.plugin import Finding, check_pins


def check_target(declared: Mapping[str, Any], observed: Mapping[str, str]) -> list[Finding]:
    how_to_prove = "Check how the target states its identity, and observe."
    if declared.get("id") is not None:
        return check_pins(declared, observed, ["id"], how_to_prove)
    # One target may have several addresses, so the URL counts only while nothing better is pinned.
    if declared.get("url") and observed.get("url"):
        return check_pins(declared, observed, ["url"], how_to_prove, lambda key, url: url.rstrip("/"))
    return []
