"""Reads the one YAML document that a string holds."""

from __future__ import annotations

import json
import re
from typing import Any

from yaml import StreamEndEvent, YAMLError

from verifier.model.errors import InputError
from verifier.reading import limits
from verifier.reading.embedded_values import NotData, PastLimit, Spelt
from verifier.reading.scalars import resolve
from verifier.reading.yaml_values import ValueBuilder, event_reader

_SAME_EVERYWHERE = ("", "~", "null", "true", "false")
# These are text to kubectl, but most other readers take them for a number in base 60 and for a time.
_TEXT_ONLY_TO_SOME = {
    "int": re.compile(r"[-+]?\d[\d_]*+(?::[0-5]?\d)++(?:\.[\d_]*+)?"),
    "timestamp": re.compile(r"\d{4}-\d\d?-\d\d?(?:(?:[Tt]|[ \t]++)\d\d?:\d\d:\d\d.*)?"),
}


class _ExactBuilder(ValueBuilder):
    """Keeps keys as written, with any quotes that they need, and the spelling of scalars on which readers disagree."""

    sees_every_scalar = True

    def _scalar(self, event: Any, is_key: bool) -> object:
        text: str = event.value
        if is_key:
            needs_quotes = event.style and (text == "<<" or not isinstance(_unquoted(text), str))
            return json.dumps(text) if needs_quotes else text
        return text if event.style else _unquoted(text)


def _unquoted(text: str) -> object:
    value = resolve(text, None, True)
    if isinstance(value, str):
        return next((Spelt(tag, text) for tag, form in _TEXT_ONLY_TO_SOME.items() if form.fullmatch(text)), text)
    is_whole_float = isinstance(value, float) and value.is_integer()
    if text.lower() in _SAME_EVERYWHERE or (json.dumps(value) == text and not is_whole_float):
        return value
    return Spelt(type(value).__name__, text)


def read_one_document(text: str, exact: bool) -> Any:
    """Without `exact`, the text means what it means to kubectl. Raises ValueError."""
    try:
        value, repeats_keys = (_ExactBuilder if exact else ValueBuilder)("").build(text, 1)
    except InputError as error:
        if error.problems[0].code == limits.LIMIT_EXCEEDED:
            raise PastLimit(f"is past a limit: {error.problems[0].message}") from None
        raise NotData("is not one valid yaml document") from None
    except YAMLError as error:
        if "maximum nesting depth" in str(getattr(error, "problem", "")):  # libyaml can reach its own limit first.
            raise RecursionError from None
        raise NotData("is not valid yaml") from None
    if exact and repeats_keys:
        raise NotData("repeats a key")
    if exact and re.search(r"(?m)^%YAML", text):
        raise NotData("names a version of yaml, which changes how values are read")
    if exact and "!" in text and _has_tags(text):
        raise NotData("has a tag, whose meaning only its program knows")
    return value


def _has_tags(text: str) -> bool:
    next_event = event_reader(text)
    while type(event := next_event()) is not StreamEndEvent:
        if getattr(event, "tag", None):
            return True
    return False
