"""JSON for programs, laid out so that `grep` and `diff` work on it too."""

from __future__ import annotations

import json
import math
import re
from typing import Any

from verifier.formats.report import report_to_json
from verifier.model.report import Report

# No `indent`: with it, Python leaves its C encoder.
_ENCODER = json.JSONEncoder(allow_nan=False)
_CI_COMMAND = re.compile(r"(##[A-Za-z]*)\[")


def render_json(report: Report) -> str:
    return dump_json(report_to_json(report))


def dump_json(data: dict[str, Any]) -> str:
    """ASCII, in the order given, with a line for each top-level key and for each item of a top-level list."""
    members = ",\n".join(f"  {_encoded(str(key))}: {_member(value)}" for key, value in data.items())
    return _inert(f"{{\n{members}\n}}\n") if data else "{}\n"


def json_line(data: dict[str, Any]) -> str:
    """The same on one line, for a stream of documents."""
    return _inert(_encoded(data)) + "\n"


def _inert(text: str) -> str:
    # `#` only occurs inside strings, where the escape reads back as the same text.
    return _CI_COMMAND.sub(r"\1\\u005b", text)


def _member(value: Any) -> str:
    if isinstance(value, list) and value:
        return "[\n    " + ",\n    ".join(map(_encoded, value)) + "\n  ]"
    return _encoded(value)


def _encoded(value: Any) -> str:
    try:
        return _ENCODER.encode(value)
    except ValueError:
        return _ENCODER.encode(_finite(value))


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become strings."""
    if isinstance(value, dict):
        return {key: _finite(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value
