"""Helm's `--set` syntax, applied to values in memory."""

from __future__ import annotations

import re
from typing import Any

from verifier_kubernetes.charts.integers import marked

_NAME = r"(?:\\.|[^\\=\[,.])+"
_STEP = re.compile(rf"({_NAME})|\[(\d+)]", re.DOTALL)
_KEY = re.compile(rf"{_NAME}(?:\[\d{{1,5}}]|\.{_NAME})*+=", re.DOTALL)
_LIST = re.compile(r"\{((?:\\.|[^\\}])*+)},?", re.DOTALL)
_SCALAR = re.compile(r"(?!\{)((?:\\.|[^\\,])*+)\\?,?", re.DOTALL)
_ITEM = re.compile(r"((?:\\.|[^\\,])*+),", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_INTEGER = re.compile(r"0|(?!0)[+-]?[0-9]{1,19}")
_WORDS = {"true": True, "false": False, "null": None}
_INTEGERS = range(-(2**63), 2**63)
_LAST_INDEX, _MOST_STEPS = 65536, 64


def assign(values: dict[str, Any], line: str, *, as_text: bool) -> None:
    """Apply a line such as `a.b[0]=c,d={e,f}` to `values`. Raises ValueError where Helm refuses the line."""

    def typed(written: str) -> Any:
        plain = _ESCAPE.sub(r"\1", written)
        if not as_text and _INTEGER.fullmatch(plain) and int(plain) in _INTEGERS:
            return marked(int(plain))
        return plain if as_text else _WORDS.get(plain.lower(), plain)

    position = 0
    while position < len(line):
        if not (key := _KEY.match(line, position)):
            raise ValueError("a key has no value")
        if found := _LIST.match(line, key.end()):
            value: Any = list(map(typed, _ITEM.findall(found[1] + ",")))
        elif found := _SCALAR.match(line, key.end()):
            value = typed(found[1])
        else:
            raise ValueError("a list does not end")
        steps = [int(index) if index else _ESCAPE.sub(r"\1", name) for name, index in _STEP.findall(key[0][:-1])]
        if len(steps) > _MOST_STEPS or any(isinstance(step, int) and step > _LAST_INDEX for step in steps):
            raise ValueError("a key is nested too deeply, or has too large an index")
        _put(values, steps, value)
        position = found.end()


def _put(holder: Any, steps: list[str | int], value: Any) -> None:
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        if isinstance(step, int):
            holder += [None] * (step + 1 - len(holder))
        if following is None:
            holder[step] = value
            return
        kind = list if isinstance(following, int) else dict
        if isinstance(step, str):
            holder.setdefault(step, kind())
        elif holder[step] is None or (kind is dict and not isinstance(holder[step], dict)):
            holder[step] = kind()
        holder = holder[step]
        if not isinstance(holder, kind):
            raise ValueError("the path leads through a value of another type")
