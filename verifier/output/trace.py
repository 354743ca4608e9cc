"""The value of an expression, and the values of its parts."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from verifier.authoring.trace import TracedPart
from verifier.output.text import plain_lines, shortened

_WIDTH = 120


def render_trace(step: TracedPart) -> str:
    """A line for each part, indented below the part that uses it."""
    return plain_lines(_lines(step, ""))


def trace_to_json(step: TracedPart) -> dict[str, Any]:
    outcome = {"value": step.value} if step.error is None else {"error": step.error}
    rest = {"parts": [*map(trace_to_json, step.parts)], "leftOut": step.left_out}
    return {"expression": step.expression} | outcome | {key: each for key, each in rest.items() if each}


def _lines(step: TracedPart, indent: str) -> Iterator[str]:
    written = " ".join(line.strip() for line in step.expression.splitlines())
    value = shortened(json.dumps(step.value, ensure_ascii=False), _WIDTH)
    yield f"{indent}{shortened(written, _WIDTH)} => {value if step.error is None else f'error: {step.error}'}"
    for part in step.parts:
        yield from _lines(part, f"{indent}  ")
    if step.left_out:
        yield f"{indent}  ... {step.left_out:,} more"
