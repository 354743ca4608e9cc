"""`verifier config show`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from verifier.cli import console
from verifier.cli.flags import add_file_flag
from verifier.cli.progress import display
from verifier.cli.question import add_policy_set_flags, options_from
from verifier.config.effective import effective, render_of
from verifier.model.errors import usage_error
from verifier.output.config import render_effective
from verifier.output.json_report import dump_json
from verifier.run.options import policy_request, with_only_environment
from verifier.system.files import write_atomically


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "environment", metavar="ENVIRONMENT", nargs="?", help="from verifier.yaml; the default is its only one"
    )
    parser.add_argument("--layer", action="append", metavar="[LEVEL=]PATH", help="lowest first; repeats")
    add_file_flag(parser, "save the render, which --desired accepts")
    add_policy_set_flags(parser)


def run(arguments: Namespace) -> int:
    options = options_from(arguments) if arguments.layer else with_only_environment(options_from(arguments))
    if (options.environment is None) == (arguments.layer is None):
        raise usage_error("give either an environment or layers", "Name an environment, or pass --layer FILE.")
    request = policy_request(options)
    if arguments.layer:
        layers = list(map(_layer, arguments.layer))
        request = replace(request, question=replace(request.question, desired={"layers": layers}))
    with display():
        found = effective(request)
    render = render_of(found)
    if arguments.output:
        if os.path.realpath(arguments.output) in {os.path.realpath(each["path"]) for each in found.inputs}:
            raise usage_error("the output would overwrite an input", "Give -o another file.")
        write_atomically(arguments.output, dump_json(render), private=True)
    console.warn(found.warnings)
    console.write_result(render, arguments.format, render_effective)
    return found.exit_code


def _layer(text: str) -> str | dict[str, str]:
    level, equals, path = text.partition("=")
    return {"level": level, "path": path} if equals and not os.path.exists(text) else text
