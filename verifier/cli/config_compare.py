"""`verifier config compare`."""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from typing import Any

from verifier.cli import console
from verifier.cli.question import add_policy_set_flags, question_arguments
from verifier.output.findings import place
from verifier.output.text import counted, plain


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="the reference: ENVIRONMENT, ENVIRONMENT@REVISION or a path")
    parser.add_argument("b", metavar="B", help="what to compare with it, in the same forms")
    add_policy_set_flags(parser)


def run(arguments: Namespace) -> int:
    from verifier.config.comparison import compare
    from verifier.run.options import Options

    result = compare(arguments.a, arguments.b, Options(**question_arguments(arguments)))
    return show(result, _lines(result), arguments.format)


def show(result: dict[str, Any], lines: Iterable[str], format: str) -> int:
    """Gives the exit code."""
    from verifier.model.verdict import Verdict
    from verifier.output.json_report import dump_json

    console.warn(result["warnings"])
    text = (plain(line) + "\n" for line in (*lines, result["notice"]))
    console.write(dump_json(result) if format == "json" else "".join(text))
    return Verdict(result["verdict"]).exit_code


def _lines(result: dict[str, Any]) -> Iterator[str]:
    for row in result["differences"]:
        yield f"{row['class']}: {_subject(row)}"
        for key in ("a", "b"):
            side = row[key]
            value = json.dumps(side["value"], ensure_ascii=False) if side else "absent"
            yield f"  {result[key]['name']}: {value}" + (f"  ({place(side)})" if side and "file" in side else "")
        if "rule" in row:
            yield f"  {row['rule']}: {row['reason']}"
    for row in result["unknown"]:
        yield f"unknown: {_subject(row)}: {row['message']}" if "kind" in row else f"unknown: {row['message']}"
    if (
        len(namespaces := [result[key]["namespace"] for key in ("a", "b") if result[key]["namespace"]])
        == len(set(namespaces))
        == 2
    ):
        yield f"Default namespaces: {' and '.join(namespaces)}."
    yield f"{counted(result['objects'], 'object')}: " + ", ".join(
        f"{n:,} {name}" for name, n in result["counts"].items()
    )


def _subject(row: dict[str, Any]) -> str:
    return f"{row['kind']} {'/'.join(filter(None, (row['namespace'], row['name'])))} {row.get('path', '$')}"
