"""What Kustomize builds from a folder."""

from __future__ import annotations

import os
import pathlib
from collections.abc import Iterator

from verifier.plugin import Entry, git_revision, read_all
from verifier_kubernetes.charts.variation import UNSTABLE, blur
from verifier_kubernetes.nodes import child, sequence, text
from verifier_kubernetes.settings import Kustomize
from verifier_kubernetes.sources import kustomize_build
from verifier_kubernetes.sources.kustomize_inputs import BASES, NAMES, refuse_lost_documents
from verifier_kubernetes.sources.kustomize_origins import cite_sources
from verifier_kubernetes.sources.renderer import Render, Renderer

_REPEATS = 2
_ADVICE = "Flags such as --enable-helm and --load-restrictor=LoadRestrictionsNone go in the source's `buildOptions`."


def render(settings: Kustomize, renderer: Renderer) -> Render:
    folder = renderer.existing(settings.path)
    folder = folder if folder.is_dir() else folder.parent
    command = kustomize_build.command()
    options = settings.build_options

    def once() -> list[Entry]:
        output = renderer.run([*command, str(folder), *options], [*command, settings.path, *options], advice=_ADVICE)
        return renderer.entries(output, f"kustomize {settings.path}", settings.namespace or renderer.namespace)

    entries = once()
    for file in _resource_files(folder, set()):
        renderer.refuse_blank(file)
        if file.is_file():
            refuse_lost_documents(file.read_bytes(), os.path.relpath(file))
    # Charts and plugins may generate values.
    for _ in range(_REPEATS if any(each.startswith("--enable-") for each in options) else 0):
        blur(entries, once(), UNSTABLE)
    cite_sources(entries, folder)
    # An overlay reads bases outside its own folder.
    revision = git_revision(folder, renderer.question.base)
    return Render(
        entries, {"type": "kustomize", "path": settings.path, "tool": renderer.tool(command[0]), "revision": revision}
    )


def _resource_files(folder: pathlib.Path, seen: set[pathlib.Path]) -> Iterator[pathlib.Path]:
    """The local files that this kustomization and those below it name as resources."""
    seen.add(folder.resolve())
    for document in read_all([str(folder / name) for name in NAMES if (folder / name).is_file()]):
        listed = (sequence(child(document.value).get(key)) for key in BASES)
        for path in (folder / text(each) for names in listed for each in names):
            if not path.is_dir():
                yield path
            elif path.resolve() not in seen:
                yield from _resource_files(path, seen)
