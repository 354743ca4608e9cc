"""The `helmCharts` of a kustomization, which Argo CD builds with `--enable-helm`.

Kustomize gets each chart as files in its copy, and only the settings that are known here. So it pulls nothing, and
gives Helm no flag and no path that was not checked.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from verifier.plugin import Entry, InputError, Problem
from verifier_kubernetes.charts.files import Chart
from verifier_kubernetes.charts.templates import AS_WRITTEN, UNRECORDED, Rewrite
from verifier_kubernetes.charts.variation import UNSTABLE, blur
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.sources.chart_origins import LocalChart, load
from verifier_kubernetes.sources.chart_pulls import RemoteChart
from verifier_kubernetes.sources.file_tree import joined
from verifier_kubernetes.sources.kustomize_inputs import Inflate, TreePath
from verifier_kubernetes.sources.renderer import Renderer

_HOME = ".inflated-charts"
_KEPT = (
    *(
        "releaseName",
        "nameTemplate",
        "namespace",
        "includeCRDs",
        "skipHooks",
        "skipTests",
        "kubeVersion",
        "apiVersions",
    ),
    *("valuesFile", "additionalValuesFiles", "valuesInline", "valuesMerge"),
)
_NOT_NEEDED = ("name", "repo", "version", "debug", "devel")
_RELEASE_NAME = re.compile(r"([a-z0-9][-a-z0-9.]*)?")


def with_charts(build: Callable[[Inflate], list[Entry]], renderer: Renderer) -> list[Entry]:
    """What `build` gives, with an Unknowable for each part that a chart draws at random or takes from the clock."""
    real = _Inflation(renderer, AS_WRITTEN)
    entries = build(real)
    pinned, *variations = UNRECORDED
    used = [each for each in variations if any(chart.users(each.varies) for chart in real.charts)]
    others = []
    for rewrite in [pinned, *used] if used else ():
        with suppress(InputError):
            others.append(build(_Inflation(renderer, rewrite)))
    # A stand-in may trip a chart, and a second real build then shows most of what varies.
    for other in others if len(others) > len(used) or not used else [*others, build(real)]:
        blur(entries, other, UNSTABLE)
    return entries


class _Inflation:
    def __init__(self, renderer: Renderer, rewrite: Rewrite) -> None:
        self.charts: list[Chart] = []
        self._renderer, self._rewrite = renderer, rewrite

    def __call__(self, folder: TreePath, kustomization: Node) -> tuple[Node, dict[str, bytes]]:
        home = text(child(kustomization, "helmGlobals").get("chartHome")) or "charts"
        listed, files = [], {}
        for index, written in enumerate(map(child, sequence(kustomization["helmCharts"]))):
            listed.append(self._settings(written, folder) | {"name": f"chart-{index}"})
            self.charts.append(chart := self._chart(written, folder, home))
            with chart.copy(self._rewrite, None) as copy:
                for file in (each for each in copy.path.rglob("*") if each.is_file()):
                    files[f"{_HOME}/chart-{index}/{file.relative_to(copy.path).as_posix()}"] = file.read_bytes()
        others = {key: value for key, value in kustomization.items() if key.casefold() != "helmglobals"}
        return others | {"helmCharts": listed, "helmGlobals": {"chartHome": _HOME}}, files

    def _settings(self, written: Node, folder: TreePath) -> Node:
        if unknown := sorted(written.keys() - {*_KEPT, *_NOT_NEEDED}):
            raise InputError(Problem(f"`{unknown[0]}` is no key of `helmCharts`", "Correct or remove it."))
        if not all(_RELEASE_NAME.fullmatch(text(written.get(key))) for key in ("releaseName", "nameTemplate")):
            raise InputError(Problem("a release in `helmCharts` has no plain name", "Give it a `releaseName`."))
        # Helm would read these as the end of one path and the start of another.
        if any(
            re.search(r'[,"\n]', f"{folder.path}/{each}") for each in sequence(written.get("additionalValuesFiles"))
        ):
            raise InputError(Problem("a path in `additionalValuesFiles` has a comma or a quote", "Rename it."))
        settings = {key: written[key] for key in _KEPT if key in written}
        if known := self._renderer.capabilities():
            settings |= {"kubeVersion": known[0], "apiVersions": list(known[1])}
        return settings

    def _chart(self, written: Node, folder: TreePath, home: str) -> Chart:
        name, repository, version = text(written.get("name")), text(written.get("repo")), written.get("version")
        path = joined(folder.path, f"{home}/{name}-{version}/{name}" if repository and version else f"{home}/{name}")
        origin: LocalChart | RemoteChart = RemoteChart(repository, name, str(version or ""))
        if folder.tree.is_folder(path) or not repository:
            origin = LocalChart(folder.tree.root / path, folder.tree.root)
        chart = load(origin, self._renderer).chart
        # A schema changes no render, and its references could name any file or host.
        files = {name: data for name, data in chart.files.items() if not name.endswith("values.schema.json")}
        return replace(chart, files={"values.yaml": b"{}"} | files)
