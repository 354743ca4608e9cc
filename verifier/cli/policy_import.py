"""`verifier policy import`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from typing import Any

from verifier.cli import console
from verifier.cli.flags import add_format_flag
from verifier.model.errors import Problem
from verifier.model.verdict import Verdict


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "exit codes: 0 all translated, 2 refused, 3 something was not translated, 70 internal error"
    parser.add_argument("files", nargs="+", metavar="PATH", help="the other tool's objects: files, folders or -")
    parser.add_argument("--output", "-o", metavar="FILE", help="a new file; the default is standard output")
    parser.add_argument("--domain", metavar="NAME", help="the kind of target; the default is kubernetes")
    add_format_flag(parser)


def run(arguments: Namespace) -> int:
    from verifier.authoring.translation import as_yaml, imported
    from verifier.run.options import usage_error
    from verifier.system import plugins
    from verifier.system.files import write_atomically

    if arguments.output and os.path.isfile(arguments.output):
        raise usage_error(f"{arguments.output} exists", "Name a new file, or remove it.")
    result = imported(arguments.files, arguments.domain or plugins.DEFAULT_DOMAIN)
    if arguments.output and result.policies:
        write_atomically(arguments.output, as_yaml(result))
    if arguments.format == "json":
        document = {
            "format": "verifier.import/v1",
            "policies": [policy for policy, _ in result.policies],
            "untranslated": [*map(_as_json, result.untranslated)],
            "notes": [*map(_as_json, result.notes)],
        }
        console.write_json(document)
    else:
        if result.policies and not arguments.output:
            console.write(as_yaml(result))
        for label, problems in (("note", result.notes), ("not translated", result.untranslated)):
            for problem in problems:
                console.note(f"{label}: {problem}", f"  {problem.next_step}")
        console.note(f"policies: {len(result.policies)}, not translated: {len(result.untranslated)}")
    return Verdict.UNKNOWN.exit_code if result.untranslated else 0


def _as_json(problem: Problem) -> dict[str, Any]:
    return {"file": problem.file, "line": problem.line, "message": problem.message, "nextStep": problem.next_step}
