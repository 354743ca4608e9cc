"""What the core asks of a domain, and what it hands over."""

from __future__ import annotations

import pathlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

from verifier.model.errors import InputError, Problem
from verifier.model.finding import Finding
from verifier.model.opaque import Sealer
from verifier.model.path import Path
from verifier.model.schema import Schema
from verifier.model.sides import Declaration, Entry, Manager, Observation, Pair, Pairing, ResourceId

if TYPE_CHECKING:
    from pydantic import BaseModel

    from verifier.cel import Function
    from verifier.model.lookup import Lookup
    from verifier.model.values import Values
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
    """What a domain uses while it reads."""

    sealer: Sealer
    progress: Callable[[str, int, int], None] = lambda activity, done, total: None
    live: bool = False
    """The target will be read in this run, so a render may ask it for its capabilities."""
    recorded: Callable[[], Mapping[str, Any]] = dict
    """The `details` of the saved observation that will be judged, so that a render sees what it would see live."""
    normalization: Callable[..., Sequence[NormalizationRule]] = lambda groups=(): ()
    """The Normalization rules in force, in order. Shipped rules of a group are there only if it is among `groups`."""
    seal: Callable[[Iterable[Entry]], None] = lambda entries: None
    """Seals the fields that those rules call secret, in place. The core does so too, once the domain has read."""
    stable: Callable[[Entry], dict[str, Any]] = lambda entry: entry.value
    """An object as those rules leave it: no defaults or uncompared fields, and unordered lists sorted."""
    params: Callable[[str], Mapping[str, Any]] = lambda policy: {}
    """The parameters of the policy of that name, as the user has set them. Empty unless it is in force."""


@dataclass(frozen=True, slots=True)
class Proposal:
    target: dict[str, Any]
    scope: dict[str, Any]
    notes: Sequence[str] = ()
    """What the user should know about these choices."""


@dataclass(slots=True)
class Translation:
    """Other tools' rules as policies."""

    policies: list[tuple[dict[str, Any], Document]] = field(default_factory=list)
    """Each with the place that it came from."""
    untranslated: list[Problem] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)


class Domain(ABC):
    """One kind of target. An instance serves one run, so it may keep a connection."""

    name: ClassVar[str]
    target_noun: ClassVar[str] = "target"
    workload_kinds: ClassVar[tuple[str, ...]] = ()
    """The kinds that the summary of a change counts as workloads."""
    needs_readiness: ClassVar[bool] = True
    """Whether a resource is unknown unless a predicate explains its readiness."""
    lookup_functions: ClassVar[tuple[str, ...]] = ()
    """Those of its CEL functions that, like `related`, take a kind and a namespace which must be observed."""
    change_policies: ClassVar[tuple[str, ...]] = ()
    """Opt-in policies that judge the read-back of a change. Their parameter `changes` is told what it changed."""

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
        """A pure function of its arguments, which it leaves unchanged."""

    def declare_paths(self, paths: Sequence[pathlib.Path], question: Question, tools: Tools) -> Declaration | None:
        """In place of `declare`, where the layout of files has a meaning. None to be given their documents."""
        return None

    def read_paths(
        self, paths: Sequence[pathlib.Path], complete: bool, question: Question, tools: Tools
    ) -> Observation | None:
        """The same for `read_dump`. A snapshot never comes here."""
        return None

    def values(self, question: Question, tools: Tools) -> Sequence[Values]:
        """For `config show`: what the templates of each rendered source are given. No target is read."""
        return ()

    def export_files(self, observation: Observation, question: Question, tools: Tools) -> Mapping[str, str] | None:
        """For `observe --export`: the text of each file, by relative path. The same state gives the same text."""
        return None

    def annotate(self, finding: Finding, pair: Pair, path: Path) -> None:  # noqa: B027 - optional
        """Add what only the domain knows of an unexcused difference, such as its cause or cost. Keep its verdict."""

    def conceal(
        self, declaration: Declaration, observation: Observation, tools: Tools
    ) -> tuple[Declaration, Observation]:
        """Seal what only the other side shows to be secret, before anything is stored. Change neither argument."""
        return declaration, observation

    def check_target(self, declared: Mapping[str, Any], observed: Mapping[str, str]) -> list[Finding]:
        """Why the observed identity does not prove that it is the declared target. Pure."""
        return []

    def settings(self) -> Mapping[str, type[BaseModel]]:
        """The models that validate `desired` (apart from `paths`), `target` and `scope`. One left out takes no keys."""
        return {}

    def propose(self, question: Question, declaration: Declaration, tools: Tools) -> Proposal:
        """What `verifier init` writes: the target with its identity pinned, and a scope that fits the rights."""
        return Proposal(dict(question.target), dict(question.scope))

    def least_access(self, question: Question, declaration: Declaration, related: set[tuple[str, str]]) -> str | None:
        """The narrowest grant that lets `observe` read all it needs, in the target's own format."""
        return None

    def labels(self, entry: Entry) -> Mapping[str, Any]:
        """What a policy's `match.labels` tests."""
        return {}

    def policy_folders(self) -> Sequence[pathlib.Path]:
        """The shipped policies. Those in `groups/`, `platforms/` and `optional/` are read only when needed."""
        return ()

    def signs(self, entries: Sequence[Entry]) -> set[str]:
        """Words in these objects that may tell of a platform. `platforms/signs.yaml` says which policy each brings."""
        return set()

    def known_kinds(self, declaration: Declaration, observation: Observation) -> set[tuple[str, str]]:
        """Each (group, kind) that is real although no object has it. A near miss of one in a policy is refused.

        The kind `*` says that its group has no other kinds.
        """
        return set()

    def spellings(self) -> Mapping[str, Callable[[Any], Any]]:
        """Functions that give one form for all equal spellings of a scalar, by name."""
        return {}

    def functions(self, lookup: Lookup) -> Sequence[Function]:
        """More CEL functions."""
        return ()

    def managers(self, observed: Entry, path: Path) -> list[Manager] | None:
        """Who owns the field there, or None if the evidence does not record owners."""
        return None

    def schemas(self, definitions: Sequence[Document]) -> Mapping[tuple[str, str], Sequence[Schema]]:
        """For `policy lint`: each version of each (group, kind), built in or defined in the user's documents.

        `("*", "*")` holds what every kind has. A scalar is a closed schema with no fields.
        """
        return {}

    def translate(self, documents: Sequence[Document]) -> Translation:
        """For `policy import`: the rules of other tools that these documents hold."""
        return Translation()

    def identity(self, target: Mapping[str, str]) -> dict[str, str]:
        """For plans: the part of an observed target that tells it from every other. Empty if that is not proven."""
        return {}

    def reveal(self, entry: Entry) -> dict[str, Any] | None:
        """`entry.value` with real values for the opaque ones, from `entry.written`. None if it was not rendered."""
        return entry.written

    def export(self, objects: Sequence[dict[str, Any]]) -> bytes:
        """Revealed objects as the file that a deploy command takes."""
        raise InputError(Problem(f"the domain {self.name} cannot export a render", "Use `verifier verify` alone."))

    def dependants(self, entries: Sequence[Entry]) -> Mapping[ResourceId, set[ResourceId]]:
        """For each object, those among `entries` that use it."""
        return {}

    def was_deployed(self, pair: Pair, path: Path) -> bool | None:
        """For plans: whether a deploy tool wrote the observed field, and so removes it once it is not declared.

        The empty path is the object. None if the evidence does not tell.
        """
        return None

    def one_way(self, pair: Pair, *, back: bool) -> Sequence[tuple[str, str]]:
        """A code and a reason for each obstacle that a field's cost does not show.

        With `back`, what keeps the observed object from returning to the declared one. Without, what would keep the
        declared object, once applied, from returning to the observed one.
        """
        return ()

    def as_test(
        self, pair: Pair, name: str, desired: dict[str, Any] | None, observed: dict[str, Any] | None
    ) -> dict[str, Any] | None:
        """For `policy suggest`: a test's `desired`, `observed` and `scope`, for an object like this one under `name`.

        A side holds only the field at issue, and is None if absent. By default, the fields that spell the id are added.
        """
        return None

    def as_served(self, value: dict[str, Any]) -> dict[str, Any]:
        """Add what the target puts on every stored object, so that a policy test can leave it out."""
        return value


def shipped_folders(domain: str) -> list[pathlib.Path]:
    """Where the policies and predicates that this distribution carries for a domain are installed."""
    packages = map(import_module, ("verifier_policies", "verifier_predicates"))
    return [pathlib.Path(package.__file__ or "").with_name(domain) for package in packages]
