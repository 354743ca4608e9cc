"""The two sides of the question, and the pairs that a domain makes of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from datetime import datetime
from typing import Any, Literal, NamedTuple, Protocol

from verifier.model.coverage import Coverage, Gap
from verifier.model.finding import Finding
from verifier.model.records import record
from verifier.model.schema import Schema


class ResourceId(NamedTuple):
    group: str
    kind: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}"


class Origin(Protocol):
    """Where an object was written."""

    @property
    def file(self) -> str: ...

    @property
    def line(self) -> int | None: ...

    def line_of(self, path: Sequence[str | int]) -> int | None: ...


@record(frozen=True, slots=True)
class Place:
    """An origin that is known only for the object as a whole."""

    file: str
    line: int | None = None

    def line_of(self, path: Sequence[str | int]) -> int | None:
        return self.line

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


def is_in_a_file(origin: Origin | None) -> bool:
    """A name in angle brackets is a render or a stream, which nobody can open."""
    return origin is not None and not origin.file.startswith("<")


def place_in(origin: Origin, path: Sequence[str | int]) -> tuple[str, int | None]:
    """The file and line of a field. An origin that was merged from several files has a method `file_of`."""
    if not path:
        return origin.file, origin.line
    return origin.file_of(path) if hasattr(origin, "file_of") else origin.file, origin.line_of(path)


@record(slots=True)
class Entry:
    """One declared or observed object."""

    id: ResourceId
    value: dict[str, Any]
    """Plain JSON, apart from `Opaque` leaves."""
    origin: Origin | None = None
    cited: dict[str, str] = field(default_factory=dict)
    """Goes into the evidence as it is: the template that made the object, or the revision that was read."""
    notes: dict[str, Any] = field(default_factory=dict)
    """JSON that the domain keeps for itself. It is stored with the object, and policies do not see it."""
    written: dict[str, Any] | None = field(default=None, repr=False, compare=False)
    """The object with its secrets in the clear, at least if the sealer `keeps_written`. It is never stored."""


@record(slots=True)
class Declaration:
    """The desired side: the objects that the sources declare."""

    entries: list[Entry]
    sources: list[dict[str, Any]] = field(default_factory=list)
    """How each part was made: `type`, and where known `path`, `tool`, `revision` and `digest`."""
    details: dict[str, Any] = field(default_factory=dict)
    """JSON that the domain needs for pairing."""
    warnings: list[str] = field(default_factory=list)
    rests_on_target: bool = False
    """The target supplied some of its inputs, so a wait renders it again for each read."""
    probes: Sequence[Entry] = ()
    """The environment's probes. The core sets and judges them, so a domain leaves them alone."""
    sealed_later: set[tuple[str | int, ...]] = field(default_factory=set)
    """The fields that only the target showed to be secret. The core sets them."""


@record(slots=True)
class Observation:
    """The observed side: the objects that were read from a target or a dump."""

    entries: list[Entry]
    coverage: Coverage
    source: Literal["dump", "live"] = "dump"
    """Only a live read has a time and a target. It stays `live` when it is saved as a snapshot."""
    target: dict[str, str] = field(default_factory=dict)
    environment: str | None = None
    started: datetime | None = None
    ended: datetime | None = None
    details: dict[str, Any] = field(default_factory=dict)
    """JSON that the domain needs for pairing."""
    warnings: list[str] = field(default_factory=list)
    deployed: list[Entry] = field(default_factory=list)
    """Declared objects, completed from the record that a deploy tool keeps on the target. `pair` may use them."""
    answers: Sequence[Entry] = ()
    """What the environment's probes found. A domain leaves them alone."""


@record(slots=True)
class Pair:
    """Without `desired` it is an orphan. Without `observed` it is missing, unless a `gap` says that nobody knows."""

    id: ResourceId
    desired: Entry | None
    observed: tuple[Entry, ...]
    """Every observed copy of the object. Each must match the declared one."""
    schema: Schema
    labels: Mapping[str, Any] = field(default_factory=dict)
    facts: Mapping[str, Any] = field(default_factory=dict)
    """What policies see in `resource`, beyond the id and labels."""
    gap: Gap | None = None
    why_orphan: str = "in scope"
    findings: Sequence[Finding] = ()
    always_judged: bool = False
    """Predicates run even if a side is absent, because the facts tell what becomes of the object."""
    was_edited: Callable[[tuple[Any, ...]], bool] | None = None
    """For a declaration that has lost what an edit overwrote: whether somebody set the field at this path.

    Such a field is a difference even at its default value.
    """


@record(frozen=True, slots=True)
class DeclaredPolicy:
    """A policy that the desired state itself holds, in some other form. It applies only to `resources`."""

    value: dict[str, Any]
    """An IgnorePolicy, a Normalization or a Predicate, as it would stand in a file."""
    resources: frozenset[ResourceId]
    place: Place
    rule_places: Mapping[str, Place] = field(default_factory=dict)
    """Where single rules were written, by their names."""
    fault: str | None = None
    """Why a Predicate could not be made. Its `value` then needs only the heading and `match`."""


@record(slots=True)
class Pairing:
    """The pairs that a domain made of a declaration and an observation."""

    pairs: list[Pair]
    orphan_scope: str | None = None
    """Where orphans were looked for, in words."""
    findings: list[Finding] = field(default_factory=list)
    """The findings that belong to no resource."""
    warnings: list[str] = field(default_factory=list)
    unchecked: list[dict[str, Any]] = field(default_factory=list)
    """The checks that the evidence did not allow, each with `check`, `message`, `nextStep` and `resources`."""
    policies: list[DeclaredPolicy] = field(default_factory=list)
    """They must follow from the declaration alone, so that nothing on the target can switch off its own checks."""
    offspring: Mapping[tuple[str, str], Sequence[tuple[str, str]]] = field(default_factory=dict)
    """By group and kind, the kinds of the undeclared objects that a declared one gives rise to."""


class Manager(NamedTuple):
    """Who wrote a field, under the name that the writer gave itself."""

    name: str
    operation: str | None
    time: str | None
