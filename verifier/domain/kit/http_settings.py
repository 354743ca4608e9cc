"""The settings of a target that is read over HTTP."""

from __future__ import annotations

from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, StringConstraints, field_validator, model_validator

from verifier.domain.kit.settings import Settings

Text = Annotated[str, StringConstraints(pattern=r"\S")]
Variable = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
UrlPath = Annotated[str, StringConstraints(pattern=r"^/[^\s#]*$")]


class Paging(Settings):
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


class Get(Settings):
    path: UrlPath
    kind: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$")] | None = None
    items: Text | None = None
    paging: Paging = Field(default_factory=Paging)

    @property
    def label(self) -> str:
        """The request as messages show it. The query is left out, since it may hold a key."""
        return f"GET {self.path.partition('?')[0]}"


def _gets(given: Any) -> Any:
    listed = given if isinstance(given, list) else [given]
    return [{"path": each} if isinstance(each, str) else each for each in listed]


class HttpTarget(Settings):
    """A domain subclasses this for its `target`. Credentials are given as the names of environment variables."""

    url: str | None = None
    get: Annotated[list[Get], BeforeValidator(_gets)] = Field(default_factory=list)
    token_env: Variable | None = None
    user_env: Variable | None = None
    password_env: Variable | None = None
    ca_file: Text | None = None
    allow_http: Annotated[bool, Field(strict=False)] = False

    @field_validator("url")
    @classmethod
    def _is_plain(cls, url: str | None) -> str | None:
        if url is not None and (origin_of(url) is None or any(mark in url for mark in "?#@ ")):
            raise ValueError("expected an http or https URL with no credentials or query")
        return url and url.rstrip("/")

    @model_validator(mode="after")
    def _has_one_credential(self) -> Self:
        if bool(self.user_env) != bool(self.password_env) or (self.user_env and self.token_env):
            raise ValueError("give `tokenEnv`, or both `userEnv` and `passwordEnv`")
        return self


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
