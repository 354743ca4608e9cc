"""The chart and the layers of values of a `helm` or a `helmfile` source."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from verifier.plugin import Document, Drafts, InputError, Problem, ValueSource, private_folder
from verifier_kubernetes.charts.files import Chart
from verifier_kubernetes.fixes.adoption.slots import FileSlot
from verifier_kubernetes.fixes.adoption.value_layers import FlagLayer, ValueLayer, WrittenLayer
from verifier_kubernetes.fixes.adoption.value_search import ValueSearch
from verifier_kubernetes.nodes import child, sequence
from verifier_kubernetes.objects.helm_releases import Release
from verifier_kubernetes.settings import Helm, Helmfile
from verifier_kubernetes.sources import helm
from verifier_kubernetes.sources.chart_pulls import without_user
from verifier_kubernetes.sources.helm_flags import nested
from verifier_kubernetes.sources.helmfile_state import HelmfileRelease, HelmfileState
from verifier_kubernetes.sources.renderer import Renderer
from verifier_kubernetes.sources.values import given_to

_SET_NOTE = "`set` in verifier.yaml has changed, so give the same values to whatever deploys the release"


def file_layer(file: Path) -> ValueLayer:
    name, documents = os.path.relpath(file), Drafts().read(file).documents
    if file.name == "values.yaml" and file.with_name("Chart.yaml").exists():
        return ValueLayer(f"the chart's own {name}", child(documents[0].value if documents else None))
    return WrittenLayer(name, takes_new=True, slot=FileSlot(file, max(len(documents) - 1, 0)))


def search_in_helm(settings: Helm, renderer: Renderer) -> ValueSearch:
    layers = [file_layer(renderer.path(each)) for each in settings.values]
    layers += _set_layer(settings, renderer, takes_new=not any(each.takes_new for each in layers))
    written = settings.chart or ""
    with private_folder() as folder:
        is_local = helm.is_local(settings, renderer)
        path = (
            renderer.path(written) if is_local else helm.pull(settings, without_user(written), Path(folder), renderer)
        )
        chart = Chart.read(path)
    release = Release(helm.namespace_of(settings.release, settings.namespace, renderer), settings.release)
    return ValueSearch(chart, release, layers, renderer)


def _set_layer(settings: Helm, renderer: Renderer, *, takes_new: bool) -> list[ValueLayer]:
    file, name = renderer.path("verifier.yaml"), renderer.question.environment or ""
    with suppress(InputError, LookupError, TypeError):
        written = Drafts().read(file).documents[0].child(["environments", name, "desired", "helm"])
        for each in (
            map(written.child, ([n] for n in range(len(written.value)))) if sequence(written.value) else [written]
        ):
            if Helm.model_validate(each.value) == settings:
                return [
                    FlagLayer(
                        "`set`", takes_new=takes_new, note=_SET_NOTE, slot=FileSlot(file, 0, (*each.steps, "set"))
                    )
                ]
    return [ValueLayer("--set", nested(*each)) for each in settings.set.items()]


def search_in_helmfile(sources: list[Helmfile], name: str, namespace: str, renderer: Renderer) -> ValueSearch:
    states = [HelmfileState(each, renderer) for each in sources]
    named = [(each, state) for state in states for each in state.releases if each.name == name and each.installed]
    if not named:
        raise InputError(Problem(f"Helmfile no longer lists the release {name}", "Run the command again."))
    release, state = max(named, key=lambda each: each[0].namespace == namespace)
    with private_folder() as folder:
        chart = Chart.read(release.local_chart or state.fetch(release, Path(folder)))
    layers = list(_helmfile_layers(release, list(given_to(release, state))))
    return ValueSearch(chart, Release(release.namespace, release.name), layers, renderer)


def _helmfile_layers(release: HelmfileRelease, given: list[ValueSource]) -> Iterator[ValueLayer]:
    """A template is never edited, since its text is not what Helm is given."""
    written, name = _written_release(release), os.path.relpath(release.file)
    index, own = written or (0, None)
    inline = sequence(own.value.get("values")) if own else []
    filled = {os.path.abspath(source.origin.file) for source in given}
    for each in sequence(release.written.get("values")):
        file = release.file.parent / each if isinstance(each, str) else release.file
        if file.is_file() and file != release.file and file.suffix != ".gotmpl" and os.path.abspath(file) not in filled:
            yield file_layer(file)  # It holds only comments so far.
    for source in given:
        if isinstance(source.origin, Document):
            yield file_layer(Path(source.origin.file).absolute())
        elif own and source.level == "values" and source.value in inline:
            steps = (*own.steps, "values", inline.index(source.value))
            yield WrittenLayer(name, takes_new=True, slot=FileSlot(release.file, index, steps))
        else:
            yield ValueLayer(source.origin.file, source.value)
    for key in ("set", "setString"):
        if own and own.value.get(key) and own.value[key] == release.written.get(key):
            yield FlagLayer(name, slot=FileSlot(release.file, index, (*own.steps, key)))


def _written_release(release: HelmfileRelease) -> tuple[int, Document] | None:
    with suppress(InputError):
        for index, document in enumerate(Drafts().read(release.file).documents):
            for position, each in enumerate(map(child, sequence(child(document.value).get("releases")))):
                if each.get("name") == release.name and each.get("namespace") in (None, release.namespace):
                    return index, document.child(["releases", position])
    return None
