"""`verifier config show`."""

from __future__ import annotations

import json
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from verifier.cli import console
from verifier.cli.question import add_policy_set_flags, question_arguments
from verifier.output.findings import place
from verifier.output.text import plain

_COSTS = {"restart": "a change needs a restart", "replace": "a change replaces it", "in-place": "changes in place"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "environment", metavar="ENVIRONMENT", nargs="?", help="from verifier.yaml; without one, give --layer"
    )
    parser.add_argument("--layer", action="append", metavar="[LEVEL=]PATH", help="lowest first; repeats")
    parser.add_argument("--output", "-o", metavar="FILE", help="save the render, which --desired accepts")
    add_policy_set_flags(parser)


def run(arguments: Namespace) -> int:
    from verifier.config.effective import effective, render_of
    from verifier.output.json_report import dump_json
    from verifier.run.options import Options, policy_request, usage_error
    from verifier.system.files import write_atomically

    if (arguments.environment is None) == (arguments.layer is None):
        raise usage_error("give either an environment or layers", "Name an environment, or pass --layer FILE.")
    request = policy_request(Options(**question_arguments(arguments)))
    if arguments.layer:
        layers = list(map(_layer, arguments.layer))
        request = replace(request, question=replace(request.question, desired={"layers": layers}))
    found = effective(request)
    render = render_of(found)
    if arguments.output:
        if os.path.realpath(arguments.output) in {os.path.realpath(each["path"]) for each in found.inputs}:
            raise usage_error("the output would overwrite an input", "Give -o another file.")
        write_atomically(arguments.output, dump_json(render), private=True)
    console.warn(found.warnings)
    text = dump_json(render) if arguments.format == "json" else "".join(plain(line) + "\n" for line in _lines(render))
    console.write(text)
    return found.exit_code


def _layer(text: str) -> str | dict[str, str]:
    level, equals, path = text.partition("=")
    return {"level": level, "path": path} if equals and not os.path.exists(text) else text


def _lines(render: dict[str, Any]) -> Iterator[str]:
    yield f"Precedence: {render['precedence']['policy']}"
    yield from (f"  {each['level']}: {each['path']}" for each in render["inputs"])
    for name, fields in groupby(render["fields"], lambda each: each["object"]):
        yield from ("", name)
        for each in fields:
            yield from _field(each)
    if not render["fields"]:
        yield from ("", "Nothing is declared.")
    for title, key in (("conflict", "conflicts"), ("unresolved", "unresolved")):
        for each in render[key]:
            yield from ("", f"{title}: {place(each)}: {each['message']}", f"  {each['next']}")
    yield from ("", f"Render {render['digest']}", render["note"])


def _field(field: dict[str, Any]) -> Iterator[str]:
    state = field["state"]
    if state == "conflict":
        yield f"  {field['path']} is in conflict"
    else:
        notes = [_place(field), "" if state in ("set", "deleted") else state, _COSTS.get(field["cost"])]
        said = "is deleted" if state == "deleted" else f"= {_value(field)}"
        yield f"  {field['path']} {said}  [{'; '.join(filter(None, notes))}]"
    verb = "set to" if state == "conflict" else "overrode"
    yield from (f"      {verb} {_value(each)}  [{_place(each)}]" for each in field["overrode"])


def _value(setting: dict[str, Any]) -> str:
    return json.dumps(setting["value"], ensure_ascii=False)


def _place(setting: dict[str, Any]) -> str:
    line = f":{setting['line']}" if setting["line"] else ""
    return f"{setting['level']} {setting['file']}{line}" if setting["file"] else str(setting["level"])
