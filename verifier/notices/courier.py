"""The thread of one channel. A channel that is slow or down holds up nothing but itself."""

from __future__ import annotations

import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from verifier.ledger.chain import LedgerError
from verifier.model.errors import InputError
from verifier.notices.account import Bookkeeper, Delays
from verifier.notices.channel import Channel
from verifier.notices.sighting import NoticeSighting
from verifier.notices.store import AccountStore

_MOST_UNREAD = 50
_FAILURES_BEFORE_SHORTENING = 6


@dataclass(slots=True)
class _Desk:
    """One environment's share of the work."""

    unread: deque[tuple[NoticeSighting, float]] = field(default_factory=lambda: deque(maxlen=_MOST_UNREAD))
    latest: NoticeSighting | None = None
    keeper: Bookkeeper | None = None
    """Set while this process holds the account."""
    is_stored: bool = True
    counts: Counter[str] = field(default_factory=Counter)


class Courier:
    def __init__(
        self,
        channel: Channel,
        store: AccountStore,
        delays: Delays,
        serves: Callable[[str], bool],
        log: Callable[[str], None],
    ) -> None:
        self._channel, self._store, self._delays, self._serves, self._log = channel, store, delays, serves, log
        self._desks: dict[str, _Desk] = {}
        self._lock, self._stopped = threading.Lock(), threading.Event()
        self._failures, self._retry_at, self._store_due_at = 0, 0.0, 0.0
        self._store_fault: str | None = None
        self._has_been_cut_off = False
        self._thread = threading.Thread(target=self._work, name=f"channel {channel.variable}", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()

    def join(self, seconds: float) -> None:
        if self._thread.ident is not None:
            self._thread.join(seconds)

    def take(self, environment: str, sighting: NoticeSighting) -> None:
        with self._lock:
            desk = self._desks.setdefault(environment, _Desk())
            if not desk.unread or sighting != desk.latest:
                desk.unread.append((sighting, time.time()))
            desk.latest = sighting

    def counters(self, environment: str) -> dict[str, int]:
        desk = self._desks.get(environment) or _Desk()
        keeper = desk.keeper
        gauges = {"unsent": len(keeper.account.unsent) if keeper else 0, "storeFailing": int(bool(self._store_fault))}
        return {"sent": desk.counts["sent"], "failed": desk.counts["failed"], **gauges}

    def _work(self) -> None:
        while not self._stopped.wait(self._delays.quiet / 8):
            if time.monotonic() >= self._store_due_at:
                self._tend_store()
            with self._noting_faults():
                for name, desk in self._held():
                    self._read(name, desk)
                self._deliver()
        for name, desk in self._held():
            self._write(name, desk)
        self._store.close()

    def _held(self) -> list[tuple[str, _Desk]]:
        with self._lock:
            return [(name, desk) for name, desk in self._desks.items() if desk.keeper]

    def _tend_store(self) -> None:
        self._store_due_at = time.monotonic() + self._delays.quiet / 2
        with self._noting_faults():
            self._confirm()
            with self._lock:
                desks = list(self._desks.items())
            faults = [fault for name, desk in desks if (fault := self._tend(name, desk))]
            self._note_fault(faults[0] if faults else None)

    def _confirm(self) -> None:
        """After an outage, another process may hold an account, or may have held it for a while."""
        had_been_cut_off, self._has_been_cut_off = self._has_been_cut_off, True
        for name in self._store.confirm():
            self._desks[name].keeper = None
        for name, desk in self._held() if had_been_cut_off else ():
            if desk.keeper and self._store.is_outdated(name, desk.keeper.account):
                desk.keeper = None
        self._has_been_cut_off = False

    def _tend(self, name: str, desk: _Desk) -> str | None:
        """Returns the fault, if there was one."""
        try:
            if desk.keeper and not desk.is_stored:
                self._store.write(name, desk.keeper.account)
                desk.is_stored = True
            if not self._serves(name) and not desk.unread and not (desk.keeper and desk.keeper.has_more_to_tell):
                with self._lock:
                    del self._desks[name]
                self._store.release(name)
            elif desk.keeper is None:
                self._claim(name, desk)
        except (LedgerError, InputError) as error:
            return str(error)
        return None

    def _claim(self, name: str, desk: _Desk) -> None:
        account = None if self._store.is_yielding else self._store.claim(name)
        with self._lock:
            # What was seen so far is another process's to tell, or was judged without the ledger's deviations.
            if account is None:
                desk.unread.clear()
                return
            desk.keeper, desk.is_stored = Bookkeeper(name, account, self._delays), True
            if desk.latest and not desk.unread:
                desk.unread.append((desk.latest, time.time()))

    def _read(self, name: str, desk: _Desk) -> None:
        """Sightings keep their own times, so what came and went while this thread was held up is still told."""
        assert desk.keeper
        with self._lock:
            unread, now = list(desk.unread), time.time()
            desk.unread.clear()
        for sighting, at in unread:
            desk.keeper.settle(at)
            desk.keeper.see(sighting, at)
        desk.keeper.settle(now)
        if desk.keeper.has_changed:
            self._write(name, desk)

    def _deliver(self) -> None:
        """Sends the oldest notice."""
        waiting = [(name, desk, desk.keeper.account.unsent) for name, desk in self._held() if desk.keeper]
        waiting = [each for each in waiting if each[2]]
        if not waiting or time.monotonic() < self._retry_at:
            return
        name, desk, unsent = min(waiting, key=lambda each: each[2][0].at)
        # A service that rejects one text would otherwise never get those behind it.
        may_shorten = self._failures >= _FAILURES_BEFORE_SHORTENING
        if self._channel.send(unsent[0]) or (may_shorten and self._channel.send(unsent[0], most_lines=0)):
            del unsent[0]
            self._write(name, desk)
            desk.counts["sent"] += 1
            if self._failures:
                self._log(f"{self._channel.variable}: messages are delivered again")
            self._failures = 0
            return
        desk.counts["failed"] += 1
        if not self._failures:
            self._log(f"{self._channel.variable}: a message could not be delivered, and will be tried again")
        pause = self._delays.first_retry * 2 ** min(self._failures, 16)
        self._failures, self._retry_at = self._failures + 1, time.monotonic() + min(pause, self._delays.longest_retry)

    def _write(self, name: str, desk: _Desk) -> None:
        assert desk.keeper
        desk.keeper.account.revision += 1
        desk.keeper.has_changed = desk.is_stored = False
        with self._noting_faults():
            self._store.write(name, desk.keeper.account)
            desk.is_stored = True

    @contextmanager
    def _noting_faults(self) -> Iterator[None]:
        try:
            yield
        except (LedgerError, InputError) as error:
            self._note_fault(str(error))
        except Exception as error:  # The thread must go on, and the text may quote a secret.
            self._note_fault(f"an internal error ({type(error).__name__})")

    def _note_fault(self, fault: str | None) -> None:
        if fault and not self._store_fault:
            self._log(f"{self._channel.variable}: what it was told cannot be read or stored: {fault}")
        self._store_fault = fault
