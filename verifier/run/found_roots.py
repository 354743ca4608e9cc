"""Where a GitOps repository starts: the folders of applications that no other application in it deploys."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from verifier.model.errors import InputError, usage_error
from verifier.reading import limits, parse

_TOOLS = {
    ("kustomize.toolkit.fluxcd.io", "Kustomization"): "flux",
    ("helm.toolkit.fluxcd.io", "HelmRelease"): "flux",
    ("argoproj.io", "Application"): "argocd",
    ("argoproj.io", "ApplicationSet"): "argocd",
}
_GROUPS = re.compile(rb"toolkit\.fluxcd\.io/|argoproj\.io/")
_ROOTS_LISTED = 5


class _Found(NamedTuple):
    tool: str
    kind: str
    file: Path
    deploys: list[Path]


def gitops_roots() -> dict[str, list[Path]]:
    """For `flux` and `argocd`, the possible roots below the working directory, if there are any."""
    here = Path.cwd()
    top = next((each for each in (here, *here.parents) if (each / ".git").exists()), here)
    found = [each for file in _files(here) for each in _applications_in(file, top)]
    roots = {tool: _roots([each for each in found if each.tool == tool], here) for tool in ("flux", "argocd")}
    return {tool: [each.relative_to(here) for each in paths] for tool, paths in roots.items() if paths}


def chosen_root(tool: str, roots: list[Path], environment: str) -> Path:
    """The only root, or the one that is named after the environment, as `clusters/production` is after `prod`."""
    exact = [root for root in roots if environment in (*root.parts, root.stem)] if roots[1:] else roots
    alike = [root for root in roots if any(part.startswith(environment) for part in root.parts)]
    if len(fitting := exact or alike) == 1:
        return fitting[0]
    listed = ", ".join(root.as_posix() for root in roots[:_ROOTS_LISTED]) + (", ..." if roots[_ROOTS_LISTED:] else "")
    raise usage_error(f"this folder holds several roots for {tool}: {listed}", f"Pass one as --{tool} PATH.")


def _roots(found: list[_Found], here: Path) -> list[Path]:
    deployed = {path for each in found for path in each.deploys if not each.file.is_relative_to(path)}
    tops = [each for each in found if deployed.isdisjoint(each.file.parents)]
    # A bootstrapped root names the folder that holds it.
    if own := {path for each in tops for path in each.deploys if each.file.is_relative_to(path)}:
        return sorted(path for path in own if path.is_relative_to(here))
    # A release beside Kustomizations is a base of one of their overlays.
    tops = [each for each in tops if each.kind != "HelmRelease"] or tops
    if tops and tops[0].kind == "HelmRelease":
        return [Path(os.path.commonpath([each.file.parent for each in tops]))]
    # The top folder also holds what Argo CD deploys, so there the file itself is the root.
    places = {each.file if each.tool == "argocd" and each.file.parent == here else each.file.parent for each in tops}
    roots = sorted(place for place in places if places.isdisjoint(place.parents))
    return [root for root in roots if {"cluster", "clusters"} & set(root.relative_to(here).parts)] or roots


def _files(here: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(here):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(folder, name) for name in names if name.endswith((".yaml", ".yml", ".json")))


def _applications_in(file: Path, top: Path) -> Iterator[_Found]:
    """A file that cannot be read, such as a template, holds none."""
    with suppress(OSError, InputError):
        content = file.read_bytes() if file.is_file() and file.stat().st_size <= limits.MAX_FILE_BYTES else b""
        for document in parse(content, str(file)) if _GROUPS.search(content) else ():
            value = document.value if isinstance(document.value, dict) else {}
            kind = str(value.get("kind"))
            if tool := _TOOLS.get((str(value.get("apiVersion")).partition("/")[0], kind)):
                paths = _paths(value.get("spec")) if kind != "HelmRelease" else ()
                yield _Found(tool, kind, file, [Path(os.path.normpath(top / each)) for each in paths])


def _paths(spec: Any) -> Iterable[str]:
    """The folders that a spec names. Of a glob or a template, the part before it counts."""
    if isinstance(spec, list):
        for item in spec:
            yield from _paths(item)
    elif isinstance(spec, dict):
        if isinstance(path := spec.get("path"), str) and (plain := re.sub(r"[^/]*[*?{$].*", "", path)):
            yield plain.lstrip("/")
        for key in ("source", "sources", "template", "spec", "generators", "matrix", "git", "directories"):
            yield from _paths(spec.get(key))
