"""This domain's part of `verifier.yaml`."""

from __future__ import annotations

from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from verifier.plugin import HttpTarget, Settings

Text = Annotated[str, StringConstraints(pattern=r"\S")]
UrlPath = Annotated[str, StringConstraints(pattern=r"^/[^\s#]*$")]
Argv = Annotated[list[str], Field(min_length=1)]


class IdentitySource(Settings):
    path: UrlPath | None = None
    command: Argv | None = None
    field: Text | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.path is None) == (self.command is None):
            raise ValueError("give either `path` or `command`")
        if self.path and not self.field:
            raise ValueError("`path` needs `field`")
        return self


class DocumentsTarget(HttpTarget):
    command: Argv | None = None
    complete: Annotated[bool, Field(strict=False)] = False
    timeout: Annotated[float, Field(gt=0, le=86_400, strict=False)] = 60
    identity: IdentitySource | None = None
    id: str | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.url is None) == (self.command is None):
            raise ValueError("give either `url` or `command`")
        if bool(self.url) != bool(self.get):
            raise ValueError("`url` and `get` go together")
        if self.command and (self.token_env or self.user_env or self.ca_file or (self.identity and self.identity.path)):
            raise ValueError("credentials, `caFile` and `identity.path` belong to `url`")
        if self.id is not None and not self.identity:
            raise ValueError("`id` needs `identity`, which says where the target states it")
        return self


class DocumentsExclusion(Settings):
    kind: Text | None = None
    namespace: Text | None = None
    name: Text | None = None

    @model_validator(mode="after")
    def _selects(self) -> Self:
        if not self.model_fields_set or any(getattr(self, key) is None for key in self.model_fields_set):
            raise ValueError("give a value for `kind`, `namespace` or `name`")
        return self


class DocumentsScope(Settings):
    kinds: Annotated[list[Text], Field(min_length=1)]
    namespaces: list[Text] = Field(default_factory=list)
    exclude: list[DocumentsExclusion] = Field(default_factory=list)
