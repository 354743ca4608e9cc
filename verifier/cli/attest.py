"""`verifier attest`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace

from verifier.cli import console
from verifier.gates.evidence import attest, open_evidence
from verifier.model.errors import InputError, Problem
from verifier.output.json_report import json_line
from verifier.reading import limits
from verifier.signing.keys import load_key
from verifier.system.files import write_atomically


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("evidence", metavar="FILE", help="a JSON report or a bundle")
    parser.add_argument("--key", required=True, metavar="FILE", help="a private Ed25519 or ECDSA key, OpenSSH or PEM")
    parser.add_argument("--output", "-o", metavar="FILE", help="for the envelope; the default is standard output")


def run(arguments: Namespace) -> int:
    output = None if arguments.output == "-" else arguments.output
    evidence = open_evidence(arguments.evidence)
    key = load_key(arguments.key, console.ask_passphrase if console.is_interactive() else None)
    if output and os.path.exists(output) and os.path.samefile(output, arguments.key):
        raise InputError(Problem("this would overwrite the key", "Name another file.", output, code="bad-usage"))
    text = json_line(attest(evidence, key))
    if len(text) > limits.MAX_FILE_BYTES:
        message = "the envelope would be too large to be read again"
        raise InputError(Problem(message, "Sign the report alone, or narrow the scope.", evidence.file))
    if output:
        write_atomically(output, text, private=True)
    else:
        console.write(text)
    return 0
