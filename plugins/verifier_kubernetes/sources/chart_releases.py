"""A chart that a controller deploys, rendered with values that are given as data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from verifier.plugin import Entry
from verifier_kubernetes.charts.files import Copy, cite_templates
from verifier_kubernetes.charts.templates import AS_WRITTEN
from verifier_kubernetes.charts.trials import TemplateTrials, Trials
from verifier_kubernetes.objects.helm_releases import Release, listed
from verifier_kubernetes.sources.chart_origins import Loaded
from verifier_kubernetes.sources.helm_template import PostRender, Template
from verifier_kubernetes.sources.renderer import Render, Renderer


@dataclass(frozen=True, repr=False)
class ChartRelease:
    release: Release
    values: Sequence[bytes | Mapping[str, Any]] = ()
    """Each is the content of a values file, or values as data. A later one wins."""
    flags: Sequence[str] = ()
    """More flags for `helm template`, such as `--set=a=b`. None may hold a secret, or name a file."""
    crds: bool = True
    recorded: bool = True
    """Whether Helm installs it. If not, what `helm template` prints is applied, and there is no record."""
    post_render: PostRender | None = None
    storage: str = ""
    """The namespace of Helm's records, if it is not the release's."""
    cached: bool = False
    """Whether its renders may go into the cache. They may not if anything in it came from a Secret."""


def render_release(loaded: Loaded, settings: ChartRelease, renderer: Renderer) -> Render:
    """Raises InputError. Several threads may call it at once."""
    release, origin = settings.release, loaded.origin
    # A schema changes no render, and its references could name any file or host.
    files = {name: data for name, data in loaded.chart.files.items() if not name.endswith("values.schema.json")}
    chart = replace(loaded.chart, files=files, values=settings.values)
    label, folder = f"helm {release.name}", loaded.folder
    template = Template(release, label, renderer, post_render=settings.post_render, cached=settings.cached)

    def once(copy: Copy | None, install: bool) -> list[Entry]:
        if copy is None:
            with chart.copy(AS_WRITTEN, None) as unchanged:
                return once(unchanged, install)
        flags = [*settings.flags, *(["--include-crds"] if settings.crds and copy.is_real else [])]
        hint = ["helm", "template", release.name, str(origin)]
        return template.entries(copy, flags, install, hint, lambda: list(settings.values))

    heading = chart.document("Chart.yaml")
    source = {"type": "helm", "path": str(origin), "release": release.name, "tool": renderer.tool("helm")}
    source["chart"] = f"{heading.get('name')}-{heading.get('version')}"
    if not settings.recorded:
        trials: Trials = TemplateTrials(chart, once, None)
        entries = trials.declared()
        cite_templates(entries, folder, label)
        trials.with_real_values(entries)
        return Render(entries, source)
    trials = Trials(chart, once, renderer.served_apis())
    entries, completion = template.declared(trials, folder, template.remake(trials, {}))
    return Render(entries, source, [listed(release, settings.storage)], [completion])
