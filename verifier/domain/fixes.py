"""What the core and a domain exchange to fix findings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from verifier.model.finding import Finding
from verifier.model.schema import ABSENT
from verifier.model.sides import Pair, ResourceId
from verifier.policy.path import Path


@dataclass(frozen=True, slots=True)
class Mismatch:
    """A difference that is drift: `changed`, `removed`, `added`, `missing-live` or `orphan-live`.

    The values are those of the pair and not those that the report shows, so any leaf may be `Opaque`.
    """

    finding: Finding
    pair: Pair
    path: Path = ()
    """Empty for a whole object. Each `Item` in it has its position on both sides."""
    desired: Any = ABSENT
    observed: Any = ABSENT
    default: Any = ABSENT
    """What an undeclared field would hold if nobody had changed it."""
    reordered: bool = False
    """The path names a list whose order differs. Differences inside its items may be mismatches of their own."""
    partners: Sequence[tuple[int | None, int | None]] = ()
    """For a reordered list, or an item that one side lacks: the declared and observed position of each item."""
    secret: bool = False
    """A side holds something that a report would not show, so no fix may print either side."""


@dataclass(frozen=True, slots=True)
class Left:
    """A finding that a fix leaves as it is."""

    id: ResourceId | None
    finding: Finding
    reason: str


@dataclass(frozen=True, slots=True)
class Call:
    """A command. The core quotes it."""

    words: Sequence[str | None]
    """None stands for the script's own argument."""
    input: Any = None
    """JSON for its standard input."""


@dataclass(frozen=True, slots=True)
class Step:
    """The commands that undo some findings of one object. Each runs only if those before it succeeded."""

    id: ResourceId
    findings: Sequence[Finding]
    calls: Sequence[Call]
    notes: Sequence[str] = ()
    risk: str | None = None
    """Why the user must decide. The commands are then only a comment, and the findings are left."""


@dataclass(slots=True)
class Reversal:
    """How to put a target back. A mismatch that is in no step counts as left."""

    steps: list[Step] = field(default_factory=list)
    left: list[Left] = field(default_factory=list)
    identity: tuple[Call, str] | None = None
    """A command that tells which target it reaches, and what it must print before any step runs."""
    argument: str | None = None
    """What the script's argument is, if a call needs one."""
    functions: str = ""
    """Shell functions for the calls. This is printed as it is, so it must hold nothing that was read."""
