"""Whether an observation is of the pinned engine. Pure."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from verifier.plugin import Finding, check_pins

PINS = ("id", "name", "dataRoot")


def pins_the_engine(pins: Mapping[str, Any]) -> bool:
    return bool(pins.get("id") or (pins.get("name") and pins.get("dataRoot")))


def check_target(declared: Mapping[str, Any], observed: Mapping[str, str]) -> list[Finding]:
    return check_pins(
        declared, observed, PINS, "Read the engine itself. Podman has no lasting id: pin name and dataRoot."
    )
