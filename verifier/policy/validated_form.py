"""Shipped policies as they are once validated, as one line of JSON. Loading that needs neither YAML nor pydantic."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import partial
from typing import TYPE_CHECKING, Any

from verifier.policy.formats import PARTS, Part
from verifier.policy.policy import Policy

if TYPE_CHECKING:
    from verifier.reading import Document

_CLASS = "$class"


def validated_form(policies: Sequence[Policy]) -> str:
    return json.dumps([[policy.digest, policy.body] for policy in policies], default=_as_map, separators=(",", ":"))


def from_validated_form(form: bytes, document_at: Callable[[int], Document]) -> list[Policy]:
    """`document_at` reads the document of the policy at a position, for the few commands that show one."""
    listed = enumerate(json.loads(form, object_hook=_as_part))
    return [Policy(body, digest, partial(document_at, position), shipped=True) for position, (digest, body) in listed]


def _as_map(part: Part) -> dict[str, Any]:
    written = {_CLASS: type(part).__name__}
    for each in fields(part):
        default = each.default_factory() if callable(each.default_factory) else each.default
        if (value := getattr(part, each.name)) != default:
            written[each.name] = value
    return written


def _as_part(written: dict[str, Any]) -> Any:
    return PARTS[written.pop(_CLASS)](**written) if _CLASS in written else written
