"""This domain's part of `verifier.yaml`."""

from __future__ import annotations

from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, field_validator, model_validator
from pydantic.alias_generators import to_camel

Text = Annotated[str, StringConstraints(pattern=r"\S")]
Variable = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
UrlPath = Annotated[str, StringConstraints(pattern=r"^/[^\s#]*$")]
Argv = Annotated[list[str], Field(min_length=1)]


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, alias_generator=to_camel, defer_build=True)


class Paging(_Settings):
    next: Text | None = None
    cursor: Text | None = None
    page: Text | None = None
    first: int = 1
    pages: Text | None = None
    max_pages: Annotated[int, Field(ge=1, le=100_000)] = 1000

    @model_validator(mode="after")
    def _is_of_one_sort(self) -> Self:
        if self.next and self.page:
            raise ValueError("give `next` or `page`, not both")
        if (self.cursor and not self.next) or (self.pages and not self.page):
            raise ValueError("`cursor` needs `next`, and `pages` needs `page`")
        return self


class Get(_Settings):
    path: UrlPath
    kind: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$")] | None = None
    items: Text | None = None
    paging: Paging = Field(default_factory=Paging)


class IdentitySource(_Settings):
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


def _gets(given: Any) -> Any:
    listed = given if isinstance(given, list) else [given]
    return [{"path": each} if isinstance(each, str) else each for each in listed]


class DocumentsTarget(_Settings):
    url: str | None = None
    get: Annotated[list[Get], BeforeValidator(_gets)] = Field(default_factory=list)
    token_env: Variable | None = None
    user_env: Variable | None = None
    password_env: Variable | None = None
    ca_file: Text | None = None
    allow_http: Annotated[bool, Field(strict=False)] = False
    command: Argv | None = None
    complete: Annotated[bool, Field(strict=False)] = False
    timeout: Annotated[float, Field(gt=0, le=86_400, strict=False)] = 60
    identity: IdentitySource | None = None
    id: str | None = None

    @field_validator("url")
    @classmethod
    def _is_plain(cls, url: str | None) -> str | None:
        if url is not None and (origin_of(url) is None or any(mark in url for mark in "?#@ ")):
            raise ValueError("expected an http or https URL with no credentials or query")
        return url and url.rstrip("/")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.url is None) == (self.command is None):
            raise ValueError("give either `url` or `command`")
        if bool(self.url) != bool(self.get):
            raise ValueError("`url` and `get` go together")
        if bool(self.user_env) != bool(self.password_env) or (self.user_env and self.token_env):
            raise ValueError("give `tokenEnv`, or both `userEnv` and `passwordEnv`")
        if self.command and (self.token_env or self.user_env or self.ca_file or (self.identity and self.identity.path)):
            raise ValueError("credentials, `caFile` and `identity.path` belong to `url`")
        if self.id is not None and not self.identity:
            raise ValueError("`id` needs `identity`, which says where the target states it")
        return self


class DocumentsExclusion(_Settings):
    kind: Text | None = None
    namespace: Text | None = None
    name: Text | None = None

    @model_validator(mode="after")
    def _selects(self) -> Self:
        if not self.model_fields_set or any(getattr(self, key) is None for key in self.model_fields_set):
            raise ValueError("give a value for `kind`, `namespace` or `name`")
        return self


class DocumentsScope(_Settings):
    kinds: Annotated[list[Text], Field(min_length=1)]
    namespaces: list[Text] = Field(default_factory=list)
    exclude: list[DocumentsExclusion] = Field(default_factory=list)


def origin_of(url: str) -> tuple[str, str, int] | None:
    """None for anything but a plain http or https URL."""
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        return None
    usual_port = {"https": 443, "http": 80}.get(parts.scheme)
    if not usual_port or not parts.hostname or "@" in parts.netloc or "\\" in parts.netloc:
        return None
    return parts.scheme, parts.hostname, usual_port if port is None else port
