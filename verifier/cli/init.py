"""`verifier init`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from dataclasses import fields

from verifier.cli import console
from verifier.cli.flags import NO_VERDICT, add_format_flag
from verifier.cli.progress import display
from verifier.cli.question import add_target_flags, add_target_setting_flag
from verifier.model.errors import one_value_each, usage_error
from verifier.output.capture import new_environment_to_json, render_new_environment
from verifier.project.file import FILE_NAME, locate
from verifier.run.found_sources import NamedSources, desired_settings
from verifier.run.new_environment import add_environment, as_written
from verifier.run.options import stated
from verifier.system.plugins import DEFAULT_DOMAIN


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("environment", metavar="ENVIRONMENT", help="a name for the new environment")
    add_target_setting_flag(add_target_flags(parser))
    parser.add_argument("--enable", action="append", metavar="NAME", help="switch an opt-in policy on; repeats")
    tools = parser.add_argument_group("what to render; by default, what this folder holds")
    tools.add_argument("--helm", metavar="CHART", help="a chart")
    tools.add_argument("--release", metavar="NAME", help="the chart's release; the default is the chart's name")
    tools.add_argument("--values", action="append", metavar="FILE", help="the chart's values; repeats")
    tools.add_argument("--helmfile", metavar="FILE", help="a helmfile")
    tools.add_argument("--helmfile-environment", metavar="NAME", help="the default is ENVIRONMENT, if it has that")
    tools.add_argument("--kustomize", metavar="PATH", help="a folder with a kustomization")
    tools.add_argument("--flux", metavar="PATH", help="the folder that the cluster's root Kustomization names")
    tools.add_argument("--argocd", metavar="PATH", help="a file or folder of Applications and ApplicationSets")
    add_format_flag(parser)
    parser.epilog = NO_VERDICT


def run(arguments: Namespace) -> int:
    target = one_value_each(arguments.target or (), "--target")
    if arguments.context is None and arguments.domain is None and "context" not in target:
        raise usage_error("no context is given, and the active one is never used", "Pass --context NAME.")
    name, file = arguments.environment, locate(arguments.project) or FILE_NAME
    named = NamedSources(**{field.name: getattr(arguments, field.name) for field in fields(NamedSources)})
    if arguments.domain not in (None, DEFAULT_DOMAIN) and named == NamedSources():
        named = NamedSources(desired=[os.curdir])
    desired, guesses = desired_settings(named, name, file)
    kubeconfig = arguments.kubeconfig and as_written(arguments.kubeconfig, file)
    draft = stated(
        domain=arguments.domain,
        enable=arguments.enable,
        desired=desired,
        target=target | stated(context=arguments.context, kubeconfig=kubeconfig),
        scope=stated(namespace=arguments.namespace, selector=arguments.selector),
    )
    with display() as shown:
        environment, notes = add_environment(file, name, draft, shown.progress)
    if arguments.format == "json":
        console.write_json(new_environment_to_json(file, name, environment, guesses + notes), one_line=True)
    else:
        console.write(render_new_environment(file, name, environment, guesses + notes, bool(arguments.project)))
    return 0
