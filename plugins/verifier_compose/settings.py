"""This domain's part of `verifier.yaml`."""

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, alias_generator=to_camel, defer_build=True)


class ComposeSource(_Settings):
    files: list[str] | None = None
    project: str | None = None
    profiles: list[str] = Field(default_factory=list)
    env_files: list[str] = Field(default_factory=list)


class ComposeDesired(_Settings):
    compose: ComposeSource | None = None


class EngineTarget(_Settings):
    engine: str | None = None
    id: str | None = None
    name: str | None = None
    data_root: str | None = None
