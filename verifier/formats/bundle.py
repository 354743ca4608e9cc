"""The bundle's file format."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from verifier.formats.entries import StoredEntry, StoredOpaque
from verifier.model.digest import digest
from verifier.model.errors import InputError, Problem
from verifier.model.versions import refuse_newer
from verifier.policy.formats import Selection
from verifier.policy.validation import Strict

FORMAT = "verifier.bundle/v1"
Mark = Annotated[list[int], Field(min_length=2, max_length=2)] | None


class StoredQuestion(Strict):
    """How the desired state was rendered is left out: it may hold secrets, and a replay renders nothing."""

    environment: str | None
    target: dict[str, Any]
    scope: dict[str, Any]
    max_age_seconds: float | None


class StoredDeclaration(Strict):
    sources: list[dict[str, Any]]
    warnings: list[str]
    details: dict[str, Any]
    opaque: list[StoredOpaque]
    entries: list[StoredEntry]


class StoredPolicies(Strict):
    selection: Selection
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
    """Where equal marks mean equal secrets."""


class BundleFile(Strict):
    format: Literal["verifier.bundle/v1"]
    digest: str
    report: dict[str, Any]
    inputs: Inputs | None
    """Null if the question was refused before both sides were read."""


def is_bundle(data: Mapping[str, Any]) -> bool:
    return str(data.get("format")).startswith("verifier.bundle/")


def content_digest(bundle: Mapping[str, Any]) -> str:
    return digest({key: part for key, part in bundle.items() if key != "digest"})


def check_bundle(bundle: Mapping[str, Any], file: str) -> None:
    """Its version, and that it is whole. Raises InputError."""
    refuse_newer(bundle["format"], FORMAT, file)
    if bundle["format"] != FORMAT:
        raise damaged(f"its format is not {FORMAT}", file)
    if bundle.get("digest") != content_digest(bundle):
        raise damaged("its content does not match its digest", file)
    if not isinstance(bundle.get("report"), dict):
        raise damaged("it holds no report", file)


def damaged(cause: str, file: str) -> InputError:
    message = f"the bundle was edited or is damaged: {cause}"
    return InputError(Problem(message, "Verify again with --bundle.", file, code="damaged-bundle"))
