"""The values of each Helm release, and the sources that they came from."""

from __future__ import annotations

import os
import pathlib
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from verifier.plugin import (
    Entry,
    InputError,
    Place,
    Problem,
    Question,
    Tools,
    Values,
    ValueSource,
    private_folder,
    read_all,
)
from verifier_kubernetes.charts.probe import skeleton_of
from verifier_kubernetes.nodes import sequence
from verifier_kubernetes.settings import Helm, Helmfile, sources_in
from verifier_kubernetes.sources import helm
from verifier_kubernetes.sources.chart_pulls import without_user
from verifier_kubernetes.sources.helm_flags import SET_INTEGER, nested, set_flag, values_flags
from verifier_kubernetes.sources.helmfile_state import HelmfileRelease, HelmfileState
from verifier_kubernetes.sources.renderer import Renderer

_FETCHES_A_SECRET = re.compile(rb"ref\+\w+://|fetchSecretValue|expandSecretRefs|requiredEnv|\b(?:env|exec|readFile) ")


def values_of(question: Question, tools: Tools) -> list[Values]:
    desired = sources_in(question.desired)
    renderer = Renderer(question, tools, lambda: None, desired.timeout_seconds)
    found = [_of_helm(each, renderer) for each in desired.helm if not each.installed]
    return found + [values for each in desired.helmfile for values in _of_helmfile(each, renderer)]


def _of_helm(settings: Helm, renderer: Renderer) -> Values:
    files = [renderer.existing(each) for each in settings.values]
    given = [source for file in files for source in _in_file(file)]
    place = Place(f"<set of {settings.release}>")
    # Helm applies --set-json, then --set, then --set-string.
    by_flag = sorted(settings.set.items(), key=lambda each: (isinstance(each[1], str), isinstance(each[1], int)))
    given += [ValueSource("set", nested(key, value), place) for key, value in by_flag]
    with private_folder() as name:
        folder, written = pathlib.Path(name), settings.chart or ""
        if helm.is_local(settings, renderer):
            chart = skeleton_of(renderer.existing(written), os.path.relpath(renderer.path(written)))
        else:
            path = helm.pull(settings, without_user(written), folder, renderer)
            chart = skeleton_of(path, path.name)
        flags = [*values_flags(files), *(set_flag(key, value) for key, value in settings.set.items())]
        argv = ["helm", "template", *flags, "--", settings.release, str(chart.write_probe(folder / "probe"))]
        output = renderer.run(
            argv,
            ["helm", "template", settings.release, without_user(written)],
            inputs=lambda: (each.value for each in given),
        )
    return Values(settings.release, _printed(renderer.entries(output, "helm values", "default")), chart.sources(given))


def _of_helmfile(settings: Helmfile, renderer: Renderer) -> Iterator[Values]:
    state = HelmfileState(settings, renderer)
    for release in (each for each in state.releases if each.installed):
        with private_folder() as name:
            folder, local = pathlib.Path(name), release.local_chart
            label = os.path.relpath(local) if local else without_user(release.chart)
            chart = skeleton_of(local or state.fetch(release, folder), label)
            entries = state.template_one(release, chart.write_probe(folder / "probe"))
        given = list(given_to(release, state))
        yield Values(f"{release.namespace}/{release.name}", _printed(entries), chart.sources(given))


def given_to(release: HelmfileRelease, state: HelmfileState) -> Iterator[ValueSource]:
    file, written = release.file, release.written
    place, listed = Place(os.path.relpath(file)), sequence(written.get("values"))
    paths = [file.parent / each if isinstance(each, str) else None for each in listed]
    rendered: list[Any] = []
    if any(path and path.suffix == ".gotmpl" for path in paths):
        rendered = list(sequence(state.with_values(release).get("values")))
    # Helmfile has already evaluated inline values. If the file fetches any secret, all of them count as secret.
    inline_secret = _fetches(file)
    for entry, path in zip(listed, paths, strict=True):
        if path and not path.is_file():
            continue
        evaluated = rendered.pop(0) if rendered else None
        if path and path.suffix != ".gotmpl":
            yield from _in_file(path)
        elif path and isinstance(evaluated, dict):
            yield ValueSource("values", evaluated, Place(os.path.relpath(path)), secret=_fetches(path))
        elif isinstance(entry, dict):
            yield ValueSource("values", entry, place, secret=inline_secret)
    for key in ("set", "setString"):
        for each in sequence(written.get(key)):
            value = each.get("values") or each.get("value", "")
            source = ValueSource("set", {}, place, secret=inline_secret)
            yield replace(source, value=nested(each["name"], _typed(value) if key == "set" else value))


def _fetches(file: pathlib.Path) -> bool:
    return not file.is_file() or bool(_FETCHES_A_SECRET.search(file.read_bytes()))


def _in_file(file: pathlib.Path) -> list[ValueSource]:
    documents = read_all([os.path.relpath(file)])
    return [ValueSource("values", each.value, each) for each in documents if isinstance(each.value, dict)]


def _printed(entries: list[Entry]) -> dict[str, Any]:
    for entry in entries:
        if isinstance(values := entry.value.get("values"), dict):
            return values
    raise InputError(Problem("Helm did not print the release's values", "Check the chart with `helm template`."))


def _typed(value: Any) -> Any:
    """The value with the type that `--set` gives it."""
    if isinstance(value, list):
        return list(map(_typed, value))
    if isinstance(value, str) and SET_INTEGER.fullmatch(value):
        return int(value)
    return {"true": True, "false": False, "null": None}.get(str(value).lower(), value)
