"""A notification as text that no chat service takes for a mention, a link or markup."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from verifier.output.links import environment_link, finding_link
from verifier.output.text import counted, plain, shortened

MOST_LINES = 20
_WIDTH = 200

Event = Literal["opened", "found", "changed", "closed"]
Standing = Literal["known", "partly unknown", "unknown", "refused"]

_HEADINGS = {"opened": "Opened", "found": "Open at the first look", "changed": "Changed again", "closed": "Closed"}
_COUNTED_AS = {"opened": "opened", "found": "already open", "changed": "changed again", "closed": "closed"}

# Apprise escapes for few services, and a webhook may pass its text on to any. So what a dialect could obey is replaced
# by a character that looks like it. Ordinary names and paths stay as they are.
_MARKUP = re.compile(
    r"""
      [<>*`~|\#{}^]
    | @(?![.=\[])                     # A mention, but not the item in a path's filter.
    | \$(?![.\[])                     # A formula, but not the start of a path.
    | (?<![^\W_])_ | _(?![^\W_])      # An underscore inside a word starts no emphasis.
    | (?<=\])[(:] | (?<=[\[!])\[      # Links, references and images.
    | &(?=\#|\w+;)
    | \\(?!\w)
    | :(?=//|[\w+-]+:(?!\d))          # Addresses and emoji, but not times.
    | (?<=\bwww)\.
    """,
    re.VERBOSE | re.IGNORECASE,
)
_TO_FULL_WIDTH = 0xFEE0


@dataclass(frozen=True, slots=True)
class Line:
    """One finding. It has no value of a field, since a channel has more readers than the pages."""

    event: Event
    fingerprint: str
    resource: str
    path: str
    remark: str
    manager: str = ""
    time: str = ""


@dataclass(frozen=True, slots=True)
class Notice:
    environment: str
    at: float
    lines: list[Line] = field(default_factory=list)
    """The first `MOST_LINES` of those that `counts` counts."""
    counts: dict[Event, int] = field(default_factory=dict)
    standing: Standing | None = None
    """Set if that is what changed."""
    reasons: list[str] = field(default_factory=list)
    dropped: int = 0
    """How many earlier notices were given up."""

    @property
    def is_good_news(self) -> bool:
        return self.standing in (None, "known") and self.counts.keys() <= {"closed"}


def inert(text: str) -> str:
    return _MARKUP.sub(lambda found: chr(ord(found[0]) + _TO_FULL_WIDTH), shortened(plain(text), _WIDTH))


def notice_title(notice: Notice) -> str:
    parts = [f"{counted(count, 'finding')} {_COUNTED_AS[event]}" for event, count in notice.counts.items()]
    if notice.standing:
        parts.insert(0, "verified again" if notice.standing == "known" else notice.standing)
    return f"{inert(notice.environment)}: {', '.join(parts)}"


def notice_body(notice: Notice, pages: str, most_lines: int = MOST_LINES) -> str:
    """`pages` is the address of the served pages. The link to them is kept however few lines there is room for."""
    paragraphs = ["\n".join(f"- {inert(reason)}" for reason in notice.reasons[:most_lines])]
    shown = notice.lines[:most_lines]
    for heading, lines in groupby(shown, _heading):
        paragraphs.append("\n".join([heading, *map(_line, lines)]))
    if shown and (more := sum(notice.counts.values()) - len(shown)):
        paragraphs.append(f"And {more:,} more.")
    if notice.dropped and most_lines:
        paragraphs.append(f"{counted(notice.dropped, 'earlier message')} could not be delivered.")
    return "\n\n".join(filter(None, [*paragraphs, _link(notice, pages)]))


def _heading(line: Line) -> str:
    by = f", written by {inert(line.manager)}" if line.manager else ""
    at = f" at {inert(line.time)}" if line.manager and line.time else ""
    return f"{_HEADINGS[line.event]}{by}{at}:"


def _line(line: Line) -> str:
    subject = " ".join(map(inert, filter(None, (line.resource, line.path)))) or "The environment"
    return f"- {subject}: {inert(line.remark)}"


def _link(notice: Notice, pages: str) -> str:
    is_about_one = len({line.resource for line in notice.lines}) == 1 and len(notice.lines) < MOST_LINES
    if is_about_one and (first := notice.lines[0]).resource and first.event != "closed":
        return finding_link(pages, notice.environment, first.resource, first.fingerprint)
    return environment_link(pages, notice.environment)
