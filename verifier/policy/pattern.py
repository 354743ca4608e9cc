"""JSONPath as a pattern over difference paths. jsonpath-ng parses it and tests filters; the matching is ours."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from typing import Any

from verifier.model.opaque import Opaque
from verifier.model.records import record
from verifier.policy.path import Item, Path, Segment

MAX_PATTERN_LENGTH = 4096
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_PLAIN_STEP = re.compile(r"(\.)?\.([A-Za-z][A-Za-z0-9]*)|\['([A-Za-z][A-Za-z0-9./_-]*)'\]|\[\*\]|\.\*")
_FIRST_KEY = re.compile(r"\$\.([A-Za-z]+)(?:[.\[]|\Z)")
_KEYWORD = re.compile(r"\.(?:true|false|null|where)", re.IGNORECASE)
_SHORT_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


class Reach(Enum):
    NONE = "none"
    BELOW = "below"
    """The pattern may match something inside the value at this path."""
    COVERS = "covers"


@record(frozen=True, slots=True)
class PatternStep:
    """Matches one segment of a path. A step with no names, indices or tests matches any segment."""

    names: tuple[str, ...] | None = None
    indices: tuple[int, ...] | None = None
    tests: tuple[Any, ...] | None = None
    after_descent: bool = False
    """Any number of segments may come before it."""

    def accepts(self, segment: Segment) -> bool:
        if self.names is not None:
            return isinstance(segment, str) and segment in self.names
        if self.indices is not None:
            return isinstance(segment, Item) and segment.index in self.indices
        if self.tests is not None:
            sides = segment.sides if isinstance(segment, Item) else []
            return bool(sides) and all(
                not isinstance(side, Opaque) and test.find(side) for side in sides for test in self.tests
            )
        return True


@record(frozen=True, slots=True)
class Pattern:
    steps: tuple[PatternStep, ...]

    @property
    def selects_items(self) -> bool:
        return any(step.indices is not None or step.tests is not None for step in self.steps)

    def advance(self, position: int, segment: Segment) -> Iterator[int]:
        """The positions in the pattern that this segment leads to. `position` must not be the pattern's end."""
        step = self.steps[position]
        if step.after_descent:
            yield position
        if step.accepts(segment):
            yield position + 1

    def reach(self, path: Path) -> Reach:
        end, positions = len(self.steps), {0}
        for segment in path:
            if end in positions:
                break
            positions = {reached for position in positions for reached in self.advance(position, segment)}
            if not positions:
                return Reach.NONE
        return Reach.COVERS if end in positions else Reach.BELOW


@lru_cache(maxsize=8192)
def parse_pattern(text: str) -> Pattern:
    """Raises ValueError with the cause."""
    if len(text) > MAX_PATTERN_LENGTH:
        raise ValueError(f"the path is longer than {MAX_PATTERN_LENGTH} characters")
    if not text.startswith("$"):
        raise ValueError(f"a path starts with $, as in {_as_jsonpath(text)}")
    return _plain_pattern(text) or _parsed_pattern(text)


def _plain_pattern(text: str) -> Pattern | None:
    """Parse a path that has only names and wildcards, as most do. Loading jsonpath-ng takes a tenth of a short run."""
    if _PLAIN_STEP.sub("", text) != "$" or _KEYWORD.search(text):
        return None
    steps = ((bare or quoted, bool(descent)) for descent, bare, quoted in _PLAIN_STEP.findall(text))
    return Pattern(tuple(PatternStep((name,) if name else None, after_descent=descent) for name, descent in steps))


def first_key(text: str) -> str | None:
    """The top-level key that a path is confined to, if that shows without parsing it."""
    return found[1] if (found := _FIRST_KEY.match(text)) else None


def _parsed_pattern(text: str) -> Pattern:
    from jsonpath_ng.exceptions import JSONPathError
    from jsonpath_ng.ext import parse

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return Pattern(tuple(_flatten(parse(_ESCAPE.sub(_unescape, text)))))
    except (JSONPathError, RecursionError, re.error) as error:
        raise ValueError(f"not valid JSONPath: {str(error).strip()}{_hint(text)}") from None


def _flatten(node: Any) -> list[PatternStep]:
    match type(node).__name__:
        case "Root":
            return []
        case "Child":
            return _flatten(node.left) + _flatten(node.right)
        case "Descendants" if right := _flatten(node.right):
            first = PatternStep(right[0].names, right[0].indices, right[0].tests, after_descent=True)
            return [*_flatten(node.left), first, *right[1:]]
        case "Fields":
            return [PatternStep(names=tuple(node.fields))]
        case "Wildcard":
            return [PatternStep()]
        case "Index" if min(node.indices) >= 0:
            return [PatternStep(indices=tuple(node.indices))]
        case "Filter":
            for test in node.expressions:
                _check_test(test)
            return [PatternStep(tests=tuple(node.expressions))]
    raise ValueError("a path takes only fields, wildcards, positions from the start, descent and filters")


def _check_test(test: Any) -> None:
    if hasattr(test, "operands"):
        for operand in test.operands:
            _check_test(operand)
        return
    for side in (getattr(test, "target", test), getattr(test, "value", None)):
        if hasattr(side, "find") and not isinstance(side, str):
            _check_relative(side)
    if getattr(test, "op", None) == "=~":
        if not isinstance(test.value, str):
            raise ValueError("=~ takes a quoted regular expression")
        re.compile(test.value)


def _check_relative(node: Any) -> None:
    if type(node).__name__ == "Child":
        _check_relative(node.left)
        _check_relative(node.right)
    elif type(node).__name__ not in ("This", "Fields", "Wildcard", "Index"):
        raise ValueError("a filter may only read fields of the item (@); put other conditions in `when`")


def _unescape(found: re.Match[str]) -> str:
    """Resolve one escape sequence, because jsonpath-ng would read `\\n` as `n`."""
    escape = found[1]
    character = chr(int(escape[1:], 16)) if len(escape) == 5 else _SHORT_ESCAPES.get(escape)
    return found[0] if character is None else "\\" + character if character in "\\'\"" else character


def _as_jsonpath(text: str) -> str:
    if text.startswith("/"):
        keys = (key.replace("~1", "/").replace("~0", "~") for key in text[1:].split("/"))
        return "$" + "".join(
            f"[{key}]" if key.isdigit() else f".{key}" if key.isalnum() else f"['{key}']" for key in keys
        )
    return "$." + text.strip("{}").lstrip(".").replace("[]", "[*]")


def _hint(text: str) -> str:
    if "\\." in text or "/" in text:
        return "; quote a key with dots or slashes, as in ['app.kubernetes.io/name']"
    if "[]" in text or "|" in text:
        return "; write [*] for every item and [?(@.name=='x')] to select one"
    return ""
