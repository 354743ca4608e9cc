"""What stands for a large value in a record: its beginning, its size and its digest."""

from __future__ import annotations

import json
import re
from typing import Any

from verifier.model.digest import digest
from verifier.secrets.masks import MASK, hides_something

_LARGEST, _BEGINNING = 1024, 200
_ENDING = re.compile(r"\.\.\. \([\d,]+ characters, sha256:[0-9a-f]{64}\)\Z")


def excerpt(shown: Any) -> Any:
    """A small value is returned as it is. Pass only what is safe to show, since the digest has no key."""
    text = shown if isinstance(shown, str) else json.dumps(shown, sort_keys=True, ensure_ascii=False, default=str)
    if len(text) <= _LARGEST:
        return shown
    # The excerpt must still show that a part of the value is hidden.
    hidden = f" {MASK}" if hides_something(shown) else ""
    return f"{text[:_BEGINNING]}{hidden}... ({len(text):,} characters, {digest(shown)})"


def is_excerpt(value: object) -> bool:
    return isinstance(value, str) and bool(_ENDING.search(value))
