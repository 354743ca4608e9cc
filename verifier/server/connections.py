"""Bounds on connections. uvicorn alone waits for ever for a client that sends or reads slowly."""

from __future__ import annotations

import asyncio
import time

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

MOST_HEAD_BYTES = 64 * 1024
MOST_BODY_BYTES = 64 * 1024
MOST_CONNECTIONS = 256
REQUEST_SECONDS = 10.0
ANSWER_SECONDS = 120.0
SLOWEST_BYTES_PER_SECOND = 64 * 1024


class BoundedConnection(H11Protocol):
    """It always has one deadline, which no trickle of bytes can put off."""

    _deadline: asyncio.TimerHandle | None = None
    _waits_since: float | None = None
    """Since when it is the client's turn. It is None while the server works on an answer."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait_for_client()
        if len(self.connections) > MOST_CONNECTIONS:
            # The longest wait ends, so that idle clients cannot keep a probe out.
            waiting = (each for each in self.connections if isinstance(each, BoundedConnection) and each._waits_since)
            min(waiting, key=lambda each: each._waits_since or 0)._end()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._deadline:
            self._deadline.cancel()
        super().connection_lost(exc)

    def handle_events(self) -> None:
        super().handle_events()
        has_request = self.conn.their_state not in (h11.IDLE, h11.SEND_BODY, h11.ERROR)
        if self._waits_since and has_request and self.conn.our_state is h11.SEND_RESPONSE:
            self._waits_since = None
            self._end_after(ANSWER_SECONDS)

    def on_response_complete(self) -> None:
        self._wait_for_client()
        super().on_response_complete()

    def _wait_for_client(self) -> None:
        self._waits_since = time.monotonic()
        self._end_after(REQUEST_SECONDS + self.transport.get_write_buffer_size() / SLOWEST_BYTES_PER_SECOND)

    def _end_after(self, seconds: float) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._deadline = self.loop.call_later(seconds, self._end)

    def _end(self) -> None:
        self.connections.discard(self)
        self.transport.abort()
