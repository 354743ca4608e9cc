"""What the core hands to a domain: the question, and the tools to read with."""

from __future__ import annotations

import pathlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import field
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from verifier.model.records import record
from verifier.model.sides import Entry
from verifier.secrets.sealer import Sealer

if TYPE_CHECKING:
    from verifier.policy.formats import NormalizationRule


@record(frozen=True, slots=True)
class Question:
    """What to verify. `desired`, `target` and `scope` are as in `verifier.yaml`, and the domain gives them meaning."""

    desired: Mapping[str, Any] = field(default_factory=dict)
    target: Mapping[str, Any] = field(default_factory=dict)
    scope: Mapping[str, Any] = field(default_factory=dict)
    environment: str | None = None
    max_age: timedelta | None = None
    base: pathlib.Path = field(default_factory=pathlib.Path)
    """The folder that relative paths start from."""
    arguments: Sequence[str] | None = None
    """How the command line asks this question, for next steps that are commands. None if it cannot."""


@record(frozen=True, slots=True)
class Tools:
    """What the core lends a domain while it reads."""

    sealer: Sealer
    progress: Callable[[str, int, int], None] = lambda activity, done, total: None
    live: bool = False
    """The target will be read in this run, so a render may ask it for its capabilities."""
    recorded: Callable[[], Mapping[str, Any]] = dict
    """The `details` of the saved observation that will be judged, so that a render gets what it would get live."""
    normalization: Callable[..., Sequence[NormalizationRule]] = lambda groups=(): ()
    """The Normalization rules in force, in order. Shipped rules of a group are there only if it is among `groups`."""
    seal: Callable[[Iterable[Entry]], None] = lambda entries: None
    """Seals the fields that those rules call secret, in place. The core does so too, once the domain has read."""
    stable: Callable[[Entry], dict[str, Any]] = lambda entry: entry.value
    """An object as those rules leave it: no defaults or uncompared fields, and unordered lists sorted."""
    params: Callable[[str], Mapping[str, Any]] = lambda policy: {}
    """The parameters of the policy of that name, as the user has set them. Empty unless it is in force."""
    calls: Callable[[str], bool] = lambda function: False
    """Whether a policy that the user wrote or opted into calls this CEL function."""
