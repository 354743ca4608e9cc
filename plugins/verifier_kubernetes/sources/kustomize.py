"""What Kustomize builds from a folder."""

from __future__ import annotations

import shutil

from verifier.plugin import Entry, git_revision
from verifier_kubernetes.charts.variation import UNSTABLE, blur
from verifier_kubernetes.settings import Kustomize
from verifier_kubernetes.sources.renderer import Render, Renderer

_REPEATS = 2
_ADVICE = "Flags such as --enable-helm and --load-restrictor=LoadRestrictionsNone go in the source's `buildOptions`."


def render(settings: Kustomize, renderer: Renderer) -> Render:
    folder = renderer.existing(settings.path)
    folder = folder if folder.is_dir() else folder.parent
    only_kubectl = not shutil.which("kustomize") and shutil.which("kubectl")
    command = ["kubectl", "kustomize"] if only_kubectl else ["kustomize", "build"]
    options = settings.build_options

    def once() -> list[Entry]:
        output = renderer.run([*command, str(folder), *options], [*command, settings.path, *options], advice=_ADVICE)
        return renderer.entries(output, f"kustomize {settings.path}", renderer.namespace)

    entries = once()
    # Charts and plugins may generate values.
    for _ in range(_REPEATS if any(each.startswith("--enable-") for each in options) else 0):
        blur(entries, once(), UNSTABLE)
    # An overlay reads bases outside its own folder.
    revision = git_revision(folder, renderer.question.base)
    return Render(
        entries, {"type": "kustomize", "path": settings.path, "tool": renderer.tool(command[0]), "revision": revision}
    )
