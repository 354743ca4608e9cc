"""Where a chart comes from: a folder of a checkout, a Helm repository or a registry."""

from __future__ import annotations

import os
import pathlib
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

from verifier.plugin import InputError, Problem
from verifier_kubernetes.charts.files import Chart
from verifier_kubernetes.nodes import child, sequence, text
from verifier_kubernetes.sources.chart_pulls import RemoteChart, pulled
from verifier_kubernetes.sources.file_tree import FileTree, joined
from verifier_kubernetes.sources.renderer import Renderer

__all__ = ["Loaded", "LocalChart", "RemoteChart", "load"]

# Any other scheme would have Helm run a plugin.
_SCHEMES = ("http://", "https://", "oci://")
_DEEPEST_DEPENDENCY = 16


class ChartTree(Protocol):
    """A `FileTree` that can list its files."""

    def find(self, path: str) -> pathlib.Path | None: ...
    def read(self, path: str) -> bytes: ...
    def shown(self, path: str) -> str: ...
    def files_below(self, folder: str) -> Iterator[str]: ...


class _OnDisk(FileTree):
    def files_below(self, folder: str, above: tuple[pathlib.Path, ...] = ()) -> Iterator[str]:
        if (found := self.find(folder)) is None:
            return
        if found in above:
            raise InputError(Problem("is a link to a folder that holds it", "Remove the link.", self.shown(folder)))
        for path in (joined(folder, name) for name in sorted(os.listdir(found))):
            yield from [path] if self.is_file(path) else self.files_below(path, (*above, found))


@dataclass(frozen=True)
class LocalChart:
    """A chart's folder or archive. Nothing outside the checkout at `root` is read for it."""

    path: pathlib.Path
    root: pathlib.Path
    tree: ChartTree | None = None
    """The files at `root`, if they are not simply those on disk."""

    def __str__(self) -> str:
        return os.path.relpath(self.path)


class Loaded(NamedTuple):
    chart: Chart
    origin: LocalChart | RemoteChart
    digest: str = ""
    """The digest of its manifest, if it came from a registry."""
    folder: pathlib.Path | None = None
    """Where its files are on disk."""


def load(origin: LocalChart | RemoteChart, renderer: Renderer) -> Loaded:
    """The chart that a repository's content names, with its dependencies. Raises InputError."""
    if isinstance(origin, LocalChart):
        tree = origin.tree or _OnDisk(origin.root)
        path = joined(".", pathlib.Path(os.path.relpath(origin.path, origin.root)).as_posix())
        return Loaded(_local(tree, path, renderer, 0), origin, folder=tree.find(path))
    if not origin.reference.startswith(_SCHEMES):
        message = f"the chart {origin} is not in a repository that is reached by HTTP or as a registry"
        raise InputError(Problem(message, "Name the repository by a URL that starts with https:// or oci://."))
    archive = pulled(origin, renderer)
    return Loaded(Chart.unpacked(archive.content, str(origin)), origin, archive.digest)


def _local(tree: ChartTree, path: str, renderer: Renderer, depth: int) -> Chart:
    if (found := tree.find(path)) is None:
        raise InputError(Problem("the chart does not exist", "Check the chart's path.", tree.shown(path)))
    if depth > _DEEPEST_DEPENDENCY:
        raise InputError(Problem("the chart depends on itself", "Remove one of the dependencies.", tree.shown(path)))
    unpacked = ((posixpath.relpath(file, path), tree.read(file)) for file in tree.files_below(path))
    chart = Chart.unpacked(unpacked if found.is_dir() else tree.read(path), tree.shown(path))
    if "Chart.yaml" not in chart.files:
        raise InputError(Problem("there is no Chart.yaml in it", "Check the chart's path.", tree.shown(path)))
    files = dict(chart.files)
    for number, dependency in enumerate(_missing(chart) if found.is_dir() else ()):
        name, repository = text(dependency.get("name")), text(dependency.get("repository"))
        if not repository or repository.startswith("file://"):
            written = repository.removeprefix("file://") or f"charts/{name}"
            inner = _local(tree, joined(path, written, tree.shown(f"{path}/Chart.yaml")), renderer, depth + 1)
        else:
            inner = load(RemoteChart(repository, name, str(dependency.get("version") or "")), renderer).chart
        files |= {f"charts/dependency-{number}/{file}": data for file, data in inner.files.items()}
    return replace(chart, files=files)


def _missing(chart: Chart) -> Iterator[dict[str, Any]]:
    """The dependencies that `charts/` lacks, at the versions of the lock if there is one."""
    headings = (name for name in chart.files if re.fullmatch(r"charts/[^/]+/Chart\.yaml", name))
    present = {text(chart.document(name).get("name")) for name in headings}
    lists = (chart.document(name) for name in ("Chart.lock", "requirements.lock", "requirements.yaml", "Chart.yaml"))
    seen = []
    for each in map(child, next(filter(None, (sequence(each.get("dependencies")) for each in lists)), ())):
        key = [each.get(field) for field in ("name", "version", "repository")]
        if text(each.get("name")) not in present and key not in seen:
            seen.append(key)
            yield each
