"""Render every source, and say of each object where it came from."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from verifier.plugin import (
    Entry,
    InputError,
    Place,
    Problem,
    Question,
    Tools,
    digest,
    git_revision,
    is_in_a_file,
    shown_value,
)
from verifier_kubernetes.charts.files import cited_path
from verifier_kubernetes.charts.variation import UNSTABLE, blur
from verifier_kubernetes.objects.declared import moved
from verifier_kubernetes.objects.helm_hooks import is_from_crds
from verifier_kubernetes.objects.manifests import Remarks
from verifier_kubernetes.records.completion import Rendered
from verifier_kubernetes.records.outcome import ELSEWHERE, RECIPES
from verifier_kubernetes.schemas.catalog import CRD
from verifier_kubernetes.settings import Desired, Helm, sources_in
from verifier_kubernetes.sources import helm, helmfile, kustomize
from verifier_kubernetes.sources.renderer import RENDERS_AT_ONCE, Capabilities, Connect, Render, Renderer

_CITED: tuple[str, ...] = ("stored", "revision", "tool", "digest")
_COMMAND_REPEATS = 2
_HASH = re.compile(r"[0-9a-fA-F]{32,128}")

_ROOT_FILES = {
    "kustomize": ("kustomization.yaml", "kustomization.yml", "Kustomization"),
    "helmfile": ("helmfile.yaml", "helmfile.yaml.gotmpl"),
    "helm": ("Chart.yaml",),
}


def render(
    question: Question, tools: Tools, remarks: Remarks, capabilities: Capabilities, connect: Connect = lambda: None
) -> Rendered:
    """A source that cannot be rendered becomes a problem in `remarks`."""
    desired = sources_in(question.desired)
    return _gather(desired, Renderer(question, tools, capabilities, desired.timeout_seconds, connect), remarks)


def _gather(desired: Desired, renderer: Renderer, remarks: Remarks) -> Rendered:
    declaration = Rendered([])
    jobs = [(job, renderer.apart()) for job in _jobs(desired)]
    pool = ThreadPoolExecutor(RENDERS_AT_ONCE)
    try:
        # Only charts are rendered side by side. The other sources may write into their folders, as they pull charts.
        started = {job: pool.submit(job, own) for job, own in jobs if job.func is _chart}
        for done, (job, own) in enumerate(jobs):
            renderer.tools.progress("Rendering", done, len(jobs))
            try:
                add_render(declaration, started[job].result() if job in started else job(own), own)
            except InputError as error:
                remarks.problems += [problem for problem in error.problems if problem not in remarks.problems]
            renderer.warnings += own.warnings
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    renderer.tools.progress("Rendering", len(jobs), len(jobs))
    declaration.entries = _without_repeated_crds(declaration.entries)
    remarks.warnings += dict.fromkeys(renderer.warnings)
    return declaration


def add_render(declaration: Rendered, result: Render, renderer: Renderer) -> None:
    source = {key: value for key, value in result.source.items() if value} | {"digest": _digest(result.entries)}
    cited = {key: source[key] for key in _CITED if key in source}
    file = source_file(source, renderer.question.base)
    for entry in result.entries:
        if file and not is_in_a_file(entry.origin):
            entry.origin = Place(file)
        entry.cited |= {key: each for key, each in cited.items() if key not in entry.cited}
        entry.written = entry.written if renderer.tools.sealer.keeps_written else None
    if not result.entries:
        renderer.warnings.append(f"{source['type']} {source.get('release') or source['path']} rendered no objects")
    declaration.entries += result.entries
    for completion in result.completions:
        declaration.completions[completion.release] = completion
        if recipes := completion.recipes(renderer.tools.sealer):
            declaration.details.setdefault(RECIPES, {}).update(recipes)
    declaration.sources.append(source)
    if result.releases:
        declaration.details.setdefault("releases", []).extend(result.releases)
    if result.elsewhere:
        declaration.details.setdefault(ELSEWHERE, []).extend(result.elsewhere)


def _jobs(desired: Desired) -> Iterator[partial[Render]]:
    for release in desired.helm:
        yield partial(helm.stored if release.installed else _chart, release)
    for state in desired.helmfile:
        yield partial(helmfile.render, state)
    for folder in desired.kustomize:
        yield partial(kustomize.render, folder)
    if desired.command:
        yield partial(_command, desired.command)


def _chart(settings: Helm, renderer: Renderer) -> Render:
    """The templates of a pulled or packed chart cannot be opened, so the values file that wins is cited."""
    result = helm.render(settings, renderer)
    for entry in result.entries:
        if settings.values and not is_in_a_file(entry.origin):
            entry.origin = Place(cited_path(renderer.path(settings.values[-1])))
    return result


def _without_repeated_crds(entries: list[Entry]) -> list[Entry]:
    """Drop a CRD from `crds/` that repeats another, as Helm does. Copies that differ stay, and are refused later."""
    first = {entry.id._replace(namespace=""): entry for entry in sorted(entries, key=is_from_crds)[::-1]}

    def repeats(entry: Entry) -> bool:
        other = first[entry.id._replace(namespace="")]
        return other is not entry and entry.id[:2] == CRD and moved(other, "").value == moved(entry, "").value

    return [entry for entry in entries if not (is_from_crds(entry) and repeats(entry))]


def _command(argv: list[str], renderer: Renderer) -> Render:
    """Only the program is cited, since an argument may be a secret."""

    def once() -> list[Entry]:
        # A failure early in a shell's pipeline leaves no output, and yet the exit code 0.
        if not (output := renderer.run(argv, env={})).strip():
            raise InputError(Problem(f"`{argv[0]}` printed nothing", "If it is meant to declare nothing, print `[]`."))
        return renderer.entries(output, f"output of {argv[0]}", renderer.namespace)

    entries = once()
    for _ in range(_COMMAND_REPEATS):
        blur(entries, once(), UNSTABLE)
    return Render(entries, {"type": "command", "path": argv[0], "revision": git_revision(renderer.question.base)})


def _digest(entries: list[Entry]) -> str:
    return digest(sorted(digest(_without_hashes(shown_value(entry.value))) for entry in entries))


def _without_hashes(value: Any) -> Any:
    """Charts put the checksum of a Secret into an annotation, and a guess could be tested against that."""
    if isinstance(value, dict):
        return {key: _without_hashes(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_without_hashes(item) for item in value]
    return "(hash)" if isinstance(value, str) and _HASH.fullmatch(value) else value


def source_file(source: Mapping[str, Any], base: Path) -> str | None:
    """The file to cite for an object that has none of its own. Without one, the project file is cited."""
    candidates = []
    # The name of a pulled chart is no path, even if a folder happens to have it.
    if "chart" not in source and (names := _ROOT_FILES.get(source["type"])):
        path = base / os.path.expanduser(source["path"])
        candidates = [*(path / name for name in names), *([] if source["type"] == "helm" else [path])]
    return next((cited_path(file) for file in candidates if os.path.isfile(file)), None)
