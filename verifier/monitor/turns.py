"""Lets only a few environments be judged at once. More would only fight for the interpreter, and starve watches."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

_AT_ONCE = 2


class Turns:
    def __init__(self, longest: float) -> None:
        """A turn that has lasted `longest` seconds stops counting, so a target that hangs holds up no other."""
        self._longest = longest
        self._changed = threading.Condition()
        self._waiting: deque[object] = deque()
        self._started: dict[object, float] = {}

    @contextmanager
    def taken(self) -> Iterator[None]:
        turn = object()
        with self._changed:
            self._waiting.append(turn)
            while self._waiting[0] is not turn or self._running() >= _AT_ONCE:
                self._changed.wait(self._longest / 4)
            self._started[self._waiting.popleft()] = time.monotonic()
            self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                del self._started[turn]
                self._changed.notify_all()

    def _running(self) -> int:
        return sum(time.monotonic() - started < self._longest for started in self._started.values())
