"""Build the smallest policy test that reproduces a difference. It holds no value that the finding hides."""

from __future__ import annotations

from typing import Any

from verifier.domain.base import Domain
from verifier.engine.merge import merge_patch
from verifier.engine.unexcused import Unexcused
from verifier.model.opaque import Sealed, Unknowable
from verifier.model.schema import ABSENT
from verifier.policy.path import Path, value_name
from verifier.secrets.masks import MASK, shown_value

REPRODUCIBLE = ("changed", "removed", "added", "unknown-field", "write-only", "missing-live", "orphan-live")
_HIDDEN = (MASK, str(Sealed()), str(Unknowable("", "")))


def scenario_for(unexcused: Unexcused, name: str, domain: Domain, pin: dict[str, Any]) -> dict[str, Any]:
    """The `desired` and `observed` objects of a test, with the object renamed to `name`. `pin` is the rule's."""
    pair, sides = unexcused.subject.pair, _sides(unexcused, pin)
    scenario = domain.as_test(pair, name, sides["desired"], sides["observed"])
    if scenario is not None:
        return scenario
    id = pair.id
    identity = _spelling(
        (pair.desired or pair.observed[0]).value, {id.kind: id.kind, id.namespace: id.namespace, id.name: name}
    )
    scenario = {
        side: None if body is None else merge_patch(identity, body, null_deletes=False) for side, body in sides.items()
    }
    return scenario if pair.desired else {"observed": scenario["observed"]}


def _spelling(value: dict[str, Any], parts: dict[str, str]) -> dict[str, Any]:
    """The fields that hold a part of the id."""
    found: dict[str, Any] = {}
    for key, inner in value.items():
        if isinstance(inner, dict) and (below := _spelling(inner, parts)):
            found[key] = below
        elif isinstance(inner, str) and inner and (inner in parts or key == "apiVersion"):
            found[key] = parts.get(inner, inner)
    return found


def _sides(unexcused: Unexcused, pin: dict[str, Any]) -> dict[str, Any]:
    finding, difference = unexcused.finding, unexcused.ruling.difference
    if finding.code == "missing-live":
        return {"desired": {}, "observed": None}
    if finding.code == "orphan-live":
        return {"desired": None, "observed": {}}
    path, scenario = difference.path, {}
    # Each stand-in is also valid base64, because some secret fields must be.
    for side, stand_in in (("desired", "declared"), ("observed", "observed")):
        value = getattr(difference, side)
        if difference.reordered:
            value = _without_hidden(shown_value(value, value_name(path)), "withheld")
        elif value is not ABSENT:
            value = pin[side] if side in pin else _without_hidden(getattr(finding, side), stand_in)
        scenario[side] = _holding(path, value)
    return scenario


def _holding(path: Path, value: Any) -> Any:
    if not path:
        return value
    step, inner = path[0], _holding(path[1:], value)
    if isinstance(step, str):
        return {} if inner is ABSENT else {step: inner}
    item = step.sides[0]
    if path[1:] and isinstance(inner, dict):
        keys = {key: item[key] for key in step.keys if item.get(key) is not None}
        inner = _without_hidden(shown_value(keys), "withheld") | inner
    # An item that is named by its position needs as many before it.
    fillers = [f"item-{position}" for position in range(step.index if str(step) == f"[{step.index}]" else 0)]
    before = [{(*step.keys, "name")[0]: each} if isinstance(item, dict) else each for each in fillers]
    return before if inner is ABSENT else [*before, inner]


def _without_hidden(value: Any, stand_in: str) -> Any:
    if isinstance(value, dict):
        return {key: _without_hidden(inner, stand_in) for key, inner in value.items()}
    if isinstance(value, list):
        return [_without_hidden(item, stand_in) for item in value]
    return stand_in if isinstance(value, str) and any(mark in value for mark in _HIDDEN) else value
