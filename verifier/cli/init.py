"""`verifier init`."""

from __future__ import annotations

import os
import re
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from verifier.cli import console
from verifier.cli.flags import add_format_flag
from verifier.cli.question import add_target_flags

_HELMFILES = ("helmfile.yaml", "helmfile.yml", "helmfile.yaml.gotmpl", "helmfile.d")
_KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("environment", metavar="ENVIRONMENT", help="a name for the new environment")
    add_target_flags(parser)
    tools = parser.add_argument_group("what to render; by default, what this folder holds")
    tools.add_argument("--helm", metavar="CHART", help="a chart")
    tools.add_argument("--release", metavar="NAME", help="the chart's release; the default is the chart's name")
    tools.add_argument("--values", action="append", metavar="FILE", help="the chart's values; repeats")
    tools.add_argument("--helmfile", metavar="FILE", help="a helmfile")
    tools.add_argument("--helmfile-environment", metavar="NAME", help="the default is ENVIRONMENT, if it has that")
    tools.add_argument("--kustomize", metavar="PATH", help="a folder with a kustomization")
    add_format_flag(parser)


def run(arguments: Namespace) -> int:
    from verifier.cli.progress import display
    from verifier.output.text import plain
    from verifier.project.file import FILE_NAME, locate
    from verifier.project.insertion import as_yaml
    from verifier.run.new_environment import add_environment, as_written
    from verifier.run.options import stated, usage_error

    if arguments.context is None and arguments.domain is None:
        raise usage_error("no context is given, and the active one is never used", "Pass --context NAME.")
    name, file = arguments.environment, locate(arguments.project) or FILE_NAME
    notes: list[str] = []
    kubeconfig = arguments.kubeconfig and as_written(arguments.kubeconfig, file)
    draft = stated(
        domain=arguments.domain,
        desired=_desired(arguments, file, notes),
        target=stated(context=arguments.context, kubeconfig=kubeconfig),
        scope=stated(namespace=arguments.namespace, selector=arguments.selector),
    )
    with display() as shown:
        environment, remarks = add_environment(file, name, draft, shown.progress)
    notes += remarks
    if arguments.format == "json":
        result = {"format": "verifier.init/v1", "file": file, "name": name, "environment": environment, "notes": notes}
        console.write_json(result, one_line=True)
        return 0
    written = [f"  {line}" for line in as_yaml(environment).splitlines()]
    where = f" --project {file}" if arguments.project else ""
    lines = [f"Added {name} to {file}:", *written, *notes, f"Next: verifier verify {name}{where}"]
    console.write("".join(f"{plain(line)}\n" for line in lines))
    return 0


def _desired(arguments: Namespace, file: str, notes: list[str]) -> dict[str, Any]:
    from verifier.run.new_environment import as_written
    from verifier.run.options import stated, usage_error

    given = stated(helm=arguments.helm, helmfile=arguments.helmfile, kustomize=arguments.kustomize)
    if not given and not arguments.desired:
        given = _detected()
        if len(given) != 1:
            found = f"this folder suits {' and '.join(given)}" if given else "this folder holds nothing to render"
            raise usage_error(found, "Pass --desired, --helm, --helmfile or --kustomize.")
        notes += [f"Found a source for {tool} in this folder." for tool in given]
    for flag, tool in (("release", "helm"), ("values", "helm"), ("helmfile_environment", "helmfile")):
        if getattr(arguments, flag) is not None and tool not in given:
            raise usage_error(f"--{flag.replace('_', '-')} goes with --{tool}", "Add that, or leave it out.")
    if "-" in (arguments.desired or ()):
        raise usage_error("a project cannot name standard input", "Pass a file or a folder as --desired.")
    desired = stated(paths=arguments.desired and [as_written(path, file) for path in arguments.desired])
    if "helm" in given:
        release = _chart_name(given["helm"]) if arguments.release is None else arguments.release
        values = arguments.values and [as_written(path, file) for path in arguments.values]
        desired["helm"] = stated(chart=as_written(given["helm"], file), release=release, values=values)
        if arguments.release is None:
            notes.append(f"The release is taken to be {release}, after the chart. Correct it if it is not.")
    if "helmfile" in given:
        environment = arguments.helmfile_environment or _own_environment(given["helmfile"], arguments.environment)
        desired["helmfile"] = stated(file=as_written(given["helmfile"], file), environment=environment)
        if environment is None:
            notes.append("Helmfile's default environment is used. For another, set desired.helmfile.environment.")
    if "kustomize" in given:
        desired["kustomize"] = as_written(given["kustomize"], file)
    return desired


def _detected() -> dict[str, str]:
    found = {}
    if helmfile := next(filter(os.path.exists, _HELMFILES), None):
        found["helmfile"] = helmfile
    if any(map(os.path.isfile, _KUSTOMIZATIONS)):
        found["kustomize"] = os.curdir
    if os.path.isfile("Chart.yaml"):
        found["helm"] = os.curdir
    elif not found and len(charts := [*Path().glob("*/Chart.yaml"), *Path().glob("charts/*/Chart.yaml")]) == 1:
        found["helm"] = str(charts[0].parent)
    return found


def _chart_name(chart: str) -> str:
    from verifier.reading import read_file

    description = os.path.join(chart, "Chart.yaml")
    for document in read_file(description) if os.path.isfile(description) else ():
        if isinstance(document.value, dict) and isinstance(name := document.value.get("name"), str):
            return name
    return Path(chart).name


def _own_environment(helmfile: str, name: str) -> str | None:
    """By its text, because a helmfile is a template and need not be YAML."""
    with suppress(OSError, ValueError):
        for block in re.findall(r"^environments:.*\n((?:[ #].*\n?|\n)*)", Path(helmfile).read_text("utf-8"), re.M):
            keys = re.findall(r"""^( +)["']?([\w./-]+)["']?:""", block, re.M)
            if keys and (keys[0][0], name) in keys:
                return name
    return None
