"""A name without a kind must fit one resource, or a command would act on more than was meant."""

from __future__ import annotations

from collections.abc import Iterable

from verifier.model.errors import usage_error
from verifier.model.report import ambiguity, is_called
from verifier.model.sides import ResourceId


def refuse_ambiguous(name: str, ids: Iterable[ResourceId]) -> None:
    called = sorted({id for id in ids if is_called(id, name)})
    if len(called) > 1 and any(id.name == name for id in called):
        raise usage_error(ambiguity(name, called), "Name it as Kind/name or Kind/namespace/name.")
