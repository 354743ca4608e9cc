"""The user's key, under which digests of secrets may be stored."""

from __future__ import annotations

import os

from verifier.model.errors import InputError, Problem

SHORTEST, LONGEST = 32, 4096
_MAKE_ONE = "Make one with `openssl rand -hex 32`, and keep it apart from snapshots and reports."


def read_key(path: str | os.PathLike[str]) -> bytes:
    """White space around the key is no part of it, as editors and secret stores add line ends."""
    file = os.fspath(path)
    try:
        with open(file, "rb") as stream:
            content = stream.read(LONGEST + 1)
    except (OSError, ValueError):
        raise InputError(Problem("the secret key cannot be read", _MAKE_ONE, file, code="unreadable-file")) from None
    if len(content) > LONGEST or len(content.strip()) < SHORTEST:
        raise InputError(Problem(f"a secret key must have {SHORTEST} to {LONGEST:,} bytes", _MAKE_ONE, file))
    return content.strip()
