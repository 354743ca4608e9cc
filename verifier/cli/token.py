"""`verifier token`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from verifier.cli import console
from verifier.server.access import hash_of, new_token


def configure(parser: ArgumentParser) -> None:
    """It has no flags."""


def run(arguments: Namespace) -> int:
    token = new_token()
    console.write(f"{token}\n")
    console.note(
        "The token is not stored. Put this line into its entry in the access rules:", f"hash: {hash_of(token)}"
    )
    return 0
