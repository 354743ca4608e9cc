"""Content digests. They cover the redacted form, so nothing secret can be guessed from one."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable
from typing import Any

from verifier.model.opaque import Opaque, Sealed

_CHECKSUM = re.compile(rb'((?:checksum|hash)[\w./-]{0,316}":")[0-9a-fA-F]{6,128}"')


def digest(value: Any) -> str:
    return digest_of_each([value])


def digest_of_each(values: Iterable[Any], key_id: str | None = None, *, without_checksums: bool = False) -> str:
    """A secret affects the digest only through its HMAC, and only if the user's key `key_id` sealed it.

    Charts put hashes of their Secrets into annotations. `without_checksums` leaves those out, since someone who knows
    the rest of a render could otherwise use the digest to test guesses at a secret.
    """

    def redacted(value: object) -> Any:
        if isinstance(value, Sealed) and value.mac is not None and value.key_id == key_id:
            return {"hmac": value.mac.hex()}
        if isinstance(value, Opaque):
            return str(value)
        raise TypeError(f"cannot digest a {type(value).__name__}")

    encode = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=redacted, check_circular=False).encode
    hashed = hashlib.sha256()
    for value in values:
        text = encode(value).encode()
        if without_checksums and (b"checksum" in text or b"hash" in text):
            text = _CHECKSUM.sub(rb'\1"', text)
        hashed.update(text + b"\n")
    return "sha256:" + hashed.hexdigest()
