"""The types of the fields in policy files, with what pydantic demands of each."""

from __future__ import annotations

import re
from datetime import date
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from verifier.policy.formats import Selection
from verifier.policy.validation import Strict, listed

Item = TypeVar("Item")


def _as_date(value: Any) -> Any:
    try:
        return date.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise ValueError("expected a date such as 2031-03-01") from None


def _compiles(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, RecursionError, OverflowError):
        raise ValueError("is not a valid regular expression") from None
    return text


def _names_a_kind(kinds: list[str]) -> list[str]:
    if not all(map(str.strip, kinds)):
        raise ValueError("is empty, and would match nothing")
    return kinds


Filled = Annotated[list[Item], Field(min_length=1)]
Listed = Annotated[list[Item], BeforeValidator(listed)]
"""One item alone stands for a list of one."""
OneOrMore = Annotated[list[Item], BeforeValidator(listed), Field(min_length=1)]

Text = Annotated[str, StringConstraints(pattern=r"\S")]
Cel = Text
Globs = OneOrMore[str]
KindGlobs = Annotated[Globs, AfterValidator(_names_a_kind)]
Paths = OneOrMore[str]
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._/-]*$", max_length=200)]
KindName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$")]
Identifier = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
Code = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9-]*$")]
Version = Annotated[str, StringConstraints(pattern=r"^\d{1,9}\.\d{1,9}\.\d{1,9}([-+][0-9A-Za-z.+-]+)?$")]
Digest = Annotated[str, StringConstraints(pattern=r"^sha256:[0-9a-f]{64}$")]
Date = Annotated[date, BeforeValidator(_as_date)]
Regex = Annotated[Text, AfterValidator(_compiles)]


# pydantic inspects each default factory, which is slow for the built-in `list` and `dict`.
def new_list() -> list[Any]:
    return []


def new_map() -> dict[Any, Any]:
    return {}


class WrittenSelection(Strict):
    """Which policies are in force. An environment in `verifier.yaml` takes the same keys."""

    enable: list[str] = Field(default_factory=new_list)
    disable: list[str] = Field(default_factory=new_list)
    advisory: list[str] = Field(default_factory=new_list)
    versions: dict[str, Version] = Field(default_factory=new_map)
    params: dict[str, dict[str, Any]] = Field(default_factory=new_map)

    def selection(self) -> Selection:
        return Selection(**{key: getattr(self, key) for key in WrittenSelection.model_fields})
