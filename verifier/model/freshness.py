"""The one rule for whether evidence is recent enough."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta

from verifier.model.finding import Finding
from verifier.model.times import format_duration, format_time
from verifier.model.verdict import Verdict

STALE, FUTURE = "stale-evidence", "future-evidence"
_CLOCK_TOLERANCE = timedelta(seconds=60)


def is_in_future(time: datetime, at: datetime) -> bool:
    """Whether `time` is later than `at` by more than the usual difference between two clocks."""
    return time - at > _CLOCK_TOLERANCE


def untimely(times: Sequence[datetime | None], at: datetime, max_age: timedelta | None) -> list[Finding]:
    """The reasons why evidence with these times is not valid at `at`. The earliest time gives its age."""
    known = [time for time in times if time is not None]
    if not known or len(known) < len(times):
        message = "a dump carries no time, so it cannot be shown to be within maxAge"
        untimed = Finding(STALE, Verdict.UNKNOWN, message, "Use a snapshot from `verifier observe`.")
        return [] if max_age is None else [untimed]
    if is_in_future(max(known), at):
        message = f"the evidence is dated {format_time(max(known))}, after the evaluation time {format_time(at)}"
        return [Finding(FUTURE, Verdict.UNKNOWN, message, "Check both clocks, and observe again.")]
    if max_age is not None and (age := at - min(known)) > max_age:
        message = f"the observation is {format_duration(age)} old; maxAge is {format_duration(max_age)}"
        return [Finding(STALE, Verdict.UNKNOWN, message, "Observe again.")]
    return []


def supersedes(other: datetime, time: datetime, at: datetime) -> bool:
    """Whether evidence dated `other` replaces evidence dated `time`. A tie does, as times are whole seconds."""
    return other >= time and not is_in_future(other, at)
