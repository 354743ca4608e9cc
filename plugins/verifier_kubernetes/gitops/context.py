"""All that the render of one application may ask for."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from verifier.plugin import Document, Entry, InputError, ResourceId
from verifier_kubernetes.gitops.checkout import Checkout, Checkouts
from verifier_kubernetes.nodes import Node
from verifier_kubernetes.objects.declared import declared_entries
from verifier_kubernetes.objects.manifests import Remarks
from verifier_kubernetes.settings import GitOps
from verifier_kubernetes.sources.renderer import Renderer


@dataclass(frozen=True, slots=True)
class Data:
    """The content of a ConfigMap or a Secret, decoded."""

    values: dict[str, str] = field(repr=False)
    is_secret: bool


class RenderContext(ABC):
    """It notes what was asked, which is then cited on each object of the application.

    A lookup raises InputError if neither the repository nor the evidence can tell whether the object exists.
    """

    def __init__(self, renderer: Renderer, checkouts: Checkouts, settings: GitOps) -> None:
        self.settings = settings
        self.renderer = renderer
        self.own = checkouts.own
        """The checkout that holds the source's `path`."""
        self.used: dict[str, Checkout] = {}
        """The checkouts that were asked for, by URL."""
        self.has_secrets = False
        """Something that came from a Secret may be among the inputs, so nothing of this render may go into a cache."""
        self._checkouts = checkouts

    def checkout(self, url: str) -> Checkout:
        """The working tree of a Git repository. Raises InputError if there is none."""
        self.used[url] = self._checkouts.of(url)
        return self.used[url]

    def entries(self, documents: Iterable[Document], namespace: str | None) -> list[Entry]:
        """The objects in these documents. Those that name no namespace get this one."""
        remarks = Remarks()
        entries = declared_entries(documents, namespace, self.renderer.tools.sealer, remarks, written=True)
        if remarks.problems:
            raise InputError(remarks.problems)
        self.renderer.warnings += remarks.warnings
        return entries

    @abstractmethod
    def find(self, id: ResourceId) -> Node | None:
        """An object as the repository declares it anywhere, or else as the cluster has it. None if it is in neither."""

    @abstractmethod
    def declared(self, id: ResourceId) -> Node | None:
        """An object as the repository declares it anywhere. The cluster is not asked."""

    @abstractmethod
    def data(self, id: ResourceId) -> Data | None:
        """The content of the ConfigMap or Secret that `find` would give."""

    @abstractmethod
    def declared_where(self, kind: tuple[str, str], namespace: str, test: Callable[[Node], bool]) -> Node | None:
        """The first declared object of a group and kind in the namespace that passes the test."""

    @abstractmethod
    def has_secret(self, namespace: str, test: Callable[[Node, dict[str, str]], bool]) -> bool:
        """Whether a declared Secret of the namespace passes the test, which gets its metadata and its content.

        The answer is all that the render learns, so it is not repeated with stand-ins.
        """

    @abstractmethod
    def status(self, id: ResourceId) -> Node:
        """The status of the live object. It is empty if there is none, or if it cannot be read."""

    @abstractmethod
    def owned(self, owner: ResourceId, kind: tuple[str, str]) -> list[Node]:
        """The live objects of a group and kind that name this owner, without their status and the server's fields."""
