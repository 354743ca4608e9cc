"""The file of the project that stands for a whole render, where no template can be cited."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_ROOT_FILES = {
    "kustomize": ("kustomization.yaml", "kustomization.yml", "Kustomization"),
    "helmfile": ("helmfile.yaml", "helmfile.yaml.gotmpl"),
    "helm": ("Chart.yaml",),
}


def source_file(source: Mapping[str, Any], base: Path) -> str | None:
    """From the working directory, if it is below that. The project file stands for a command or a remote chart."""
    candidates = [base / "verifier.yaml"]
    if names := _ROOT_FILES.get(source["type"]):
        path = base / os.path.expanduser(source["path"])
        candidates[:0] = [path, *(path / name for name in names)]
    if (file := next(filter(os.path.isfile, candidates), None)) is None:
        return None
    file, here = file.resolve(), Path.cwd()
    return str(file.relative_to(here) if file.is_relative_to(here) else file)
