"""`verifier token`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.cli import console
from verifier.cli.flags import NO_VERDICT
from verifier.server.access import hash_of, new_token

refuse = console.refuse_aside


def configure(parser: ArgumentParser) -> None:
    """It has no flags."""
    parser.epilog = NO_VERDICT


def run(arguments: Namespace) -> int:
    token = new_token()
    console.write(f"{token}\n")
    console.note(
        "The token is not stored. Put this line into its entry in the access rules:", f"hash: {hash_of(token)}"
    )
    return 0
