"""The `desired` settings of a new environment, from what the user names or what the working directory holds."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from verifier.model.errors import usage_error
from verifier.reading import read_file
from verifier.run.found_roots import chosen_root, gitops_roots
from verifier.run.new_environment import as_written
from verifier.run.options import stated

_GITOPS = ("flux", "argocd")
_HELMFILES = ("helmfile.yaml", "helmfile.yml", "helmfile.yaml.gotmpl", "helmfile.d")
_KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")


@dataclass(frozen=True, kw_only=True)
class NamedSources:
    """The arguments of `verifier init` that say what to render."""

    desired: Sequence[str] | None = None
    helm: str | None = None
    release: str | None = None
    values: Sequence[str] | None = None
    helmfile: str | None = None
    helmfile_environment: str | None = None
    kustomize: str | None = None
    flux: str | None = None
    argocd: str | None = None


def desired_settings(named: NamedSources, name: str, file: str) -> tuple[dict[str, Any], list[str]]:
    """The settings for the environment `name` in the project `file`, and notes on what was guessed."""
    notes: list[str] = []
    given = stated(helm=named.helm, helmfile=named.helmfile, kustomize=named.kustomize)
    given |= stated(flux=named.flux, argocd=named.argocd)
    if not given and not named.desired:
        given = _detected(name)
        if not given:
            next_step = "Pass --desired for plain manifests, or --helm, --helmfile, --kustomize, --flux or --argocd."
            raise usage_error("this folder holds nothing to render", next_step)
        if len(given) > 1:
            choices = ", ".join(f"`--{tool} {shlex.quote(path)}`" for tool, path in given.items())
            raise usage_error(f"this folder suits {' and '.join(given)}", f"Pass those that you deploy: {choices}.")
        notes += [
            f"Found a source for {tool} in {path if tool in _GITOPS and path != os.curdir else 'this folder'}."
            for tool, path in given.items()
        ]
    for flag, tool in (("release", "helm"), ("values", "helm"), ("helmfile_environment", "helmfile")):
        if getattr(named, flag) is not None and tool not in given:
            raise usage_error(f"--{flag.replace('_', '-')} goes with --{tool}", "Add that, or leave it out.")
    if "-" in (named.desired or ()):
        raise usage_error("a project cannot name standard input", "Pass a file or a folder as --desired.")
    desired = stated(paths=named.desired and [as_written(path, file) for path in named.desired])
    if "helm" in given:
        release = _chart_name(given["helm"]) if named.release is None else named.release
        values = named.values and [as_written(path, file) for path in named.values]
        desired["helm"] = stated(chart=as_written(given["helm"], file), release=release, values=values)
        if named.release is None:
            notes.append(f"The release is taken to be {release}, after the chart. Correct it if it is not.")
    if "helmfile" in given:
        environment = named.helmfile_environment or _own_environment(given["helmfile"], name)
        desired["helmfile"] = stated(file=as_written(given["helmfile"], file), environment=environment)
        if environment is None:
            notes.append("Helmfile's default environment is used. For another, set desired.helmfile.environment.")
    if "kustomize" in given:
        desired["kustomize"] = as_written(given["kustomize"], file)
    desired |= {tool: {"path": as_written(given[tool], file)} for tool in _GITOPS if tool in given}
    return desired, notes


def _detected(environment: str) -> dict[str, str]:
    """A tool's file in this very folder comes first, then a GitOps layout, and then a chart below."""
    found = {}
    if helmfile := next(filter(os.path.exists, _HELMFILES), None):
        found["helmfile"] = helmfile
    if any(map(os.path.isfile, _KUSTOMIZATIONS)):
        found["kustomize"] = os.curdir
    if os.path.isfile("Chart.yaml"):
        found["helm"] = os.curdir
    if found.keys() - {"kustomize"}:
        return found
    roots = gitops_roots()
    if found:
        return {"flux": os.curdir} if roots.get("flux") == [Path()] else found
    if roots:
        return {
            tool: str(paths[0] if len(roots) > 1 else chosen_root(tool, paths, environment))
            for tool, paths in roots.items()
        }
    if len(charts := [*Path().glob("*/Chart.yaml"), *Path().glob("charts/*/Chart.yaml")]) == 1:
        found["helm"] = str(charts[0].parent)
    return found


def _chart_name(chart: str) -> str:
    description = os.path.join(chart, "Chart.yaml")
    for document in read_file(description) if os.path.isfile(description) else ():
        if isinstance(document.value, dict) and isinstance(name := document.value.get("name"), str):
            return name
    return Path(chart).name


def _own_environment(helmfile: str, name: str) -> str | None:
    """`name`, if the helmfile has such an environment. Its text is searched, as a template need not be YAML."""
    with suppress(OSError, ValueError):
        for block in re.findall(r"^environments:.*\n((?:[ #].*\n?|\n)*)", Path(helmfile).read_text("utf-8"), re.M):
            keys = re.findall(r"""^( +)["']?([\w./-]+)["']?:""", block, re.M)
            if keys and (keys[0][0], name) in keys:
                return name
    return None
