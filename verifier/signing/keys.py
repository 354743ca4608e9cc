"""Ed25519 and ECDSA keys, and the one way to load a key that signs."""

from __future__ import annotations

import base64
import os
from collections.abc import Callable
from functools import cache

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from securesystemslib.signer import CryptoSigner, SSlibKey
from securesystemslib.signer import Signer as PrivateKey

from verifier.model.errors import InputError, Problem
from verifier.signing.agent import AgentSigner
from verifier.signing.key_uris import is_key_uri, signer_at, signer_failure

PASSPHRASE_VARIABLE = "VERIFIER_KEY_PASSPHRASE"
_LONGEST = 65_536
_MAKE_ONE = "Make one with `ssh-keygen -t ed25519` or `openssl genpkey -algorithm ed25519`."
_SUPPORTED = "an Ed25519 key, or an ECDSA key on P-256, P-384 or P-521"


def public_key(text: str) -> SSlibKey:
    """From an OpenSSH line or a PEM block. Raises ValueError, which never quotes the text."""
    data = text.strip().encode(errors="replace")
    if b"PRIVATE KEY" in data:
        raise ValueError("is a private key; give the public one")
    if data.startswith(b"sk-"):
        raise ValueError("is a hardware key, which cannot sign an envelope")
    if data.count(b"-----BEGIN") > 1 or (not data.startswith(b"-----") and b"\n" in data):
        raise ValueError("must be one key")
    load = serialization.load_pem_public_key if data.startswith(b"-----") else serialization.load_ssh_public_key
    try:
        key = load(data)
        if isinstance(key, ed25519.Ed25519PublicKey | ec.EllipticCurvePublicKey):
            return SSlibKey.from_crypto(key)
    except (ValueError, UnsupportedAlgorithm, NotImplementedError):
        pass
    raise ValueError(f"must be {_SUPPORTED}, as an OpenSSH line or a PEM block")


def load_key(reference: str | os.PathLike[str], prompt: Callable[[], str] | None = None) -> PrivateKey:
    """From a private key's file, the file of a public key that ssh-agent holds, or a key URI.

    A passphrase or PIN comes from the environment, or else from `prompt`. Raises InputError.
    """

    @cache
    def secret() -> str:
        return os.environ.get(PASSPHRASE_VARIABLE) or (prompt() if prompt else "")

    def pin(_: str) -> str:
        if not secret():  # A token counts an empty PIN as a failed try, and locks after a few.
            raise InputError(Problem("the key needs a PIN", f"Put it in {PASSPHRASE_VARIABLE}."))
        return secret()

    file = os.fspath(reference)
    if is_key_uri(file):
        key = signer_at(file, pin)
        if key.public_key.keytype not in ("ed25519", "ecdsa"):
            raise InputError(Problem(f"this is not {_SUPPORTED}", "Name a key of one of those types."))
        return key
    try:
        with open(file, "rb") as stream:
            data = stream.read(_LONGEST)
    except (OSError, ValueError):
        raise InputError(Problem("the key cannot be read", "Check the path.", file, code="unreadable-file")) from None
    if data.lstrip().startswith((b"ssh-", b"ecdsa-", b"sk-")):
        return _in_agent(data.decode(errors="replace"), file)
    return _in_file(data, file, secret)


def _in_agent(line: str, file: str) -> PrivateKey:
    try:
        key, blob = public_key(line), base64.b64decode(line.split()[1])
    except ValueError as error:
        raise InputError(Problem(f"the key {error}", _MAKE_ONE, file)) from None
    try:
        return AgentSigner(key, blob)
    except LookupError:
        message = "this is a public key, and no ssh-agent holds its private half"
        raise InputError(Problem(message, "Add that with `ssh-add`, or name its file.", file)) from None
    except Exception as error:
        raise signer_failure("ssh-agent cannot be asked", error) from None


def _in_file(data: bytes, file: str, secret: Callable[[], str]) -> PrivateKey:
    is_ssh = b"BEGIN OPENSSH PRIVATE KEY" in data
    load = serialization.load_ssh_private_key if is_ssh else serialization.load_pem_private_key
    problem = Problem(f"this is not the private half of {_SUPPORTED}", _MAKE_ONE, file)
    try:
        try:
            key = load(data, None)
        except TypeError:  # How cryptography says that the key is encrypted.
            passphrase = secret()
            try:
                key = load(data, os.fsencode(passphrase))
            except (TypeError, ValueError):
                message = "the passphrase does not open the key" if passphrase else "the key needs a passphrase"
                problem = Problem(message, f"Put it in {PASSPHRASE_VARIABLE}.", file)
                raise
        if isinstance(key, ed25519.Ed25519PrivateKey | ec.EllipticCurvePrivateKey):
            return CryptoSigner(key)
    except (TypeError, ValueError, UnsupportedAlgorithm, NotImplementedError):
        pass
    raise InputError(problem)
