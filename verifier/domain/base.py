"""What every domain implements."""

from __future__ import annotations

import pathlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

from verifier.domain.capabilities import (
    SupportsAttribution,
    SupportsConcealment,
    SupportsFixes,
    SupportsFolders,
    SupportsImages,
    SupportsImport,
    SupportsPlans,
    SupportsPlatforms,
    SupportsPolicyTests,
    SupportsScan,
    SupportsSchemas,
    SupportsSetup,
    SupportsTemplates,
    SupportsVocabulary,
    SupportsWatching,
)
from verifier.domain.question import Question, Tools
from verifier.model.finding import Finding
from verifier.model.sides import Declaration, Observation, Pairing

if TYPE_CHECKING:
    from pydantic import BaseModel

    from verifier.reading import Document


class Domain(
    SupportsFolders,
    SupportsConcealment,
    SupportsVocabulary,
    SupportsPlatforms,
    SupportsSchemas,
    SupportsAttribution,
    SupportsSetup,
    SupportsScan,
    SupportsWatching,
    SupportsTemplates,
    SupportsImages,
    SupportsImport,
    SupportsPolicyTests,
    SupportsFixes,
    SupportsPlans,
    ABC,
):
    """One kind of target. An instance serves one run, so it may keep a connection.

    It needs only the members below. The protocols that it inherits are optional, and each has its defaults.
    """

    name: ClassVar[str]
    needs_readiness: ClassVar[bool] = True
    """Whether a resource is unknown unless a predicate explains its readiness."""
    has_default_namespace: ClassVar[bool] = False
    """Whether `declare` puts an object that names no namespace into the `namespace` of its document."""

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
