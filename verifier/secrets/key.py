"""The keys under which digests of secrets may be stored."""

from __future__ import annotations

import os
from contextlib import suppress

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


def state_folder() -> str:
    return os.path.join(os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state"), "verifier")


def local_key(*, create: bool = False, name: str = "secret-key") -> bytes | None:
    """This account's own key, so that a snapshot can be verified where it was taken. None if there can be none."""
    file = os.path.join(state_folder(), name)
    if create and not os.path.exists(file):
        with suppress(OSError):
            _create(file)
    with suppress(InputError):
        return read_key(file)
    return None


def _create(file: str) -> None:
    """Of two runs that start together, the second keeps the key of the first."""
    from tempfile import NamedTemporaryFile

    os.makedirs(os.path.dirname(file), mode=0o700, exist_ok=True)
    with NamedTemporaryFile("w", dir=os.path.dirname(file)) as draft:
        draft.write(os.urandom(SHORTEST).hex() + "\n")
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, file)
