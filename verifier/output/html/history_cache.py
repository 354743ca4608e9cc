"""The environments' histories for a server. A thread reads them, so a ledger that hangs holds up no verdict."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

from verifier.ledger.activity import newest_records
from verifier.ledger.store import LedgerError, project_ledger
from verifier.model.errors import InputError
from verifier.output.html.entry import PagePart
from verifier.output.html.history import history_for
from verifier.project.file import Project

_LOOK_SECONDS = 2.0
_LIFE_SECONDS = 60.0
_TRUSTED_SECONDS = 45.0
_UNREAD = PagePart.of(
    {"problems": ["The ledger has not answered yet, so changes, decisions and the audit are left out."]}
)


@dataclass(frozen=True, slots=True)
class _Kept:
    part: PagePart
    project: Project
    newest: int | None
    """The environment's last record when it was read."""
    read_at: float
    looked_at: float


class HistoryCache:
    def __init__(self) -> None:
        self._kept: dict[str, _Kept] = {}
        self._wanted: set[str] = set()
        self._project: Project | None = None
        self._is_reading = False
        self._changed = threading.Condition()

    def parts(self, project: Project, names: Sequence[str], deadline: float) -> dict[str, PagePart]:
        """It waits only for a history that it does not have, and only until the monotonic time `deadline`."""
        with self._changed:
            self._project = project
            self._wanted |= {name for name in names if not self._looked_within(name, project, _LOOK_SECONDS)}
            if self._wanted and not self._is_reading:
                self._is_reading = True
                threading.Thread(target=self._read_wanted, name="histories", daemon=True).start()

            def usable() -> list[str]:
                return [name for name in names if self._looked_within(name, project, _TRUSTED_SECONDS)]

            self._changed.wait_for(lambda: len(usable()) == len(names), deadline - time.monotonic())
            return dict.fromkeys(names, _UNREAD) | {name: self._kept[name].part for name in usable()}

    def _looked_within(self, name: str, project: Project, seconds: float) -> bool:
        kept = self._kept.get(name)
        return kept is not None and kept.project is project and time.monotonic() - kept.looked_at < seconds

    def _read_wanted(self) -> None:
        try:
            while job := self._next_job():
                project, names = job
                newest = _newest_records(project, names)
                for name in names:
                    kept = self._current(project, name, newest.get(name))
                    with self._changed:
                        self._kept[name] = kept
                        self._wanted.discard(name)
                        self._changed.notify_all()
        except Exception:
            self._is_reading = False
            raise

    def _next_job(self) -> tuple[Project, list[str]] | None:
        with self._changed:
            project = self._project
            self._kept = {name: kept for name, kept in self._kept.items() if kept.project is project}
            self._is_reading = bool(self._wanted)
            return (project, sorted(self._wanted)) if project is not None and self._wanted else None

    def _current(self, project: Project, name: str, newest: int | None) -> _Kept:
        kept, now = self._kept.get(name), time.monotonic()
        if kept and kept.newest == newest and now - kept.read_at < _LIFE_SECONDS:
            return _Kept(kept.part, project, newest, kept.read_at, now)
        return _Kept(PagePart.of(history_for(project, name) or {}), project, newest, now, now)


def _newest_records(project: Project, names: Sequence[str]) -> dict[str, int]:
    if project.ledger is None:
        return {}
    try:
        with project_ledger(project) as ledger:
            return newest_records(ledger, names)
    except (LedgerError, InputError):
        return {}
