"""The releases of a Helmfile environment, each in its own namespace."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from verifier.plugin import Entry, InputError, git_revision
from verifier_kubernetes.charts.files import Chart, Copy
from verifier_kubernetes.charts.trials import Trials
from verifier_kubernetes.objects.helm_hooks import is_from_crds
from verifier_kubernetes.objects.helm_releases import Release
from verifier_kubernetes.records.completion import Completion
from verifier_kubernetes.settings import Helmfile
from verifier_kubernetes.sources.helm_template import Template
from verifier_kubernetes.sources.helmfile_state import HelmfileRelease, HelmfileState
from verifier_kubernetes.sources.renderer import Render, Renderer


def render(settings: Helmfile, renderer: Renderer) -> Render:
    state = HelmfileState(settings, renderer)
    tool = f"{renderer.tool('helmfile')} with {renderer.tool('helm')}"
    whole = list(_whole_renders(state))
    wanted = [release for release in state.releases if release.installed]
    result = Render([], {"type": "helmfile", "path": settings.file, "environment": settings.environment, "tool": tool})
    for release in wanted:
        entries, completion = _declared(release, [each[release] for each in whole], state, renderer)
        skips = settings.skip_crds or release.skips_crds
        result.entries += [entry for entry in entries if not (skips and is_from_crds(entry))]
        result.completions.append(completion)
    result.source["revision"] = git_revision(state.folder, *filter(None, (each.local_chart for each in wanted)))
    result.releases = [
        {"name": each.name, "namespace": each.namespace, "installed": each.installed} for each in state.releases
    ]
    result.elsewhere = [
        {"release": f"{each.namespace}/{each.name}", "context": each.context} for each in state.elsewhere
    ]
    return result


def _whole_renders(state: HelmfileState) -> Iterator[dict[HelmfileRelease, list[Entry]]]:
    """Render all releases twice, which is enough for most. If one refuses an upgrade, each is later rendered alone."""
    with suppress(InputError):
        yield state.template_all()
        yield state.template_all("--skip-deps")


def _declared(
    release: HelmfileRelease, known: list[list[Entry]], state: HelmfileState, renderer: Renderer
) -> tuple[list[Entry], Completion]:
    def once(copy: Copy | None, install: bool) -> list[Entry]:
        return state.template_one(release, copy.path if copy else None, install=install, prepared=bool(copy or known))

    template = Template(Release(release.namespace, release.name), release.label, renderer)
    with TemporaryDirectory(prefix="verifier-") as name:
        if not known:
            with suppress(InputError):
                once(None, True)  # It adds the repositories, and builds the chart's dependencies.
        path = release.local_chart or state.fetch(release, Path(name))
        trials = Trials(Chart.read(path), once, renderer.served_apis(), known)
        remake = template.remake(trials, release.set_values, own_values=False, patched=release.is_patched)
        entries, completion = template.declared(trials, release.local_chart, remake, patched=release.is_patched)
    for entry in entries:
        entry.cited["release"] = release.name
    return entries, completion
