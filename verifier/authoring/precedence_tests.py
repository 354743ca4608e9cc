"""PrecedenceTest files: each test gives layers, and says which level sets each field."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from verifier.authoring.policy_tests import Object
from verifier.authoring.sketches import SketchOutcome, unmatched
from verifier.formats.inputs import Source
from verifier.layers.stack import ReadLayer, Stacker
from verifier.policy.field_types import Text
from verifier.policy.path import format_path
from verifier.policy.validation import Strict
from verifier.reading import Document
from verifier.run.context import RunContext
from verifier.run.request import Request

_FAULTS = ("conflict", "unresolved")


class SketchedLayer(Strict):
    level: Text
    value: Object


class ExpectedField(Strict):
    path: Text
    level: Text | None = None
    state: Literal["set", "default", "deleted", "secret", "reference", "unresolved", "conflict"] | None = None
    value: Any = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.model_fields_set == {"path"}:
            raise ValueError("give the field's `level`, `value` or `state`")
        return self


class ExpectedMerge(Strict):
    fields: Annotated[list[ExpectedField], Field(min_length=1)]


class PrecedenceScenario(Strict):
    name: Text
    layers: Annotated[list[SketchedLayer], Field(min_length=1)]
    expect: ExpectedMerge


class PrecedenceTestFile(Strict):
    api_version: Literal["verifier/v1"]
    kind: Literal["PrecedenceTest"]
    domain: Text | None = None
    tests: Annotated[list[PrecedenceScenario], Field(min_length=1)]


FILE = PrecedenceTestFile


def run(
    scenario: PrecedenceScenario, document: Document, policies: Sequence[Source], domain: str, cel: str
) -> SketchOutcome:
    context = RunContext(Request(policies=policies, domain=domain, cel=cel))
    stacker = Stacker(context.domain, context.engine, context.library, context.request.question, context.tools)
    layers = [ReadLayer(each.level, document.child(["layers", at, "value"])) for at, each in enumerate(scenario.layers)]
    stack = stacker.stack(layers)
    wanted = [each.model_dump(exclude_unset=True) for each in scenario.expect.fields]
    named = {each["path"] for each in wanted}
    # A fault counts even where the test does not look, since it would refuse a real run.
    fields = [
        field
        for each in (*stack.objects, *stack.deleted)
        for field in each.merge.fields
        if format_path(field.path) in named or field.state in _FAULTS
    ]
    found = [
        {"path": format_path(each.path), "state": each.state}
        | ({"level": each.winner.level, "value": each.winner.value} if each.winner else {})
        for each in fields
    ]
    stated = {(each["path"], each.get("state")) for each in wanted}
    faults = (each for each in found if each["state"] in _FAULTS and (each["path"], each["state"]) not in stated)
    mismatches = unmatched("field", wanted, found) or unmatched("field", [], list(faults))
    label = stacker.policy.label
    won = {f"{label}#{each.winner.level}" for each in fields if each.winner}
    lost = {f"{label}#{setting.level}" for each in fields for setting in each.overrode}
    return SketchOutcome(mismatches, frozenset(won), frozenset(lost))
