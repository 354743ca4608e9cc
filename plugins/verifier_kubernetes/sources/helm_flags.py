"""The flags that give Helm its values, and the values that they stand for."""

from __future__ import annotations

import json
import pathlib
import re
from collections.abc import Sequence
from typing import Any

SET_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}")
"""The texts that `--set` reads as integers."""

_KEY_STEP = re.compile(r"((?:\\.|[^.\\\[])+)|\[(\d{1,4})\]")
_SPECIAL, _ESCAPED = re.compile(r"[\\,{]"), r"\\\g<0>"


def nested(key: str, value: Any) -> dict[str, Any]:
    """The values that `--set` makes of one key."""
    for name, index in reversed(_KEY_STEP.findall(key)):
        value = [*[None] * int(index), value] if index else {re.sub(r"\\(.)", r"\1", name): value}
    return value if isinstance(value, dict) else {}


def values_flags(files: Sequence[pathlib.Path]) -> list[str]:
    # Helm reads this flag as a row of CSV.
    return ['--values="{}"'.format(str(file).replace('"', '""')) for file in files]


def set_flag(key: str, value: Any) -> str:
    if isinstance(value, str):
        # `--set-literal` would also take the key literally, with the backslash of an escaped dot.
        return f"--set-string={key}={_SPECIAL.sub(_ESCAPED, value)}"
    # JSON would turn an integer into a float.
    return f"--set{'' if isinstance(value, int) else '-json'}={key}={json.dumps(value)}"
