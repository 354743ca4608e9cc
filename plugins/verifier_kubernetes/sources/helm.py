"""A chart as Helm would render it for the target, or the manifest that Helm stored for a release."""

from __future__ import annotations

import pathlib
import tempfile
from functools import partial
from typing import Any

from verifier.plugin import Entry, InputError, Problem, git_revision
from verifier_kubernetes.charts.files import Chart, Copy
from verifier_kubernetes.charts.trials import Trials
from verifier_kubernetes.objects.helm_releases import Release, listed
from verifier_kubernetes.settings import Helm
from verifier_kubernetes.sources.chart_pulls import RemoteChart, pulled, without_user
from verifier_kubernetes.sources.helm_flags import nested, set_flag
from verifier_kubernetes.sources.helm_template import Original, Template
from verifier_kubernetes.sources.renderer import Render, Renderer, values_in


def render(settings: Helm, renderer: Renderer) -> Render:
    written = settings.chart or ""
    shown = without_user(written)
    release = Release(namespace_of(settings.release, settings.namespace, renderer), settings.release)
    values = [renderer.existing(each) for each in settings.values]
    for file in values:
        renderer.refuse_blank(file)
    source = {"type": "helm", "path": shown, "release": settings.release, "tool": renderer.tool("helm")}
    hint = ["helm", "template", settings.release, shown, "--is-upgrade", *(f"--values={v}" for v in settings.values)]
    hint += [f"--repo={without_user(settings.repo)}"] if settings.repo else []
    hint += [f"--version={settings.version}"] if settings.version else []
    hint += [f"--set={key}=VALUE" for key in settings.set]
    after = [f"--post-renderer={settings.post_renderer}"] if settings.post_renderer else []
    after += [f"--post-renderer-args={each}" for each in settings.post_renderer_args]
    template = Template(release, f"helm {settings.release}", renderer, after, cached=True)

    def inputs() -> list[Any]:
        return [*values_in([*values, path / "values.yaml"]), *(nested(*each) for each in settings.set.items())]

    def once(copy: Copy | None, install: bool) -> list[Entry]:
        given = copy.rewrite(settings.set) if copy else settings.set
        flags = [set_flag(*each) for each in given.items()]
        # Trials skip the CRDs, which are large and never vary. With a post-renderer they cannot, since it may drop the
        # comments that tell those CRDs from the other objects.
        is_trial = copy and not copy.is_real and not after
        flags += [] if settings.skip_crds or is_trial else ["--include-crds"]
        return template.entries(copy or Original(path, values, chart), flags, install, hint, inputs)

    with tempfile.TemporaryDirectory(prefix="verifier-") as folder:
        if is_local(settings, renderer):
            path = renderer.existing(written)
            source["revision"] = git_revision(path, *values) or ""
        else:
            path = pull(settings, shown, pathlib.Path(folder), renderer)
            source |= {"chart": path.stem, "revision": (git_revision(*values) if values else None) or ""}
        chart = Chart.read(path, values, settings.set)
        trials = Trials(chart, once, renderer.served_apis())
        entries, completion = template.declared(trials, path, template.remake(trials, settings.set))
    return Render(entries, source, [listed(release)], [completion])


def stored(settings: Helm, renderer: Renderer) -> Render:
    # Imported here because it loads the HTTP client, which an offline render does not need.
    from verifier_kubernetes.records.history import Contents, UnreadableRecord, read_history
    from verifier_kubernetes.records.installed import installed_objects

    if not (client := renderer.connect()):
        message = f"the stored manifest of `{settings.release}` can only be read live, from the declared target"
        raise InputError(Problem(message, "Check `target` and that it is reachable, or give a `chart` instead."))
    release = Release(namespace_of(settings.release, settings.namespace, renderer), settings.release)
    label = f"helm release {release.name}"
    try:
        if not (history := read_history(client, release, contents=True)):
            next_step = "Check its name and namespace with `helm list --all-namespaces`."
            raise InputError(Problem(f"the Helm release {release} is not installed", next_step))
        contents = Contents(history, partial(renderer.helm_entries, label=label, namespace=release.namespace))
        entries = installed_objects(contents)
    except UnreadableRecord as error:
        raise InputError(Problem(error.message, error.next_step)) from None
    renderer.warnings.append(f"`{release.name}` is compared with the manifest that Helm stored, not with your files")
    source = {"type": "helm-installed", "release": release.name, "stored": f"in Helm release {release}"}
    return Render(entries, source, [listed(release)])


def namespace_of(release: str, namespace: str | None, renderer: Renderer) -> str:
    if not (namespace := namespace or renderer.namespace):
        renderer.warnings.append(f"release `{release}` names no namespace, so `default` is assumed")
    return namespace or "default"


def is_local(settings: Helm, renderer: Renderer) -> bool:
    written = settings.chart or ""
    return not settings.repo and (renderer.path(written).exists() or written.startswith((".", "/", "~")))


def pull(settings: Helm, shown: str, folder: pathlib.Path, renderer: Renderer) -> pathlib.Path:
    """Download the chart once, so that every render is of the same version."""
    archive = pulled(RemoteChart(settings.repo or "", settings.chart or "", settings.version or ""), renderer)
    if not settings.version:
        renderer.warnings.append(f"the chart {shown} has no `version`, so its newest is rendered")
    heading = Chart.unpacked(archive.content, shown).document("Chart.yaml")
    file = folder / f"{heading.get('name')}-{heading.get('version')}.tgz".replace("/", "-")
    file.write_bytes(archive.content)
    return file
