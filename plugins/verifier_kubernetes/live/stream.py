"""The answer to a watch: one JSON object on each line, for as long as the server likes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from urllib3 import BaseHTTPResponse, exceptions

from verifier_kubernetes.live.answers import ApiError, decoded
from verifier_kubernetes.nodes import Node

MAX_EVENT_BYTES = 32 * 1024 * 1024


class Stream:
    def __init__(self, response: BaseHTTPResponse) -> None:
        self._response = response

    def __enter__(self) -> Stream:
        return self

    def __exit__(self, *_: object) -> None:
        self._response.close()  # A connection whose answer was read to its end is already back in the pool.

    def events(self) -> Iterator[Node]:
        """Raises ApiError unless the server ends the answer properly."""
        pending = bytearray()
        try:
            while chunk := self._response.read1(1 << 16, decode_content=True):
                pending += chunk
                if b"\n" in chunk:
                    *lines, pending = pending.split(b"\n")
                    yield from (decoded(bytes(line)) for line in lines if line.strip())
                    del lines, chunk  # Even a Secret's metadata may hold a copy of its data.
                if len(pending) > MAX_EVENT_BYTES:
                    break
        except (exceptions.HTTPError, OSError):
            raise ApiError(None, "the watch broke off") from None
        if pending.strip():
            raise ApiError(None, "the watch ended within an event")

    def interrupt(self) -> None:
        """Makes a read in another thread end."""
        with suppress(OSError, ValueError, RuntimeError):
            self._response.shutdown()
