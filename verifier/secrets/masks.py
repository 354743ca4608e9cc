"""The form in which a value may be shown: plain JSON, with secrets and credentials left out."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from verifier.model.opaque import MASK as MASK
from verifier.model.opaque import Opaque, Sealed, Unknowable, outlines_differ
from verifier.model.schema import ABSENT
from verifier.secrets.forms import Span, spans_in
from verifier.secrets.names import Hint, field_name, hint_of, is_credential, is_no_value, item_name

_REFERENCE = re.compile(r"(\$\([A-Z_][A-Z0-9_]*\))")
_PLACEHOLDERS = (str(Sealed()), str(Unknowable("", "")))


def shown_value(value: Any, name: str = "") -> Any:
    """`name` is the field or variable that holds the value. What was not sealed at load is masked by the same rules."""
    if isinstance(value, str):
        return masked_text(value, name)
    if value is None or value is ABSENT:
        return None
    if isinstance(value, bool):
        return value
    if isinstance(value, int | float):
        return MASK if is_credential(name, str(value)) else value
    if isinstance(value, dict):
        return {str(key): shown_value(inner, field_name(value, str(key), name)) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [shown_value(item, item_name(value, index, name)) for index, item in enumerate(value)]
    if isinstance(value, datetime):
        return value.isoformat()
    return str(value) if isinstance(value, Opaque | timedelta) else f"({type(value).__name__})"


def names_a_credential(name: str) -> bool:
    return hint_of(name) >= Hint.TOKEN


def masked_text(text: str, name: str = "") -> str:
    return without(text, credentials_in(text, name))


def credentials_in(text: str, name: str = "") -> list[Span]:
    return [(0, len(text))] if is_credential(name, text) else spans_in(text)


def without(text: str, spans: Iterable[Span]) -> str:
    """The text with the spans masked. Line breaks are kept, so that a finding can say which line changed."""
    parts, done = [], 0
    for start, end in _merged(spans):
        parts += [text[done:start], "\n".join(map(_masked_line, text[start:end].split("\n")))]
        done = end
    return "".join([*parts, text[done:]]) if parts else text


def may_equal(secret: Sealed, value: object) -> bool:
    """False where what is readable of a credential shows that it is not this value."""
    if secret.outline is None or type(value) is int:
        return True
    return isinstance(value, str) and not is_no_value(value) and not outlines_differ(secret.outline, value)


def hides_something(shown: Any) -> bool:
    """Whether a shown value may stand for more than one real one."""
    if isinstance(shown, dict | list):
        return any(map(hides_something, shown.values() if isinstance(shown, dict) else shown))
    return isinstance(shown, str) and (MASK in shown or shown in _PLACEHOLDERS)


def _masked_line(line: str) -> str:
    """A reference to a variable stays, since it decides whether the order of variables counts."""
    indent, rest = line[: len(line) - len(line.lstrip())], _REFERENCE.split(line.lstrip())
    return indent + "".join(part if at % 2 or not part else MASK for at, part in enumerate(rest))


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
