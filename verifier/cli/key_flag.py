"""`--key`, which means the same in every command that signs."""

from __future__ import annotations

from argparse import Namespace, _ActionsContainer
from typing import TYPE_CHECKING

from verifier.cli import console

if TYPE_CHECKING:
    from securesystemslib.signer import Signer as PrivateKey


def add_key_flag(parser: _ActionsContainer, purpose: str, *, required: bool = False) -> None:
    forms = "a private key, a public key that ssh-agent holds, or a key URI"
    parser.add_argument("--key", required=required, metavar="KEY", help=f"{purpose}: {forms}")


def key_from(arguments: Namespace) -> PrivateKey:
    """Raises InputError."""
    from verifier.signing.keys import load_key

    return load_key(arguments.key, console.ask_passphrase if console.is_interactive() else None)


def optional_key_from(arguments: Namespace) -> PrivateKey | None:
    return None if arguments.key is None else key_from(arguments)
