"""Ed25519 and ECDSA keys, as ssh-keygen and openssl write them."""

from __future__ import annotations

import os
from collections.abc import Callable

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from securesystemslib.signer import CryptoSigner, SSlibKey

from verifier.model.errors import InputError, Problem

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


def load_key(path: str | os.PathLike[str], prompt: Callable[[], str] | None = None) -> CryptoSigner:
    """A passphrase comes from the environment, or else from `prompt`. Raises InputError."""
    file = os.fspath(path)
    try:
        with open(file, "rb") as stream:
            data = stream.read(_LONGEST)
    except (OSError, ValueError):
        raise InputError(Problem("the key cannot be read", "Check the path.", file, code="unreadable-file")) from None
    is_ssh = b"BEGIN OPENSSH PRIVATE KEY" in data
    load = serialization.load_ssh_private_key if is_ssh else serialization.load_pem_private_key
    problem = Problem(f"this is not the private half of {_SUPPORTED}", _MAKE_ONE, file)
    try:
        try:
            key = load(data, None)
        except TypeError:  # How cryptography says that the key is encrypted.
            passphrase = os.environ.get(PASSPHRASE_VARIABLE) or (prompt() if prompt else "")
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
