"""What a domain may offer beyond `Domain`, with one protocol for each feature.

The body of each member is its default. `Domain` inherits them all, so a domain defines only the members that it needs.
"""

from __future__ import annotations

from dataclasses import field
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from verifier.model.errors import InputError, Problem
from verifier.model.records import record

if TYPE_CHECKING:
    import pathlib
    from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

    from verifier.cel import Function
    from verifier.domain.drafts import Adopter
    from verifier.domain.feed import Feed
    from verifier.domain.fixes import Mismatch, Reversal
    from verifier.domain.question import Question, Tools
    from verifier.model.finding import Finding
    from verifier.model.images import ImageUse
    from verifier.model.lookup import Lookup
    from verifier.model.schema import Schema
    from verifier.model.sides import Declaration, Entry, Manager, Observation, Pair, ResourceId
    from verifier.model.values import Values
    from verifier.policy.path import Path
    from verifier.reading import Document


def implements(domain: object, method: Callable[..., object]) -> bool:
    """Whether the domain has its own version of this method of a protocol."""
    return getattr(type(domain), method.__name__) is not method


class SupportsFolders(Protocol):
    """State that is kept in folders with a layout, or in formats other than YAML and JSON."""

    def declare_paths(self, paths: Sequence[pathlib.Path], question: Question, tools: Tools) -> Declaration | None:
        """Read these paths in place of `declare`. Return None to have their documents passed to `declare`."""
        return None

    def read_paths(
        self, paths: Sequence[pathlib.Path], complete: bool, question: Question, tools: Tools
    ) -> Observation | None:
        """Read these paths in place of `read_dump`, or return None. The core reads snapshots itself."""
        return None

    def export_files(self, observation: Observation, question: Question, tools: Tools) -> Mapping[str, str] | None:
        """For `observe --export`: the text of each file, by relative path. The same state gives the same text."""
        return None


class SupportsConcealment(Protocol):
    """Secrets that no Normalization rule can name."""

    def conceal(
        self, declaration: Declaration, observation: Observation, tools: Tools
    ) -> tuple[Declaration, Observation]:
        """Seal what only the other side shows to be secret, before anything is stored. Change neither argument."""
        return declaration, observation

    def may_hold_secrets(self, id: ResourceId, path: Path) -> bool:
        """Whether secrets may be at or below this path. `config upgrade` asks, as it reads documents unsealed."""
        return False


class SupportsVocabulary(Protocol):
    """More that a policy can say about the domain's objects."""

    lookup_functions: ClassVar[tuple[str, ...]] = ()
    """The names of the `functions` that, like `related`, take a kind and a namespace which must be observed."""
    join_functions: ClassVar[tuple[str, ...]] = ()
    """More such names, of functions that give those objects of `related` which each pass a test of their own."""
    summary_functions: ClassVar[Mapping[str, tuple[str, int]]] = {}
    """Functions that sum up objects of one kind. Each has that kind, and the position of its namespace argument."""

    def lookup_fault(self, kind: str, namespace: str, real: Collection[tuple[str, str]]) -> str | None:
        """Why no object can have this kind and namespace. `real` holds each (group, kind) that is known to exist."""
        return None

    def absence_fault(self, kind: str, observation: Observation) -> str | None:
        """Why it cannot be true that there is no object of this kind, although the observation says so."""
        return None

    def labels(self, entry: Entry) -> Mapping[str, Any]:
        """The labels that a policy's `match.labels` tests."""
        return {}

    def addresses(self, entry: Entry) -> Sequence[str] | None:
        """An observed object's IP addresses and host names, for a probe's `addressOf`. None if it can have none."""
        return None

    def spellings(self) -> Mapping[str, Callable[[Any], Any]]:
        """Functions, by name, that each give one form for all equal spellings of a scalar."""
        return {}

    def functions(self, lookup: Lookup) -> Sequence[Function]:
        """More CEL functions."""
        return ()


class SupportsPlatforms(Protocol):
    """Shipped policies that come into force when the objects show that a platform is installed."""

    def signs(self, entries: Sequence[Entry]) -> set[str]:
        """Words in these objects that may identify a platform. `platforms/signs.yaml` maps words to policies."""
        return set()


class SupportsSchemas(Protocol):
    """Knowledge of which kinds and fields exist, so that a typo in a policy is found."""

    def known_kinds(self, declaration: Declaration, observation: Observation) -> set[tuple[str, str]]:
        """Each (group, kind) that exists even if no object has it. A policy that misspells one is refused.

        The kind `*` says that its group has no kinds but those listed.
        """
        return set()

    def schemas(self, definitions: Sequence[Document]) -> Mapping[tuple[str, str], Sequence[Schema]]:
        """The schema of each version of each (group, kind), whether built in or defined in the user's documents.

        `("*", "*")` holds what every kind has. A scalar is a closed schema with no fields.
        """
        return {}


class SupportsAttribution(Protocol):
    """Where a difference was seen, and who or what caused it."""

    def managers(self, observed: Entry, path: Path) -> list[Manager] | None:
        """Who owns the field at this path, or None if the evidence does not record owners."""
        return None

    def annotate(self, finding: Finding, pair: Pair, path: Path) -> None:
        """Add what only the domain knows of an unexcused difference, such as its cause or cost. Keep its verdict."""
        return

    def causes(self, observation: Observation) -> Callable[[Entry], list[dict[str, Any]]]:
        """A function that says why an observed object is not ready, as evidence of the type `cause`."""
        return lambda observed: []

    def cite_target(self, target: Mapping[str, str]) -> str | None:
        """The one value by which a finding's evidence names the observed target."""
        return target.get("uid") or target.get("server")


class SupportsImages(Protocol):
    """`verifier gate --image`."""

    def images(self, pairs: Sequence[Pair], observation: Observation) -> Iterable[ImageUse] | None:
        """Each container that belongs to one of these pairs, or None if the domain knows no containers."""
        return None


@record(frozen=True, slots=True)
class Proposal:
    """The settings that `verifier init` writes for a new environment."""

    target: dict[str, Any]
    scope: dict[str, Any]
    notes: Sequence[str] = ()
    """What the user should know about these choices."""


class SupportsSetup(Protocol):
    """`verifier init` and `verifier observe --role`."""

    def propose(self, question: Question, declaration: Declaration, tools: Tools) -> Proposal:
        """The target with its identity pinned, and a scope that the user has the rights to read."""
        return Proposal(dict(question.target), dict(question.scope))

    def least_access(self, question: Question, declaration: Declaration, related: set[tuple[str, str]]) -> str | None:
        """The narrowest grant that lets `observe` read all it needs, in the target's own format."""
        return None


class SupportsScan(Protocol):
    """`verifier scan`."""

    name: ClassVar[str]

    def recall(self, question: Question, tools: Tools) -> Declaration:
        """What the target itself remembers of its deployments, in place of `declare`.

        An entry cites the `application` that it is part of. The first source may have `init`, the flags with which
        `verifier init` would go further.
        """
        raise InputError(Problem(f"the domain {self.name} cannot scan a target", "Use `verifier verify`."))


class SupportsWatching(Protocol):
    """`verifier serve`. Without a feed, the target is read again at intervals."""

    def feed(self, question: Question, changed: Callable[[], None]) -> Feed | None:
        """A feed for this target, which calls `changed` from any thread. Nothing is read yet."""
        return None

    def watch_access(self, question: Question, declaration: Declaration, related: set[tuple[str, str]]) -> str | None:
        """Like `least_access`, with the rights that a feed needs. None if it needs no more."""
        return None

    def read_through(self, feed: Feed, question: Question) -> None:
        """Make every read of the target through this feed, which another instance of the domain may have made."""
        return


class SupportsTemplates(Protocol):
    """`verifier config show` for sources that are rendered from templates."""

    def values(self, question: Question, tools: Tools) -> Sequence[Values]:
        """The values that the templates of each rendered source are given. No target is read."""
        return ()


@record(slots=True)
class Translation:
    """Other tools' rules as policies."""

    policies: list[tuple[dict[str, Any], Document]] = field(default_factory=list)
    """Each policy, with the document that it came from."""
    untranslated: list[Problem] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)


class SupportsImport(Protocol):
    """`verifier policy import`."""

    def translate(self, documents: Sequence[Document]) -> Translation:
        """The rules of other tools that these documents hold."""
        return Translation()

    def mentions_rules(self, content: str) -> bool:
        """Whether a file that cannot be parsed, such as a template, may hold such rules. If not, it is passed over."""
        return True


class SupportsPolicyTests(Protocol):
    """`verifier policy test` and `verifier policy suggest`, where a document is not simply an entry's value."""

    def as_test(
        self, pair: Pair, name: str, desired: dict[str, Any] | None, observed: dict[str, Any] | None
    ) -> dict[str, Any] | None:
        """A test's `desired`, `observed` and `scope`, for an object like this one under `name`.

        Each side holds only the field at issue, or is None if the object is absent there. If this returns None, the
        core adds the fields that spell the object's id.
        """
        return None

    def as_served(self, value: dict[str, Any]) -> dict[str, Any]:
        """Add what the target puts on every stored object, so that a policy test can leave it out."""
        return value


class SupportsFixes(Protocol):
    """`verifier fix`."""

    how_to_restore: ClassVar[str] = "Deploy the declaration again with the tool that made it, and verify."
    """What a domain without `revert` tells the user to do instead."""

    def revert(self, mismatches: Sequence[Mismatch], question: Question, observation: Observation) -> Reversal | None:
        """The commands that would undo exactly these, or None if the domain has none. Nothing is read or run."""
        return None

    def adopter(self, question: Question, declaration: Declaration, tools: Tools) -> Adopter | None:
        """What finds the edits for `--adopt`. With None, a field is edited in the file that its finding cites."""
        return None

    def source_paths(self, question: Question) -> Sequence[pathlib.Path]:
        """The files and folders that `question.desired` reads, as far as an edit may be in them."""
        return ()


@record(frozen=True, slots=True)
class DeployTarget:
    """The target, as the command of `change run` is told of it."""

    placeholders: Mapping[str, str | None] = field(default_factory=dict)
    """The value of each `{NAME}`, or None if this environment does not state it."""
    variables: Mapping[str, str | None] = field(default_factory=dict)
    """The deploy tools' own environment variables. None removes one."""


class SupportsPlans(Protocol):
    """`verifier change`. A plan needs `identity`, and `{render}` and a rollback need `export`. The rest add detail."""

    name: ClassVar[str]
    target_noun: ClassVar[str] = "target"
    """What the summary of a change calls the target."""
    workload_kinds: ClassVar[tuple[str, ...]] = ()
    """The kinds that the summary of a change counts as workloads."""
    change_policies: ClassVar[tuple[str, ...]] = ()
    """Opt-in policies that judge the target after a change. Their parameter `changes` lists what was changed."""
    declares_objects: ClassVar[bool] = True
    """False if the declared objects are known only once the target is read. Such a domain has no plans."""
    replaces_freely: ClassVar[bool] = False
    """Whether replacing an object is the usual way to change it, and loses nothing."""

    def identity(self, target: Mapping[str, str]) -> dict[str, str]:
        """The part of an observed target that tells it from every other. It is empty if that is not proven."""
        return {}

    def export(self, objects: Sequence[dict[str, Any]]) -> bytes:
        """The revealed objects as the file that a deploy command takes."""
        raise InputError(Problem(f"the domain {self.name} cannot export a render", "Use `verifier verify` alone."))

    def as_documents(self, objects: Sequence[tuple[ResourceId, dict[str, Any]]], tools: Tools) -> list[dict[str, Any]]:
        """What `export` takes and `declare` reads back as these objects, if an object alone does not tell its id."""
        return [value for _, value in objects]

    def deployed_form(self, declaration: Declaration, tools: Tools) -> list[Entry]:
        """What a deploy command takes, if the compared objects do not hold all of it. Seal the secrets.

        A plan records these entries too. They take the place of the objects in `reveal`, `export` and a rollback.
        """
        return []

    def deploy_target(self, question: Question) -> DeployTarget:
        """What tells a deploy command where to deploy."""
        return DeployTarget()

    def reveal(self, entry: Entry) -> dict[str, Any] | None:
        """`entry.value` with real values for the opaque ones, from `entry.written`. None if it was not rendered."""
        return entry.written

    def dependants(self, entries: Sequence[Entry]) -> Mapping[ResourceId, set[ResourceId]]:
        """For each object, those among `entries` that use it."""
        return {}

    def was_deployed(self, pair: Pair, path: Path) -> bool | None:
        """Whether a deploy tool wrote the observed field, and so will remove it once it is no longer declared.

        The empty path stands for the whole object. Return None if the evidence does not tell.
        """
        return None

    def one_way(self, pair: Pair, *, back: bool) -> Sequence[tuple[str, str]]:
        """A code and a reason for each obstacle to undoing a change, apart from immutable fields.

        With `back`, say what keeps the observed object from returning to the declared one. Without it, say what would
        keep the declared object, once applied, from returning to the observed one.
        """
        return ()
