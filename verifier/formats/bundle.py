"""The format of a bundle: a report, with all the inputs that it was computed from."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import Field

from verifier.formats.entries import StoredEntry, StoredOpaque
from verifier.policy.field_types import WrittenSelection
from verifier.policy.validation import Strict

Mark = Annotated[list[int], Field(min_length=2, max_length=2)] | None


class StoredQuestion(Strict):
    """How the desired state was rendered is left out: it may hold secrets, and a replay renders nothing."""

    environment: str | None
    target: dict[str, Any]
    scope: dict[str, Any]
    max_age_seconds: float | None
    arguments: list[str] | None = None


class StoredDeclaration(Strict):
    sources: list[dict[str, Any]]
    warnings: list[str]
    details: dict[str, Any]
    opaque: list[StoredOpaque]
    entries: list[StoredEntry]
    probes: list[StoredEntry] = Field(default_factory=list)


class StoredPolicies(Strict):
    selection: WrittenSelection
    own: list[dict[str, Any]]
    shipped: list[dict[str, Any]]
    shipped_digest: str
    lock: dict[str, Any] | None
    deviations: list[dict[str, Any]] = Field(default_factory=list)


class Inputs(Strict):
    cel: str
    question: StoredQuestion
    declaration: StoredDeclaration
    snapshot: dict[str, Any]
    policies: StoredPolicies
    secret_marks: list[Mark] | None
    secret_marks_within: Literal["field", "bundle"] = "field"
    """Whether equal marks mean equal secrets only within one field, or across the whole bundle."""


class BundleFile(Strict):
    format: Literal["verifier.bundle/v1"]
    digest: str
    report: dict[str, Any]
    inputs: Inputs | None
    """Null if the question was refused before both sides were read."""
