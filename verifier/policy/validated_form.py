"""Shipped policies as they are once validated, as one line of JSON. Loading that needs no YAML and no validator."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from verifier.policy import formats
from verifier.policy.policy import Policy
from verifier.policy.validation import Strict

if TYPE_CHECKING:
    from verifier.reading import Document

_CLASS = "$class"


def validated_form(policies: Sequence[Policy]) -> str:
    return json.dumps([[policy.digest, policy.body] for policy in policies], default=_as_map, separators=(",", ":"))


def from_validated_form(form: bytes, document_at: Callable[[int], Document]) -> list[Policy]:
    """`document_at` reads the document of the policy at a position, for the few commands that show one."""
    policies = []
    for position, (digest, body) in enumerate(json.loads(form, object_hook=_as_model)):
        policy = Policy(body, partial(document_at, position), shipped=True)
        policy.digest = digest
        policies.append(policy)
    return policies


def _as_map(model: Strict) -> dict[str, Any]:
    return {_CLASS: type(model).__name__} | {name: value for name, value in model if name in model.model_fields_set}


def _as_model(fields: dict[str, Any]) -> Any:
    if _CLASS not in fields:
        return fields
    model = getattr(formats, fields.pop(_CLASS))
    return model.model_construct(set(fields), **(_defaults(model) | fields))


@cache
def _defaults(model: type[Strict]) -> dict[str, Any]:
    """All instances share these, since pydantic inspects a default factory each time that it calls one."""
    return dict(model.model_construct())
