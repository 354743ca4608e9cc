"""Times and durations as users write them and as our files store them."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, timedelta

_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_DURATION = re.compile(r"(?:\d{1,6}(?:\.\d{1,6})?[dhms])+\Z")


def parse_time(text: str) -> datetime:
    """RFC 3339, or a date. A time with no offset is UTC. Raises ValueError."""
    try:
        return as_utc(datetime.fromisoformat(text))
    except (ValueError, OverflowError):
        raise ValueError("expected a time such as 2030-01-31T12:00:00Z") from None


def as_utc(time: datetime) -> datetime:
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def format_time(time: datetime) -> str:
    return as_utc(time).isoformat(timespec="seconds").replace("+00:00", "Z")


def parse_expiry(text: str, now: datetime) -> date:
    """The last UTC day on which something holds, from a date or a duration. Raises ValueError."""
    try:
        day = (now + parse_duration(text)).date() if text[-1:].isalpha() else date.fromisoformat(text)
    except (ValueError, OverflowError):
        raise ValueError("the expiry is not valid") from None
    if day < now.date():
        raise ValueError(f"the expiry {day} is in the past")
    return day


def parse_duration(text: str) -> timedelta:
    """Raises ValueError."""
    if not _DURATION.match(text):
        raise ValueError("expected a duration such as 90s, 15m or 1h30m")
    return timedelta(seconds=sum(float(count) * _SECONDS[unit] for count, unit in re.findall(r"([\d.]+)(\w)", text)))


def format_duration(duration: timedelta) -> str:
    rest, parts = int(abs(duration.total_seconds())), []
    for unit, seconds in _SECONDS.items():
        count, rest = divmod(rest, seconds)
        if count:
            parts.append(f"{count}{unit}")
    return "".join(parts) or "0s"


def format_age(duration: timedelta) -> str:
    """The largest unit alone, as kubectl shows an age."""
    return re.split(r"(?<=[dhms])", format_duration(duration))[0]
