"""What every domain implements, and what the core hands to it."""

from __future__ import annotations

import pathlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

from verifier.model.finding import Finding
from verifier.model.sides import Declaration, Entry, Observation, Pairing
from verifier.secrets.sealer import Sealer

if TYPE_CHECKING:
    from pydantic import BaseModel

    from verifier.policy.formats import NormalizationRule
    from verifier.reading import Document


@dataclass(frozen=True, slots=True)
class Question:
    """What to verify. `desired`, `target` and `scope` are as in `verifier.yaml`, and the domain gives them meaning."""

    desired: Mapping[str, Any] = field(default_factory=dict)
    target: Mapping[str, Any] = field(default_factory=dict)
    scope: Mapping[str, Any] = field(default_factory=dict)
    environment: str | None = None
    max_age: timedelta | None = None
    base: pathlib.Path = field(default_factory=pathlib.Path)
    """The folder that relative paths start from."""


@dataclass(frozen=True, slots=True)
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


class Domain(ABC):
    """One kind of target. An instance serves one run, so it may keep a connection.

    A subclass may also define any member of the protocols in `verifier.domain.capabilities`.
    """

    name: ClassVar[str]
    needs_readiness: ClassVar[bool] = True
    """Whether a resource is unknown unless a predicate explains its readiness."""

    @abstractmethod
    def declare(self, documents: Sequence[Document], question: Question, tools: Tools) -> Declaration:
        """Read the user's desired documents, and render what `question.desired` names. Seal the secrets."""

    @abstractmethod
    def read_dump(self, documents: Sequence[Document], complete: bool, tools: Tools) -> Observation:
        """Read objects that the user captured. Seal the secrets."""

    @abstractmethod
    def observe(
        self, question: Question, declaration: Declaration, related: set[tuple[str, str]], tools: Tools
    ) -> Observation:
        """Read the target. `related` holds each (kind, namespace) that a policy may look up."""

    @abstractmethod
    def pair(self, declaration: Declaration, observation: Observation, question: Question) -> Pairing:
        """Match declared objects with observed ones. It reads nothing and leaves its arguments unchanged."""

    def settings(self) -> Mapping[str, type[BaseModel]]:
        """The models that validate `desired` (apart from `paths`), `target` and `scope`.

        A section that has no model takes no keys.
        """
        return {}

    def check_target(self, declared: Mapping[str, Any], observed: Mapping[str, str]) -> list[Finding]:
        """The reasons why the observed identity does not prove that it is the declared target. It reads nothing."""
        return []

    def policy_folders(self) -> Sequence[pathlib.Path]:
        """The shipped policies. Those in `groups/`, `platforms/` and `optional/` are read only when needed."""
        return ()


def shipped_folders(domain: str) -> list[pathlib.Path]:
    """Where the policies and predicates that this distribution carries for a domain are installed."""
    packages = map(import_module, ("verifier_policies", "verifier_predicates"))
    return [pathlib.Path(package.__file__ or "").with_name(domain) for package in packages]
