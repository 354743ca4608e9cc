"""`verifier policy import`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from verifier.authoring.translation import as_yaml, imported
from verifier.cli import console
from verifier.cli.flags import add_domain_flag, add_format_flag
from verifier.model.verdict import Verdict
from verifier.output.policy import translation_notes, translation_to_json
from verifier.system import plugins
from verifier.system.files import create_files


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "exit codes: 0 all translated, 2 refused, 3 something was not translated, 70 internal error"
    parser.add_argument("files", nargs="+", metavar="PATH", help="the other tool's objects: files, folders or -")
    parser.add_argument("--output", "-o", metavar="FILE", help="a new file; the default is standard output")
    add_domain_flag(parser)
    add_format_flag(parser)


def run(arguments: Namespace) -> int:
    output = None if arguments.output == "-" else arguments.output
    result = imported(arguments.files, arguments.domain or plugins.DEFAULT_DOMAIN)
    if output and result.policies:
        create_files({Path(output): as_yaml(result)})
    if arguments.format == "json":
        console.write_json(translation_to_json(result))
    else:
        if result.policies and not output:
            console.write(as_yaml(result))
        console.note(*translation_notes(result))
    return Verdict.UNKNOWN.exit_code if result.untranslated else 0
