"""The smallest replacements of text that turn one value of a YAML or JSON document into another."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any, NamedTuple

from verifier.reading.json_places import JsonPlace
from verifier.reading.value_text import Indentation, indented, inline, literal
from verifier.reading.yaml_places import YamlPlace

Written = YamlPlace | JsonPlace

_GAP = r"(?:\s|#.*)*+"
_PROPERTIES = re.compile(rf"(?:[&!][^\s,\[\]{{}}]*+{_GAP})*+")
_BEFORE_DASH = re.compile(_GAP)
_AFTER_KEY = re.compile(r"\s*+:(?:[ \t]++&\S++)?")
_BLOCK_HEADER = re.compile(r"[|>][-+\d]*")
_NESTED_KEY = re.compile(r"^( *)[^\s#-].*:\n\1( +)[^\s#-]", re.MULTILINE)
_NESTED_DASH = re.compile(r"^( *)[^\s#-].*:\n\1( *)- ", re.MULTILINE)
_INDENTATION = re.compile(r"[ \t]*")


class Splice(NamedTuple):
    start: int
    end: int
    text: str


class _Member(NamedTuple):
    """A key with its value, or an item with its dash."""

    start: int
    end: int
    stays: bool


def same(one: Any, other: Any) -> bool:
    """Unlike `==`, it tells `true` from `1`."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(inner, other[key]) for key, inner in one.items())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


class Splicer:
    """Serves one document. An unusual layout can defeat it, so its result must be read back."""

    def __init__(self, text: str, *, is_json: bool, keeps_aliases: bool) -> None:
        self._text, self._is_json, self._keeps_aliases = text, is_json, keeps_aliases
        key, dash = _NESTED_KEY.search(text), _NESTED_DASH.search(text)
        width = len(key[2]) if key else 2
        self._layout = Indentation(width, len(dash[2]) if dash else width)

    def document(self, root: Written, old: Any, new: Any) -> Iterator[Splice]:
        return self._value(root, old, new, has_key=False, in_flow=self._is_json)

    def _value(self, place: Written, old: Any, new: Any, *, has_key: bool, in_flow: bool) -> Iterator[Splice]:
        if same(old, new):
            return
        if isinstance(place, YamlPlace) and place.is_alias:
            if not self._keeps_aliases:
                yield Splice(place.start, place.end, self._for_alias(place, old, new))
        elif isinstance(old, dict) and isinstance(new, dict) and old.keys() & new.keys():
            yield from self._map(place, old, new)
        elif isinstance(old, list) and isinstance(new, list) and old and new:
            yield from self._list(place, old, new)
        elif in_flow:
            start = self._start(place)
            yield Splice(start, place.end, self._in_flow(new, place.start, self._quote(place, old)))
        elif has_key:
            yield from self._after_key(place, old, new)
        else:
            start = self._start(place)
            lines = [inline(new, self._quote(place, old))] if _is_short(new) else self._layout.item(new)
            gap = " " if start == place.end else ""
            yield Splice(start, self._end(place), gap + self._joined(lines, self._column(start) + len(gap)).lstrip())

    def _map(self, place: Written, old: dict[str, Any], new: dict[str, Any]) -> Iterator[Splice]:
        in_flow, members = self._is_flow(place), []
        added = {key: value for key, value in new.items() if key not in old}
        for key in old:
            child = place.children[key]
            if child.end:
                members.append(_Member(child.key_start, self._end(child), key in new))
                if key in new:
                    yield from self._value(child, old[key], new[key], has_key=True, in_flow=in_flow)
            elif key in new and not same(old[key], new[key]) and not self._keeps_aliases:
                added[key] = new[key]  # It comes from a merge key, which a later key overrides.
        members.sort()
        if in_flow and members:
            at, sample = members[0].start, place.children[next(iter(old))]
            colon = self._text[sample.key_end : sample.start] if self._is_json else ": "
            texts = [self._in_flow(key, at) + colon + self._in_flow(value, at) for key, value in added.items()]
            yield from self._flow_members(members, {len(members): texts})
        elif not in_flow:
            yield from self._block_removals(members)
            if added:
                end = self._line_end(self._end(place))
                yield Splice(end, end, self._joined(self._layout.lines(added), self._column(self._start(place))))

    def _list(self, place: Written, old: list[Any], new: list[Any]) -> Iterator[Splice]:
        in_flow, children = self._is_flow(place), [place.children[index] for index in range(len(old))]
        kept: set[int] = set()
        added: dict[int, list[Any]] = {}
        position = 0
        for before, after in _aligned(old, new):
            if before is None and after is not None:
                added.setdefault(position, []).append(new[after])
            elif before is not None:
                position = before + 1
                if after is not None:
                    kept.add(before)
                    yield from self._value(children[before], old[before], new[after], has_key=False, in_flow=in_flow)
        members, previous = [], self._start(place)
        for index, child in enumerate(children):
            start = child.start if in_flow else _skip(_BEFORE_DASH, self._text, previous)
            members.append(_Member(start, previous := self._end(child), index in kept))
        if in_flow:
            at, quote = members[0].start, self._quote(children[0], old[0])
            texts = {index: [self._in_flow(item, at, quote) for item in items] for index, items in added.items()}
            yield from self._flow_members(members, texts)
            return
        yield from self._block_removals(members)
        column = self._column(members[0].start)
        for index, items in added.items():
            text = self._joined(self._layout.lines(items), column)
            if index:
                yield Splice(end := self._line_end(members[index - 1].end), end, text)
            else:
                yield Splice(members[0].start, members[0].start, text.lstrip() + "\n" + " " * column)

    def _block_removals(self, members: Sequence[_Member]) -> Iterator[Splice]:
        if members and not members[0].stays and not self._starts_a_later_line(members[0].start):
            # What follows moves up to the dash, or to the start of the text.
            first = next((index for index, each in enumerate(members) if each.stays), 0)
            following = _skip(re.compile(r"\s*"), self._text, self._line_end(members[first - 1].end))
            yield Splice(members[0].start, following, "")
            members = members[first:]
        for start, end, stays in members:
            if not stays:
                yield Splice(start - self._column(start) - 1, self._line_end(end), "")

    def _flow_members(self, members: Sequence[_Member], added: dict[int, list[str]]) -> Iterator[Splice]:
        """`added` has the texts to put before the member at each position. At least one member stays."""
        first = members[0].start
        if self._starts_a_later_line(first):
            comma = ",\n" + self._margin(first)
        else:
            comma = "," if len(members) > 1 and self._text[members[0].end : members[1].start] == "," else ", "
        last = max(index for index, each in enumerate(members) if each.stays)
        for index, member in enumerate(members[: last + 1]):
            if texts := added.get(index):
                yield Splice(member.start, member.start, "".join(text + comma for text in texts))
            if not member.stays:
                yield Splice(member.start, members[index + 1].start, "")
        closing = "".join(comma + text for index, texts in added.items() if index > last for text in texts)
        yield Splice(members[last].end, members[-1].end, closing)

    def _after_key(self, place: Written, old: Any, new: Any) -> Iterator[Splice]:
        """Replace the whole value of a key in a block. A comment on the key's line stays there."""
        start, end, column = self._start(place), self._end(place), self._column(place.key_start)
        after_colon = _skip(_AFTER_KEY, self._text, place.key_end)
        head, body = self._layout.after_key(new, self._quote(place, old))
        header = _BLOCK_HEADER.match(self._text, start, end)
        if header and (block := literal(new)) and (lines := self._text[self._line_end(start) : end]).strip():
            body = indented(block[1], len(lines.lstrip("\n")) - len(lines.lstrip()) - column)
        if "\n" in self._text[after_colon:start]:
            start = head_end = after_colon
        else:
            head_end = header.end() if header else end
        has_tag = "!" in self._text[after_colon:start]
        if head and after_colon < start < head_end and not has_tag:
            yield Splice(start, head_end, head)
        else:
            yield Splice(after_colon, max(head_end, after_colon), f" {head}".rstrip())
        yield Splice(self._line_end(head_end), self._line_end(end), self._joined(body, column))

    def _for_alias(self, place: Written, old: Any, new: Any) -> str:
        if isinstance(old, dict) and isinstance(new, dict) and old.keys() <= new.keys():
            own = {key: value for key, value in new.items() if key not in old or not same(old[key], value)}
            return f"{{<<: {self._text[place.start : place.end]}, {inline(own)[1:]}"
        return inline(new, in_flow=True)

    def _in_flow(self, value: Any, at: int, quote: str = "") -> str:
        """The text of a value for a place on the line of the offset `at`."""
        if not self._is_json:
            return inline(value, quote, in_flow=True)
        margin, unit = self._margin(at), re.search(r"\n([ \t]+)\S", self._text)
        text = json.dumps(value, ensure_ascii=False, indent=unit[1] if unit and margin else None)
        return text.replace("\n", "\n" + margin)

    def _start(self, place: Written) -> int:
        """The offset after the value's anchor and tag."""
        if self._is_json or any(child.key_start == place.start and child.end for child in _keyed(place)):
            return place.start
        return min(_skip(_PROPERTIES, self._text, place.start), place.end)

    def _end(self, place: Written) -> int:
        """The parser counts the line breaks after a block of text as a part of it, but only `+` makes them so."""
        last = place
        while inner := [each for each in last.children.values() if last.start < each.start and each.end == place.end]:
            last = inner[0]
        header = _BLOCK_HEADER.match(self._text, self._start(last), last.end)
        if not header:
            return place.end
        text = self._text[last.start : last.end]
        return last.start + len(text.removesuffix("\n") if "+" in header[0] else re.sub(r"(?:\n *)+\Z", "", text))

    def _is_flow(self, place: Written) -> bool:
        return self._text[self._start(place)] in "{["

    def _quote(self, place: Written, old: Any) -> str:
        first = self._text[self._start(place) : place.end][:1]
        return first if isinstance(old, str) and first in ("'", '"') else ""

    def _column(self, offset: int) -> int:
        return offset - self._text.rfind("\n", 0, offset) - 1

    def _margin(self, offset: int) -> str:
        start = offset - self._column(offset)
        return self._text[start : _skip(_INDENTATION, self._text, start)]

    def _starts_a_later_line(self, offset: int) -> bool:
        return offset > self._column(offset) == len(self._margin(offset))

    def _line_end(self, offset: int) -> int:
        found = self._text.find("\n", offset)
        return len(self._text) if found < 0 else found

    def _joined(self, lines: list[str], column: int) -> str:
        return "".join("\n" + line for line in indented(lines, column))


def _keyed(place: Written) -> list[Written]:
    return [child for step, child in place.children.items() if isinstance(step, str)]


def _skip(pattern: re.Pattern[str], text: str, offset: int) -> int:
    found = pattern.match(text, offset)
    return found.end() if found else offset


def _is_short(value: Any) -> bool:
    return not (isinstance(value, dict | list) and value) and not literal(value)


def _aligned(old: list[Any], new: list[Any]) -> Iterator[tuple[int | None, int | None]]:
    """The position of each item before and after. Items with one name are the same item, whatever else changed."""

    def marks(items: list[Any]) -> list[str]:
        named = (each.get("name", each) if isinstance(each, dict) else each for each in items)
        return [json.dumps(each, sort_keys=True) for each in named]

    # The matcher's cost is quadratic in items that are alike, so it gets only what lies between the unchanged ends.
    before, after = marks(old), marks(new)
    head = _shared_length(before, after)
    tail = _shared_length(before[head:][::-1], after[head:][::-1])
    matcher = SequenceMatcher(None, before[head : len(old) - tail], after[head : len(new) - tail], False)
    yield from enumerate(range(head))
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        yield from zip_longest(range(head + start, head + end), range(head + new_start, head + new_end))
    yield from zip(range(len(old) - tail, len(old)), range(len(new) - tail, len(new)), strict=True)


def _shared_length(one: list[str], other: list[str]) -> int:
    shorter = min(len(one), len(other))
    return next((index for index in range(shorter) if one[index] != other[index]), shorter)
