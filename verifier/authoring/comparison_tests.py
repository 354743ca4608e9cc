"""ComparisonTest files: each test gives two declarations, and `config compare` classifies how they differ."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from verifier.authoring.policy_tests import Object
from verifier.authoring.sketches import SketchOutcome, unmatched
from verifier.config.comparands import Comparand
from verifier.config.comparison import comparison_of
from verifier.formats.inputs import Source
from verifier.policy.field_types import Text
from verifier.policy.formats import Comparison
from verifier.policy.validation import Strict, listed
from verifier.reading import Document
from verifier.run.request import Request
from verifier.run.run import offline_run
from verifier.secrets.sealer import Sealer

Objects = Annotated[list[Object], BeforeValidator(listed), Field(min_length=1)]


class ExpectedDifference(Strict):
    sort: Literal["intended", "placeholder", "missing", "outside-scope", "unexplained"] = Field(alias="class")
    path: Text | None = None
    rule: Text | None = None


class ExpectedComparison(Strict):
    differences: list[ExpectedDifference]


class ComparisonScenario(Strict):
    name: Text
    a: Objects
    b: Objects
    environments: Annotated[list[Text], Field(min_length=2, max_length=2)] | None = None
    expect: ExpectedComparison


class ComparisonTestFile(Strict):
    api_version: Literal["verifier/v1"]
    kind: Literal["ComparisonTest"]
    domain: Text | None = None
    tests: Annotated[list[ComparisonScenario], Field(min_length=1)]


FILE = ComparisonTestFile


def run(
    scenario: ComparisonScenario, document: Document, policies: Sequence[Source], domain: str, cel: str
) -> SketchOutcome:
    sealer, sides = Sealer(), []
    for key, environment in zip("ab", scenario.environments or (None, None), strict=True):
        written = document.child([key])
        objects = (
            [written.child([at]) for at in range(len(written.value))] if type(written.value) is list else [written]
        )
        reading = offline_run(Request(desired=objects, policies=policies, domain=domain, cel=cel), sealer)
        sides.append(Comparand(key, environment, reading, reading.declaration, reading.library))
    result = comparison_of(sides[0], sides[1], sealer)
    rows = result["differences"]
    found = [{"class": row["class"], "path": row["path"], "rule": _short(row.get("rule"))} for row in rows]
    wanted = [each.model_dump(by_alias=True, exclude_unset=True) for each in scenario.expect.differences]
    mismatches = unmatched("difference", wanted, found)
    mismatches += [f"could not compare: {each['message']}" for each in result["unknown"]]
    own = (each for each in sides[0].library.own if isinstance(each.body, Comparison))
    labels = {f"{policy.label}#{rule.name}" for policy in own for rule in policy.members}
    held_back = {label for label in labels if any(row.get("rule") != label for row in rows)}
    return SketchOutcome(mismatches, frozenset(row["rule"] for row in rows if "rule" in row), frozenset(held_back))


def _short(label: str | None) -> str | None:
    return label and label.rpartition("#")[2]
