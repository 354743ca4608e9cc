"""One try at a probe: its time limit, and the ways in which it can end early."""

from __future__ import annotations

import socket
import threading
import time
from contextlib import ExitStack, suppress
from typing import Any


class Unanswered(Exception):
    """Nothing came back that could be judged. The text never quotes the server."""


class WrongAnswer(Exception):
    """An answer that ends the probe, such as that the name does not exist. `fields` go into the evidence."""

    def __init__(self, **fields: Any) -> None:
        self.fields = fields


class Attempt(ExitStack):
    """When the time is up, its connections are cut, so a server that sends a byte now and then cannot hold it."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self._end = time.monotonic() + seconds
        self.late = Unanswered(f"timed out after {seconds:g}s")
        self.cited: dict[str, str] = {}
        """Which resolver and which address were used."""

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self._end

    def left(self) -> float:
        """The seconds that remain. Raises NoAnswer if there are none."""
        if (left := self._end - time.monotonic()) <= 0:
            raise self.late
        return left

    def watch(self, connection: socket.socket) -> None:
        self.enter_context(connection)
        # TLS takes the socket over, so the timer needs a handle of its own.
        timer = threading.Timer(self.left(), _cut, [self.enter_context(connection.dup())])
        timer.daemon = True
        timer.start()
        self.callback(timer.cancel)

    def failure(self, error: BaseException) -> Unanswered:
        if self.is_over or isinstance(error, TimeoutError):
            return self.late
        if isinstance(error, ConnectionRefusedError):
            return Unanswered("the connection was refused")
        return Unanswered("the connection failed or was closed before the answer was whole")


def _cut(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
