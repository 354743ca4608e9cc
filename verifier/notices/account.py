"""What one channel was told of one environment, and the rules for what to tell it next. It has no clock."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from verifier.model.times import parse_time
from verifier.notices.sighting import Drift, NoticeSighting
from verifier.output.notice import MOST_LINES, Event, Line, Notice, Standing

MOST_UNSENT = 100
_STANDING = "standing"


@dataclass(frozen=True, slots=True)
class Delays:
    """In seconds."""

    quiet: float = 2.0
    """News waits until nothing has been added for this long, so that a burst is one message."""
    longest_burst: float = 10.0
    files_ahead: float = 300.0
    """How long the target may take to follow a change of the desired state."""
    target_ahead: float = 90.0
    """How long the files may take to follow a write by an object's deployer."""
    unknown: float = 30.0
    """It is longer than the pause between two polls, so one failed read is no news."""
    refused: float = 10.0
    new_value: float = 3600.0
    """Between two messages about a field that one manager keeps changing."""
    first_retry: float = 1.0
    longest_retry: float = 60.0


class Told(NamedTuple):
    drift: Drift
    at: float


class Wait(NamedTuple):
    until: float
    event: Event | Literal["known", "doubted"]
    manager: str = ""
    value: str = ""


class Account(BaseModel):
    format: Literal["verifier.told/v1"] = "verifier.told/v1"
    revision: int = 0
    standing: Standing = "known"
    open: dict[str, Told] = Field(default_factory=dict)
    """By fingerprint. A finding counts as told once its notice is in `unsent`, which is stored with it."""
    waits: dict[str, Wait] = Field(default_factory=dict)
    unsent: list[Notice] = Field(default_factory=list)
    desired: str | None = None
    seen_at: float | None = None
    """With `desired`, it is of the last report that had evidence."""


class Bookkeeper:
    """Compares an account with each sighting. A difference that lasts for its delay becomes a notice."""

    def __init__(self, environment: str, account: Account, delays: Delays) -> None:
        self.account = account
        self.has_changed = False
        """Whether the account needs to be stored."""
        self._environment, self._delays = environment, delays
        self._latest: NoticeSighting | None = None
        self._lines: dict[str, Line] = {}
        self._stirred_at = 0.0

    @property
    def has_more_to_tell(self) -> bool:
        """Even if no further sighting comes."""
        return bool(self.account.unsent) or (self._latest is not None and _STANDING in self.account.waits)

    def see(self, sighting: NoticeSighting, now: float) -> None:
        account, waits = self.account, self.account.waits
        self._latest, self._lines = sighting, self._differences(sighting)
        if sighting.has_evidence:
            waits = self._waits(sighting, now)
            self.has_changed |= account.desired != sighting.desired or account.seen_at is None
            account.desired, account.seen_at = sighting.desired, now
        waits = {key: wait for key, wait in waits.items() if key != _STANDING}
        if sighting.standing != account.standing:
            waits[_STANDING] = self._wait_for_standing(sighting, now)
        if any(key not in account.waits and wait.until <= now for key, wait in waits.items()):
            self._stirred_at = now
        self.has_changed |= waits != account.waits
        account.waits = waits

    def settle(self, now: float) -> None:
        account, quiet = self.account, self._delays.quiet
        due = {key: wait.until for key, wait in account.waits.items() if wait.until <= now}
        due = {key: until for key, until in due.items() if key in self._lines or key == _STANDING}
        if not due or self._latest is None:
            return
        is_quiet = now >= max(self._stirred_at, *due.values()) + quiet
        if not is_quiet and now < min(due.values()) + self._delays.longest_burst:
            return
        lines = [self._lines.pop(key) for key in due if key != _STANDING]
        lines.sort(key=lambda line: (line.event == "closed", line.event, line.time, line.manager, line.resource))
        for line in lines:
            if line.event == "closed":
                del account.open[line.fingerprint]
            else:
                account.open[line.fingerprint] = Told(self._latest.drift[line.fingerprint], now)
        notice = Notice(self._environment, now, lines[:MOST_LINES], dict(Counter(line.event for line in lines)))
        if _STANDING in due:
            account.standing = self._latest.standing
            notice = replace(notice, standing=account.standing, reasons=self._latest.reasons)
        account.waits = {key: wait for key, wait in account.waits.items() if key not in due}
        account.unsent.append(notice)
        if len(account.unsent) > MOST_UNSENT:
            oldest = account.unsent.pop(0)
            account.unsent[0] = replace(account.unsent[0], dropped=oldest.dropped + 1)
        self.has_changed = True

    def _differences(self, sighting: NoticeSighting) -> dict[str, Line]:
        account, lines = self.account, {}
        for key, drift in sighting.drift.items():
            told = account.open.get(key)
            if told is None or told.drift.value != drift.value:
                was_found = key in account.waits and account.waits[key].event == "found"
                event: Event = "changed" if told else "found" if account.seen_at is None or was_found else "opened"
                lines[key] = Line(event, key, drift.resource, drift.path, drift.remark, drift.manager, drift.time)
        for key, (drift, _) in account.open.items():
            if key not in sighting.drift and (end := sighting.end_of(drift)):
                lines[key] = Line("closed", key, drift.resource, drift.path, end)
        return lines

    def _waits(self, sighting: NoticeSighting, now: float) -> dict[str, Wait]:
        before, waits = self.account.waits, {}
        is_deploying = any(each.by_deployer for key, each in sighting.drift.items() if self._is_new(key))
        for key, line in self._lines.items():
            value = sighting.drift[key].value if key in sighting.drift else ""
            wait = Wait(now + self._delay(key, sighting, is_deploying, now), line.event, line.manager, value)
            if not self._is_new(key):
                # A further write can only shorten the wait, so a field that never rests is told too.
                is_same = (before[key].manager, before[key].value) == (wait.manager, wait.value)
                wait = before[key] if is_same else wait._replace(until=min(wait.until, before[key].until))
            waits[key] = wait
        return waits

    def _is_new(self, key: str) -> bool:
        line, wait = self._lines.get(key), self.account.waits.get(key)
        return line is not None and (wait is None or wait.event != line.event)

    def _delay(self, key: str, sighting: NoticeSighting, is_deploying: bool, now: float) -> float:
        if self._lines[key].event in ("closed", "found"):
            return 0.0
        drift, told, delays = sighting.drift[key], self.account.open.get(key), self._delays
        rest = told.at + delays.new_value - now if told and told.drift.manager == drift.manager else 0.0
        if sighting.desired != self.account.desired and not self._is_edited_by_hand(drift):
            return max(rest, delays.files_ahead)
        # A removal leaves no manager, so it is taken for a part of the deployment that it comes with.
        if drift.by_deployer or (is_deploying and drift.code in ("removed", "missing-live")):
            return max(rest, delays.target_ahead)
        return max(rest, 0.0)

    def _is_edited_by_hand(self, drift: Drift) -> bool:
        """Whether someone other than its deployer wrote it since the report before."""
        try:
            return not drift.by_deployer and parse_time(drift.time).timestamp() > (self.account.seen_at or 0)
        except ValueError:
            return False

    def _wait_for_standing(self, sighting: NoticeSighting, now: float) -> Wait:
        delay = self._delays.refused if sighting.standing == "refused" else self._delays.unknown
        if sighting.standing == "known" or sighting.is_silence:  # Silence has had its wait in the monitor.
            delay = 0.0
        wait = Wait(now + delay, "known" if sighting.standing == "known" else "doubted")
        before = self.account.waits.get(_STANDING)
        return min(before, wait) if before and before.event == wait.event else wait
