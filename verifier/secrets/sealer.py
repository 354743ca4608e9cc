"""Turns secrets into HMACs, which can be compared but not read."""

from __future__ import annotations

import hmac
import json
import os

from verifier.model.opaque import Sealed


class Sealer:
    """Seals secrets under the user's key, or else this machine's, or else a random key that is never stored."""

    def __init__(self, key: bytes | None = None, *, keeps_written: bool = False, local: bytes | None = None) -> None:
        self.keeps_written = keeps_written
        """The render will be handed to a deploy command, so a domain fills `Entry.written`."""
        self.durable = key is not None
        """Whether it has the user's key, which is the only one that digests may depend on."""
        self._key = key or local or os.urandom(32)
        self.key_id = hmac.digest(self._key, b"key id", "sha256")[:8].hex()
        self.secrets: set[bytes] = set()
        """The secrets that it sealed whole, so that copies in other fields can be found."""
        self.partly_secret: set[bytes] = set()
        """The texts that it sealed for a credential in them, so that a diff of their sources can leave them out."""
        self._by_mac: dict[bytes | None, bytes] = {}

    def seal(self, secret: bytes) -> Sealed:
        self.secrets.add(secret)
        return Sealed(self.key_id, self._mac(secret))

    def seal_scalar(self, value: object, outline: str | None = None) -> Sealed:
        """Seals a JSON value. With an outline, only a part of it is secret."""
        text = json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value).encode()
        if outline is None:
            return self.seal(text)
        self.partly_secret.add(text)
        return Sealed(self.key_id, self._mac(text), outline=outline)

    def sealed_as(self, sealed: Sealed) -> bytes | None:
        """What this sealer made the value from, if it did. This is for deriving what is public, such as an expiry."""
        return self._by_mac.get(sealed.mac)

    def _mac(self, secret: bytes) -> bytes:
        mac = hmac.digest(self._key, b"value\0" + secret, "sha256")
        self._by_mac[mac] = secret
        return mac
