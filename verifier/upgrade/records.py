"""The two stored formats: decisions on conflicts, and a binding."""

from __future__ import annotations

import json
import os
from typing import Literal

from pydantic import Field

from verifier.model.digest import digest
from verifier.model.errors import InputError, Problem
from verifier.policy.validation import Model, Strict, check_api_version, validated
from verifier.project.file import Text
from verifier.reading import read_file
from verifier.system.files import write_atomically


class ConflictSpot(Strict):
    object: str
    path: str


class ConflictDecision(ConflictSpot):
    conflict: str
    take: Literal["standard", "overlay"]
    reason: Text


class Decisions(Strict):
    api_version: Literal["verifier/v1"]
    kind: Literal["UpgradeDecisions"]
    decisions: list[ConflictDecision] = Field(default_factory=list)


class Content(Strict):
    path: Text
    """The folder's path, relative to the binding's file."""
    digest: str


class PackageRelease(Content):
    version: Text


class Binding(Strict):
    api_version: Literal["verifier/v1"]
    kind: Literal["PackageBinding"]
    standard: PackageRelease
    previous: PackageRelease
    overlay: Content
    decisions: list[ConflictDecision]
    reopened: list[ConflictSpot]
    """The places that the previous upgrade left to be decided again."""
    unsettled: list[ConflictSpot]
    """The places where the overlay alone would not give what was decided, so that the next upgrade asks again."""
    lineage: list[PackageRelease]
    """Every version that was bound, oldest first. These are locked."""
    key_id: str | None
    digest: str

    def addressed(self) -> Binding:
        return self.model_copy(update={"digest": digest(self.model_dump(by_alias=True, exclude={"digest"}))})


def read_decisions(file: str | None) -> list[ConflictDecision]:
    if file is None or not os.path.lexists(file):
        return []
    decisions = _read(Decisions, file).decisions
    if len({each.conflict for each in decisions}) < len(decisions):
        raise InputError(Problem("a conflict is decided twice", "Keep one decision for each.", file))
    return decisions


def write_decisions(file: str, decisions: list[ConflictDecision]) -> None:
    write(file, Decisions.model_validate(_heading("UpgradeDecisions") | {"decisions": decisions}))


def new_binding(**fields: object) -> Binding:
    return Binding.model_validate(_heading("PackageBinding") | fields | {"digest": ""}).addressed()


def read_binding(file: str) -> Binding:
    binding = _read(Binding, file)
    if binding != binding.addressed():
        raise InputError(Problem("the binding was edited: its digest does not match", "Restore the file.", file))
    return binding


def write(file: str, record: Strict) -> None:
    write_atomically(file, json.dumps(record.model_dump(by_alias=True), indent=2) + "\n")


def _heading(kind: str) -> dict[str, object]:
    return {"apiVersion": "verifier/v1", "kind": kind}


def _read(model: type[Model], file: str) -> Model:
    documents = read_file(file)
    if len(documents) != 1 or not isinstance(documents[0].value, dict):
        raise InputError(Problem("this file must hold one map", "See docs/design-configuration.md.", file))
    check_api_version(documents[0])
    return validated(model, documents[0], code="invalid-input", reference="docs/design-configuration.md")
