"""Where a chart comes from: a folder of a checkout, a Helm repository or a registry."""

from __future__ import annotations

import os
import pathlib
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from verifier.plugin import InputError, Problem
from verifier_kubernetes.charts.files import Chart
from verifier_kubernetes.nodes import child, sequence, text
from verifier_kubernetes.sources.renderer import Renderer

_URL_USER = re.compile(r"(?<=://)[^/]*@|\?.*")
_DIGEST = re.compile(rb"^Digest: (\w+:[0-9a-f]+)", re.MULTILINE)
# Any other scheme would have Helm run a plugin.
_SCHEMES = ("http://", "https://", "oci://")
_DEEPEST_DEPENDENCY = 16


@dataclass(frozen=True)
class LocalChart:
    """A chart's folder or archive. Nothing outside the checkout at `root` is read for it."""

    path: pathlib.Path
    root: pathlib.Path

    def __str__(self) -> str:
        return os.path.relpath(self.path)


@dataclass(frozen=True)
class RemoteChart:
    """A chart by its name in a repository. Without a repository, the name is all that `helm pull` needs."""

    repository: str
    name: str
    version: str = ""
    """A version or a range. Helm chooses the newest that fits."""
    plain_http: bool = False

    @property
    def reference(self) -> str:
        return f"{self.repository.rstrip('/')}/{self.name}" if self.repository else self.name

    def __str__(self) -> str:
        return without_user(self.reference)


class Archive(NamedTuple):
    file_name: str
    content: bytes
    digest: str
    """The digest of its manifest, if it came from a registry."""


class Loaded(NamedTuple):
    chart: Chart
    origin: LocalChart | RemoteChart
    digest: str = ""


def load(origin: LocalChart | RemoteChart, renderer: Renderer) -> Loaded:
    """The chart that a repository's content names, with its dependencies. Raises InputError."""
    if isinstance(origin, LocalChart):
        return Loaded(_local(origin, renderer, 0), origin)
    if not origin.reference.startswith(_SCHEMES):
        message = f"the chart {origin} is not in a repository that is reached by HTTP or as a registry"
        raise InputError(Problem(message, "Name the repository by a URL that starts with https:// or oci://."))
    archive = pulled(origin, renderer)
    return Loaded(Chart.unpacked(archive.content, str(origin)), origin, archive.digest)


def pulled(chart: RemoteChart, renderer: Renderer) -> Archive:
    by_name = chart.repository and not chart.repository.startswith("oci://")
    flags = [f"--version={chart.version}"] if chart.version else []
    flags += [f"--repo={chart.repository}"] if by_name else []
    flags += ["--plain-http"] if chart.plain_http else []
    name = chart.name if by_name else chart.reference
    with tempfile.TemporaryDirectory(prefix="verifier-") as folder:
        hint = ["helm", "pull", *map(without_user, [name, *flags])]
        said = renderer.run(["helm", "pull", f"--destination={folder}", *flags, "--", name], hint)
        for file in pathlib.Path(folder).iterdir():
            return Archive(file.name, file.read_bytes(), found[1].decode() if (found := _DIGEST.search(said)) else "")
    raise InputError(Problem(f"Helm pulled nothing for the chart {chart}", "Check it with `helm pull`."))


def without_user(url: str) -> str:
    return _URL_USER.sub("", url)


def _local(origin: LocalChart, renderer: Renderer, depth: int) -> Chart:
    if not os.path.exists(origin.path):
        raise InputError(Problem("the chart does not exist", "Check the chart's path.", str(origin)))
    if depth > _DEEPEST_DEPENDENCY:
        raise InputError(Problem("the chart depends on itself", "Remove one of the dependencies.", str(origin)))
    chart = Chart.read(origin.path, within=origin.root)
    if "Chart.yaml" not in chart.files:
        raise InputError(Problem("there is no Chart.yaml in it", "Check the chart's path.", str(origin)))
    files = dict(chart.files)
    for number, dependency in enumerate(_missing(chart) if origin.path.is_dir() else ()):
        name, repository = text(dependency.get("name")), text(dependency.get("repository"))
        if not repository or repository.startswith("file://"):
            path = origin.path / (repository.removeprefix("file://") or f"charts/{name}")
            inner = _local(LocalChart(path, origin.root), renderer, depth + 1)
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
