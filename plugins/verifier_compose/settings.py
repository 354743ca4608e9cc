"""This domain's part of `verifier.yaml`, and whether an observation is of the engine that it pins."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from verifier.plugin import Finding, Settings, check_pins

PINS = ("id", "name", "dataRoot")


class ComposeSource(Settings):
    files: list[str] | None = None
    project: str | None = None
    profiles: list[str] = Field(default_factory=list)
    env_files: list[str] = Field(default_factory=list)


class ComposeDesired(Settings):
    compose: ComposeSource | None = None


class EngineTarget(Settings):
    engine: str | None = None
    id: str | None = None
    name: str | None = None
    data_root: str | None = None


def pins_the_engine(pins: Mapping[str, Any]) -> bool:
    return bool(pins.get("id") or (pins.get("name") and pins.get("dataRoot")))


def check_target(declared: Mapping[str, Any], observed: Mapping[str, str]) -> list[Finding]:
    return check_pins(
        declared, observed, PINS, "Read the engine itself. Podman has no lasting id: pin name and dataRoot."
    )
