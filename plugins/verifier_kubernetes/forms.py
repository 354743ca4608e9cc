"""The JSON types that an API server takes at a place."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from verifier.plugin import Schema


class Form(NamedTuple):
    types: tuple[type, ...]
    noun: str


MAP, LIST = Form((dict,), "a map"), Form((list,), "a list")
SCALARS = {
    "string": Form((str,), "text"),
    "boolean": Form((bool,), "a boolean"),
    "integer": Form((int,), "a whole number"),
    "number": Form((int, float), "a number"),
    "integer-or-string": Form((int, str), "a whole number or text"),
    "number-or-string": Form((int, float, str), "a number or text"),
}
FORMS = SCALARS | {"object": MAP, "array": LIST}


@dataclass(eq=False, slots=True)
class FormedSchema(Schema):
    form: Form | None = None
    """None if it takes anything, or if that is not known."""
