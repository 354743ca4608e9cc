"""This domain's part of `verifier.yaml`."""

from pydantic import Field

from verifier.plugin import Settings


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
