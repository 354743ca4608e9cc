"""Words and here-documents for a POSIX shell, in which any text stays text. Each word is one line of ASCII."""

from __future__ import annotations

import json
import re
import shlex
from typing import Any

NEWLINE_VARIABLE = "newline='\n'"
"""A script must set this if a word has a line break, since a command substitution would drop it."""

# A CI runner may obey what follows `##`, so that is never printed as it is.
_UNPRINTABLE = re.compile(r"(\n|[^ -~\n]+|#(?=#))")
_NEEDS_ESCAPE = re.compile(r"[^\n -~]|#(?=#)")
_ONE_LINE = 116


def word(text: str) -> str:
    parts = _UNPRINTABLE.split(text)
    return "".join(_spelt(part) if at % 2 else shlex.quote(part) for at, part in enumerate(parts) if part) or "''"


def _spelt(text: str) -> str:
    if text == "\n":
        return '"$newline"'
    octal = "".join(f"\\{byte:03o}" for byte in text.encode(errors="replace"))
    return f"\"$(printf '{octal}')\""


def json_lines(value: Any) -> list[str]:
    """JSON with a line for each item or key at the top. No line is a bare word, so none can end a here-document."""
    whole = _json(value)
    if len(whole) <= _ONE_LINE or not isinstance(value, list | dict):
        return [whole]
    if isinstance(value, list):
        parts = list(map(_json, value))
    else:
        parts = [f"{_json(key)}: {_json(inner)}" for key, inner in value.items()]
    return [whole[0], *(f"  {part}," for part in parts[:-1]), f"  {parts[-1]}", whole[-1]]


def _json(value: Any) -> str:
    # A character beyond U+FFFF stays as it is, because readers that take JSON for YAML refuse surrogate pairs.
    text = json.dumps(value, ensure_ascii=False)
    return _NEEDS_ESCAPE.sub(lambda found: found[0] if found[0] > "\uffff" else f"\\u{ord(found[0]):04x}", text)
