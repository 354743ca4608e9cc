"""The plan as a file: what will change, where, and a digest of all that."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from verifier.change.frozen_rule import FrozenRule, Party
from verifier.formats.entries import StoredOpaque
from verifier.formats.envelope import FileFormat, content_digest
from verifier.formats.json_file import as_document
from verifier.model.digest import digest
from verifier.model.errors import InputError, Problem, usage_error
from verifier.model.times import format_time, parse_duration, parse_time
from verifier.policy.validation import Strict, validated
from verifier.reading import Document, read_file
from verifier.system.files import write_atomically

PLAN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
PLAN_AGAIN = "Make a new plan with `verifier change plan`, and have it approved."
PLAN_FILE = FileFormat("plan", PLAN_AGAIN)
FORMAT = PLAN_FILE.name
PREVIEW_FILE = FileFormat("plan-preview", PLAN_AGAIN)

Time = Annotated[str, AfterValidator(lambda text: format_time(parse_time(text)))]
Risk = Literal["none", "low", "medium", "high"]


class Window(Strict):
    start: Time
    end: Time

    @classmethod
    def from_text(cls, text: str) -> Window:
        """Reads `START/END`, where END is a time or a duration. Raises InputError."""
        first, _, last = text.partition("/")
        with suppress(ValueError, OverflowError):
            start = parse_time(first)
            end = start + parse_duration(last) if last.endswith(tuple("dhms")) else parse_time(last)
            if start < end:
                return cls(start=format_time(start), end=format_time(end))
        raise usage_error("--window needs a start and a later end", "Write it as 2030-01-31T22:00:00Z/2h.")

    def is_open(self, at: datetime) -> bool:
        return parse_time(self.start) <= at < parse_time(self.end)

    def __str__(self) -> str:
        return f"{self.start} to {self.end}"


class FieldChange(Strict):
    code: str
    path: str | None
    before: Any
    after: Any
    cost: str | None
    stays: bool = False
    """Whether a deployment leaves the field as it is, because nothing declared it and no deploy tool wrote it."""
    excused_by: str | None = None
    """The ignore rule that keeps `verify` from reporting this difference."""
    newly_declared: bool | None = None
    """Whether the declaration changed there; null if the ledger cannot tell."""
    written_by: str | None = None


class ObjectChange(Strict):
    resource: str
    action: Literal["create", "update", "remove", "keep", "unknown"]
    cost: str | None
    """The highest cost among its fields, or null if no policy states one."""
    differences: list[FieldChange]
    dependants: list[str]


class Prerequisite(Strict):
    name: str
    met: bool
    verdict: str | None = None
    detail: str = ""


class Obstacle(Strict):
    resource: str
    code: str
    message: str


class PlanRevision(Strict):
    plan: str | None = None
    render_digest: str
    sources: list[dict[str, Any]]


class Revisions(Strict):
    before: PlanRevision | None
    """The last version that the ledger shows was applied on this target."""
    after: PlanRevision


class RollbackNeeds(Strict):
    plan: str | None
    secrets: list[str]
    """The objects whose withheld values must come from a render."""
    obstacles: list[Obstacle]


class Return(Strict):
    to: str
    undoes: str
    secrets_from: str | None
    """A git commit, `present` for the present sources, or null if nothing was withheld."""
    obstacles: list[Obstacle]


class RedactedObject(Strict):
    id: list[str] = Field(min_length=4, max_length=4)
    value: dict[str, Any]
    withheld: list[StoredOpaque]
    notes: dict[str, Any]


class Version(Strict):
    """A declaration with nothing secret in it."""

    objects: list[RedactedObject]
    details: dict[str, Any]
    binding: str | None
    """An HMAC of the whole declaration under the user's key."""
    documents: list[RedactedObject] = Field(default_factory=list)
    """What a deploy command takes, in a domain whose compared objects do not hold all of it."""

    @property
    def deployable(self) -> list[RedactedObject]:
        return self.documents or self.objects

    @property
    def redacted_digest(self) -> str:
        parts = (*self.objects, *self.documents)
        return digest([self.details, sorted(digest([each.id, each.value]) for each in parts)])

    @property
    def digest(self) -> str:
        return digest([self.redacted_digest, self.binding])


class Plan(Strict):
    format: str
    id: str = Field(pattern=f"^{PLAN_ID.pattern}$")
    digest: str
    created_at: Time
    intent: str
    environment: str
    tenant: str | None
    domain: str
    target: dict[str, str]
    identity: dict[str, str]
    """The keys of `target` that identify it."""
    window: Window | None
    executor: str | None
    render_digest: str
    secrets_bound: bool
    revisions: Revisions
    verdict_before: str
    policies_digest: str | None
    risk: Risk
    changes: list[ObjectChange]
    prerequisites: list[Prerequisite]
    rollback_needs: RollbackNeeds
    rollback: Return | None
    warnings: list[str]
    version: Version
    dropped: list[RedactedObject] = Field(default_factory=list)
    """What an earlier version declared and this one does not. The read-back looks for each."""
    probes: dict[str, str] = Field(default_factory=dict)
    """The digest of each probe that must hold after the run."""
    approvals: FrozenRule | None = None
    planner: Party | None = None
    """Whose key signed the plan. The signature is in the ledger."""

    @property
    def unmet(self) -> list[Prerequisite]:
        return [each for each in self.prerequisites if not each.met]

    def to_json(self) -> dict[str, Any]:
        """Keys that a stored plan lacks are left out, because adding them would change its digest."""
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True)


def addressed(plan: Plan) -> Plan:
    """The plan with its digest, computed from the JSON that a reader will parse."""
    content = as_document(plan.model_dump(mode="json", by_alias=True), "<plan>").value
    return plan_from(content | {"digest": content_digest(content)})


def read_plan(path: str | os.PathLike[str]) -> Plan:
    """Raises InputError, also for a plan that was edited."""
    documents = read_file(path)
    if len(documents) != 1:
        raise _not_a_plan(os.fspath(path))
    return _checked(documents[0])


def plan_from(data: object) -> Plan:
    """From JSON data, such as `body["plan"]` of a `planned` record. Raises InputError."""
    return _checked(as_document(data, "<plan>"))


def plan_text(plan: Plan) -> str:
    return json.dumps(plan.to_json(), indent=1) + "\n"


def write_plan(path: str | os.PathLike[str], plan: Plan) -> None:
    write_atomically(path, plan_text(plan), private=True)


def _checked(document: Document) -> Plan:
    if PREVIEW_FILE.is_claimed_by(document.value):
        message = "this plan was made between two revisions, with no target, so it cannot be approved or run"
        raise InputError(Problem(message, "Make one without --from, which reads the target.", document.file))
    if not PLAN_FILE.is_current(document.value, document.file):
        raise _not_a_plan(document.file)
    plan = validated(Plan, document, code="invalid-input", reference="docs/run-a-change.md")
    if plan.digest != content_digest(document.value):
        message = "the plan was edited: its content does not match its digest"
        raise InputError(Problem(message, PLAN_AGAIN, document.file, code="not-authentic"))
    return plan


def _not_a_plan(file: str) -> InputError:
    return InputError(Problem("this is not a plan", "Pass the file that `verifier change plan` wrote.", file))
