"""An object that makes a controller deploy others, and what rendering it gives."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from verifier.plugin import Entry, ResourceId
from verifier_kubernetes.nodes import Node, child
from verifier_kubernetes.objects.applications import APPLICATION as APPLICATION
from verifier_kubernetes.objects.applications import APPLICATION_SET as APPLICATION_SET
from verifier_kubernetes.objects.applications import FROM_CLUSTER as FROM_CLUSTER
from verifier_kubernetes.objects.applications import HELM_RELEASE as HELM_RELEASE
from verifier_kubernetes.objects.applications import KUSTOMIZATION as KUSTOMIZATION
from verifier_kubernetes.objects.helm_releases import Release

if TYPE_CHECKING:
    from pathlib import Path

    from verifier_kubernetes.charts.files import Chart
    from verifier_kubernetes.records.completion import Completion


@dataclass(frozen=True, slots=True)
class Application:
    """A Kustomization, a HelmRelease, an Application or an ApplicationSet."""

    entry: Entry
    """The declaring object as a resource of the report."""
    value: Node = field(repr=False)
    """The same object with any secrets in the clear. It is never stored."""
    parent: Application | None = None

    @property
    def id(self) -> ResourceId:
        return self.entry.id

    @property
    def spec(self) -> Node:
        return child(self.value, "spec")

    @property
    def chain(self) -> tuple[ResourceId, ...]:
        """The applications from the root down to this one."""
        return (*self.parent.chain, self.id) if self.parent else (self.id,)


@dataclass(frozen=True, slots=True, repr=False)
class Ingredient:
    """A folder or a chart that objects were made from, which tells `fix --adopt` where to edit. It is never stored."""

    entries: Sequence[Entry]
    folder: Path | None = None
    chart: Chart | None = None
    release: Release | None = None
    values: Sequence[Path | bytes | Mapping[str, Any]] = ()
    """The chart's values in order, with the path of each that is a file of a checkout."""
    position: int = 0
    """Among an Application's sources."""


@dataclass(slots=True)
class Deployed:
    """What one application deploys. The applications among its `entries` are followed."""

    entries: list[Entry] = field(default_factory=list)
    """Each has its `written`."""
    source: dict[str, Any] = field(default_factory=dict)
    """Where known, the `path`, `tool`, `chart` and `release`. It goes into the report."""
    releases: list[dict[str, Any]] = field(default_factory=list)
    completions: list[Completion] = field(default_factory=list)
    is_on_hub: bool = False
    """Its objects live in the cluster that manages the target. The applications among them are still followed."""
    applied_by: ResourceId | None = None
    """For a root: the live application that applies it, where the repository declares none."""
    ingredients: list[Ingredient] = field(default_factory=list)
    elsewhere: str = ""
    """The other cluster that it is bound for, in words. Nothing of it is then checked."""


@dataclass(frozen=True, slots=True)
class ObjectMarks:
    """The marks by which a controller tells the objects of one application. Any one of them is enough."""

    labels: Mapping[str, str] = field(default_factory=dict)
    """An object with all of these labels."""
    tracking_id: str = ""
    """An object whose Argo CD tracking annotation starts with this name and names the object itself."""
    release: Release | None = None
    """An object whose Helm annotations name this release."""
