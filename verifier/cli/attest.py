"""`verifier attest`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace

from verifier.cli import console
from verifier.cli.flags import NO_VERDICT
from verifier.cli.key_flag import add_key_flag, key_from
from verifier.gates.evidence import attest, open_evidence
from verifier.model.errors import InputError, Problem
from verifier.output.json_report import json_line
from verifier.reading import limits
from verifier.system.files import write_atomically


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "evidence", metavar="FILE", help="a JSON report or a bundle, or an envelope to add a signature to"
    )
    add_key_flag(parser, "the attester's", required=True)
    parser.add_argument("--output", "-o", metavar="FILE", help="for the envelope; the default is standard output")
    parser.epilog = NO_VERDICT


def run(arguments: Namespace) -> int:
    output = None if arguments.output == "-" else arguments.output
    evidence = open_evidence(arguments.evidence)
    if output:
        refuse_overwriting(output, key=arguments.key)
    text = json_line(attest(evidence, key_from(arguments)))
    if len(text) > limits.MAX_FILE_BYTES:
        message = "the envelope would be too large to be read again"
        raise InputError(Problem(message, "Sign the report alone, or narrow the scope.", evidence.file))
    if output:
        write_atomically(output, text, private=True)
    else:
        console.write(text)
    return 0


def refuse_overwriting(output: str, **inputs: str | None) -> None:
    """An input may also be no file, such as a key's URI. Raises InputError."""
    for name, path in inputs.items():
        if path and os.path.exists(path) and os.path.exists(output) and os.path.samefile(output, path):
            raise InputError(
                Problem(f"this would overwrite the {name}", "Name another file.", output, code="bad-usage")
            )
