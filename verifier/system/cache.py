"""Results that are slow to make, kept in the user's cache folder by all that they were made from.

A result may hold secrets, and so may its inputs. An entry is therefore encrypted, and its key and its name are both
derived from the inputs and from a random key that lies in the state folder. The cache folder alone shows nothing, and
allows no guess to be tested. Even with that key, an entry opens only for someone who has all of its inputs.
"""

from __future__ import annotations

import hmac
import json
import os
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from verifier import __version__
from verifier.model.errors import InputError
from verifier.secrets.key import local_key
from verifier.system.files import write_atomically

MAX_BYTES = 512 * 1024 * 1024

_FORMAT = 1
_NONCE_BYTES = 12
# An entry is padded to whole blocks, so that its size does not give away the length of a secret.
_BLOCK_BYTES = 4096

_lock = threading.Lock()
_room: dict[Path, int] = {}
"""For each folder, how many bytes this process may write before it looks at the folder's size again."""


def cached(inputs: Any, make: Callable[[], bytes], *, holds: Callable[[], bool] = lambda: True) -> bytes:
    """What `make` gives, or gave before for the same `inputs`, which are JSON data and bytes.

    A new result is kept only if the inputs still hold once it is made. A fault of the cache costs only time.
    """
    if not (home := cache_home()) or not (own_key := local_key(create=True, name="cache-key")):
        return make()
    written = json.dumps([_FORMAT, __version__, inputs], default=lambda data: {"": _mac(own_key, data).hex()})
    root = _mac(own_key, written.encode())
    file, key = Path(home, "renders", _mac(root, b"name").hex()), _mac(root, b"key")
    if (result := _read(file, key)) is None:
        result = make()
        if holds():
            with suppress(OSError, InputError):
                _write(file, key, result)
    return result


def cache_home() -> Path | None:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(home, "verifier") if os.path.isabs(home) else None


def _mac(key: bytes, data: bytes) -> bytes:
    return hmac.digest(key, data, "sha256")


def _read(file: Path, key: bytes) -> bytes | None:
    # Imported here because most runs render nothing.
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    with suppress(OSError, ValueError, InvalidTag):
        if file.is_file() and file.stat().st_size <= MAX_BYTES:
            stored = file.read_bytes()
            packed = AESGCM(key).decrypt(stored[:_NONCE_BYTES], stored[_NONCE_BYTES:], None)
            with suppress(OSError):
                os.utime(file)
            return zlib.decompressobj().decompress(packed)
    return None


def _write(file: Path, key: bytes, result: bytes) -> None:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    packed, nonce = zlib.compress(result, 1), os.urandom(_NONCE_BYTES)
    stored = nonce + AESGCM(key).encrypt(nonce, packed + bytes(-len(packed) % _BLOCK_BYTES), None)
    share = MAX_BYTES // 8
    if len(stored) > share:
        return
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _lock:
        if _room.get(file.parent, 0) < len(stored):
            _shrink(file.parent, MAX_BYTES - share)
            _room[file.parent] = share
        _room[file.parent] -= len(stored)
    # Whatever is in the entry's place goes first, since a link or a pipe would be written through.
    file.unlink(missing_ok=True)
    write_atomically(file, stored, private=True)


def _shrink(folder: Path, size: int) -> None:
    """Remove the entries that were used longest ago, until the rest fit."""
    found = []
    for file in folder.iterdir():
        with suppress(OSError):
            state = file.lstat()
            found.append((state.st_mtime_ns, state.st_size, file))
    for _, taken, file in sorted(found, reverse=True):
        if (size := size - taken) < 0:
            with suppress(OSError):
                file.unlink()
