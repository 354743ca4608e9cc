"""Writes values as YAML or JSON text that kubectl, and any other YAML reader, reads back as the same values."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from typing import Any

from yaml import ScalarNode
from yaml.resolver import Resolver

from verifier.reading.scalars import resolve

_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\ud800-\udfff]")
_NEEDS_QUOTES = re.compile(r"""\A(?:[\s,\[\]{}#&*!|>'"%@`?:]|-(?:\s|\Z)|---\Z|\.\.\.)|:\s|\s#|[\s:]\Z|\n""")
_FLOW_SIGNS = re.compile(r"[,\[\]{}?:]")
_TEXT_TAG = "tag:yaml.org,2002:str"


@dataclass(frozen=True)
class Indentation:
    """How a file indents its blocks."""

    indent: int = 2
    dash_indent: int = 0
    """How far the dashes of a list stand to the right of its key."""

    def lines(self, value: Any) -> list[str]:
        """A map or a list that is not empty, in block style."""
        lines = []
        if isinstance(value, dict):
            for key, inner in value.items():
                head, body = self.after_key(inner)
                lines += [f"{inline(key)}: {head}".rstrip(), *body]
            return lines
        for item in value:
            first, *rest = self.item(item)
            lines += [f"- {first}", *indented(rest, 2)]
        return lines

    def item(self, value: Any) -> list[str]:
        if isinstance(value, dict | list) and value:
            return self.lines(value)
        head, body = literal(value) or (inline(value), [])
        return [head, *body]

    def after_key(self, value: Any, quote: str = "") -> tuple[str, list[str]]:
        """What follows a key on its own line, and the lines below it."""
        if isinstance(value, dict | list) and value:
            return "", indented(self.lines(value), self.indent if isinstance(value, dict) else self.dash_indent)
        head, body = literal(value) or (inline(value, quote), [])
        return head, indented(body, self.indent)


def as_yaml(value: dict[str, Any]) -> str:
    return "\n".join(Indentation().item(value)) + "\n"


def indented(lines: list[str], columns: int) -> list[str]:
    return [" " * columns + line if line else "" for line in lines]


def literal(value: Any) -> tuple[str, list[str]] | None:
    """The header and lines of a text of several lines, unless a block would need indicators that few people know."""
    if not isinstance(value, str) or "\n" not in value or _UNPRINTABLE.search(value.replace("\t", "")):
        return None
    lines = value.removesuffix("\n").split("\n")
    if value[0].isspace() or not lines[-1].strip():
        return None
    return "|" if value.endswith("\n") else "|-", lines


def inline(value: Any, quote: str = "", *, in_flow: bool = False) -> str:
    """The value on one line. A text gets the `quote` that its forerunner had, where that can hold it."""
    if isinstance(value, dict):
        members = (f"{inline(key, in_flow=True)}: {inline(inner, in_flow=True)}" for key, inner in value.items())
        return "{" + ", ".join(members) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(inline(item, quote, in_flow=True) for item in value) + "]"
    if not isinstance(value, str):
        # YAML 1.1 takes an exponent for a number only after a decimal point.
        return re.sub(r"\A(-?\d+)e", r"\1.0e", json.dumps(value))
    if quote == "'" and "\n" not in value and not _UNPRINTABLE.search(value):
        return "'" + value.replace("'", "''") + "'"
    if not quote and _may_be_plain(value) and not (in_flow and _FLOW_SIGNS.search(value)):
        return value
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def _may_be_plain(text: str) -> bool:
    if not text or _NEEDS_QUOTES.search(text) or _UNPRINTABLE.search(text):
        return False
    tag = Resolver().resolve(ScalarNode, text, (True, False))  # type: ignore[no-untyped-call]
    return tag == _TEXT_TAG and resolve(text, None, True) == text
