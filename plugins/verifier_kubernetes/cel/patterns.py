"""`find` and `findAll`, in the RE2 syntax that Go and `matches` use."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from verifier.plugin import EvidenceError
from verifier_kubernetes.cel.values import typed


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> Any:
    import re2  # type: ignore[import-untyped]

    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    try:
        return re2.compile(pattern, options)
    except re2.error:
        raise EvidenceError("invalid regular expression") from None


def _matches(text: str, pattern: Any) -> Iterator[str]:
    """Go leaves out an empty match that touches the match before it."""
    end = -1
    for match in pattern.finditer(text):
        if match.end() != end:
            yield match[0]
        end = match.end()


def _find_all(text: Any, pattern: Any, limit: Any = -1) -> list[str]:
    found = _matches(typed(text, str), _compiled(typed(pattern, str)))
    return list(found if typed(limit, int) < 0 else islice(found, limit))


CALLS: dict[str, Callable[..., Any]] = {
    ".find": lambda text, pattern: "".join(_find_all(text, pattern, 1)),
    ".findAll": _find_all,
}
