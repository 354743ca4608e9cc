"""Render one application against what the repository is known to declare so far."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from verifier.plugin import Entry, InputError, Problem, ResourceId
from verifier_kubernetes.gitops.application import Application, Deployed, ObjectMarks
from verifier_kubernetes.gitops.checkout import Checkout, Checkouts
from verifier_kubernetes.gitops.context import Data, RenderContext
from verifier_kubernetes.gitops.controllers import controller_of, root_reader_of
from verifier_kubernetes.gitops.lookups import (
    SECRET,
    LookedUp,
    Lookups,
    content_of,
    is_encrypted,
    with_encrypted_unknown,
)
from verifier_kubernetes.gitops.secret_places import Traced, traced
from verifier_kubernetes.gitops.stand_ins import Forms, are_alike, plain
from verifier_kubernetes.nodes import Node
from verifier_kubernetes.objects.structure import misshapen
from verifier_kubernetes.schemas.catalog import Catalog
from verifier_kubernetes.settings import GitOps
from verifier_kubernetes.sources.renderer import Renderer

_SUPPLY = "Verify the live target with the right to read that Secret, or observe again."


@dataclass(frozen=True, slots=True)
class Root:
    """One `flux` or `argocd` source."""

    tool: str
    settings: GitOps
    path: Path
    checkouts: Checkouts


@dataclass(frozen=True, slots=True)
class Declared:
    entry: Entry
    found: LookedUp


Index = Mapping[ResourceId, Declared]


@dataclass(slots=True)
class RenderAttempt:
    given: LookedUp
    """The declaring object."""
    relied_on: dict[ResourceId, LookedUp | None] = field(default_factory=dict)
    """What the repository declared, or did not, of the objects that were looked up."""
    searched: dict[tuple[str, ...], list[LookedUp]] = field(default_factory=dict)
    """The same for each group, kind and namespace that was searched."""
    answers: list[LookedUp] = field(default_factory=list)
    checkouts: dict[str, Checkout] = field(default_factory=dict)
    deployed: Deployed = field(default_factory=Deployed)
    objects: list[Declared] = field(default_factory=list)
    trace: Traced = field(default_factory=Traced)
    claim: ObjectMarks = field(default_factory=ObjectMarks)
    failure: Problem | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def inputs(self) -> list[LookedUp]:
        return [self.given, *self.answers]

    @property
    def from_cluster(self) -> list[str]:
        return sorted({asked for found in self.inputs for asked in found.from_cluster})

    def holds(self, given: LookedUp, index: Index) -> bool:
        """Whether another render would get the same inputs."""
        now = (declared.found if (declared := index.get(id)) else None for id in self.relied_on)
        same_lists = all(_declared_in(index, place) == found for place, found in self.searched.items())
        return given == self.given and same_lists and list(now) == list(self.relied_on.values())


def _declared_in(index: Index, place: tuple[str, ...]) -> list[LookedUp]:
    return [each.found for id, each in index.items() if id[:3] == place]


class _Context(RenderContext):
    """Answers with one of the four forms."""

    def __init__(self, workshop: Workshop, root: Root, index: Index, attempt: RenderAttempt, form: int) -> None:
        super().__init__(workshop.renderer.apart(), root.checkouts, root.settings)
        self._lookups, self._index, self._attempt, self._form = workshop.lookups, index, attempt, form
        self.used = attempt.checkouts
        self.has_secrets = not all(are_alike(found.forms) for found in attempt.inputs)

    def find(self, id: ResourceId) -> Node | None:
        value: Node | None = self._taken(self._lookups.object(id, self._declared(id)))
        return value

    def declared(self, id: ResourceId) -> Node | None:
        return self.find(id) if self._declared(id) else None

    def declared_where(self, kind: tuple[str, str], namespace: str, test: Callable[[Node], bool]) -> Node | None:
        listed = self._attempt.searched[*kind, namespace] = _declared_in(self._index, (*kind, namespace))
        return next((self._taken(each) for each in listed if test(each.forms[self._form])), None)

    def has_secret(self, namespace: str, test: Callable[[Node, dict[str, str]], bool]) -> bool:
        listed = self._attempt.searched[*SECRET, namespace] = _declared_in(self._index, (*SECRET, namespace))
        return any(test(each.forms.real["metadata"], content_of(each.forms.real)) for each in listed)

    def data(self, id: ResourceId) -> Data | None:
        value = self.find(id)
        # Flux does not read a ConfigMap's `binaryData`.
        return None if value is None else Data(content_of(value | {"binaryData": {}}), id[:2] == SECRET)

    def status(self, id: ResourceId) -> Node:
        with suppress(InputError):
            return self._taken(self._lookups.status(self._real(id))) or {}
        return {}

    def owned(self, owner: ResourceId, kind: tuple[str, str]) -> list[Node]:
        return self._taken(self._lookups.owned(owner, kind)) or []

    def _real(self, id: ResourceId) -> ResourceId:
        """The cluster does not know an application by a name that holds a stand-in."""
        own = Forms(*(each and each["metadata"].get("name") for each in self._attempt.given.forms))
        return id._replace(name=own.real) if id.name == own[self._form] else id

    def _declared(self, id: ResourceId) -> LookedUp | None:
        declared = self._index.get(id)
        self._attempt.relied_on[id] = declared.found if declared else None
        return self._attempt.relied_on[id]

    def _taken(self, found: LookedUp) -> Any:
        if found not in self._attempt.answers:
            self._attempt.answers.append(found)
        if found.problem:
            raise InputError(found.problem)
        self.has_secrets |= not are_alike(found.forms)
        return copy.deepcopy(found.forms[self._form])


@dataclass(frozen=True, slots=True)
class _Result:
    deployed: Deployed | None
    failure: Problem | None
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class Workshop:
    renderer: Renderer
    lookups: Lookups

    def render_root(self, root: Root) -> RenderAttempt:
        """Raises InputError, since nothing can be verified without the root."""
        attempt = RenderAttempt(LookedUp(plain(None)))

        def once(form: int) -> _Result:
            context = _Context(self, root, {}, attempt, form)
            try:
                return _Result(root_reader_of(root.tool).render(root.path, context), None, context.renderer.warnings)
            except InputError as error:
                if not context.has_secrets:
                    raise
                return _Result(None, error.problems[0], [])

        results = _in_each_form(once, attempt)
        if failure := _failure(results, attempt):
            raise InputError(failure)
        self._keep(attempt, results)
        return attempt

    def render(self, root: Root, application: Application, given: LookedUp, index: Index) -> RenderAttempt:
        attempt, controller = RenderAttempt(given), controller_of(application.id[:2])

        def once(form: int) -> _Result:
            context = _Context(self, root, index, attempt, form)
            try:
                deployed = controller.render(replace(application, value=copy.deepcopy(given.forms[form])), context)
                if problems := misshapen(deployed.entries, Catalog()):
                    raise InputError(problems)
            except InputError as error:
                return _Result(None, error.problems[0], [])
            return _Result(deployed, None, context.renderer.warnings)

        results = _in_each_form(once, attempt)
        if failure := _failure(results, attempt):
            attempt.failure = failure
        else:
            self._keep(attempt, results)
        with suppress(InputError):
            attempt.claim = controller.claim(application, _Context(self, root, index, attempt, 0))
        return attempt

    def _keep(self, attempt: RenderAttempt, results: Forms[_Result]) -> None:
        assert results.real.deployed is not None
        attempt.deployed, masked = results.real.deployed, results.masked.deployed
        attempt.warnings = [each for each in results.real.warnings if each in results.masked.warnings]
        attempt.deployed.source = masked.source if masked else {}
        if attempt.deployed.elsewhere:
            attempt.deployed.elsewhere = (masked and masked.elsewhere) or "another cluster"
        secrets = {secret: word for found in attempt.inputs for secret, word in found.secrets.items()}
        unknown = next((found.unknown for found in attempt.inputs if found.unknown), "")
        renders = Forms(*(each.deployed.entries if each.deployed else None for each in results))
        attempt.trace = traced(renders, secrets, unknown, self.renderer.tools.sealer)
        for entry, forms in zip(attempt.deployed.entries, attempt.trace.written, strict=True):
            entry.written = None if is_encrypted(forms.real) else entry.written  # A plan must not deploy that text.
            found = (
                LookedUp(forms)
                if are_alike(forms)
                else LookedUp(forms, secrets, (*attempt.from_cluster,), None, unknown)
            )
            attempt.objects.append(Declared(entry, with_encrypted_unknown(entry.id, found)))


def _in_each_form(once: Callable[[int], _Result], attempt: RenderAttempt) -> Forms[_Result]:
    """A form whose inputs are those of an earlier one is not rendered again."""
    results = [once(0)]
    for form in range(1, len(Forms._fields)):
        alike = (each for each in range(form) if all(one.forms[each] == one.forms[form] for one in attempt.inputs))
        earlier = next(alike, None)
        results.append(once(form) if earlier is None else results[earlier])
    return Forms(*results)


def _failure(results: Forms[_Result], attempt: RenderAttempt) -> Problem | None:
    """A tool's message is shown only if the secrets had no part in it."""
    if (failure := results.real.failure or results.varied.failure) is None:
        return None
    unknown = next((found.unknown for found in attempt.inputs if found.unknown), "")
    if failure == results.masked.failure == results.varied.failure:
        return replace(failure, message=f"{failure.message}; it also needs {unknown}") if unknown else failure
    if unknown:
        return Problem(f"it needs {unknown}", _SUPPLY)
    if results.masked.failure:
        return results.masked.failure
    message = "it fails with the values that it takes from a Secret, and the message may quote them"
    return Problem(message, "See the controller's own message in the object's status, and check those values.")
