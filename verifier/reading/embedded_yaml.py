"""Reads the one YAML document that a string holds."""

from __future__ import annotations

import json
from typing import Any

from yaml import StreamEndEvent, YAMLError

from verifier.model.errors import InputError
from verifier.reading import limits
from verifier.reading.embedded_values import NotData, PastLimit, Spelt
from verifier.reading.scalars import resolve
from verifier.reading.yaml_values import ValueBuilder, event_reader

_SAME_EVERYWHERE = ("", "~", "null", "true", "false")


class _ExactBuilder(ValueBuilder):
    """Keeps keys as written, `<<` too, and the spelling of each scalar on which YAML's readers disagree."""

    def _scalar(self, event: Any, is_key: bool) -> object:
        text = event.value
        value = text if is_key else resolve(text, None, not event.style)
        if isinstance(value, str) or text.lower() in _SAME_EVERYWHERE or json.dumps(value) == text:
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
    if exact and "!" in text and _has_tags(text):
        raise NotData("has a tag, whose meaning only its program knows")
    return value


def _has_tags(text: str) -> bool:
    next_event = event_reader(text)
    while type(event := next_event()) is not StreamEndEvent:
        if getattr(event, "tag", None):
            return True
    return False
