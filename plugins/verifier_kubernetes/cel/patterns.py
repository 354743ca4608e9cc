"""`find` and `findAll`, in the RE2 syntax that Go and `matches` use."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from verifier.plugin import EvidenceError
from verifier_kubernetes.cel.values import typed

# A longer list would not fit within the limit on what an expression builds, so the search ends there.
_MAX_MATCHES = 2**19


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
    matches = list(islice(found, limit if 0 <= typed(limit, int) < _MAX_MATCHES else _MAX_MATCHES))
    if len(matches) == _MAX_MATCHES:
        raise EvidenceError(f"findAll() reached the limit of {_MAX_MATCHES:,} matches")
    return matches


CALLS: dict[str, Callable[..., Any]] = {
    ".find": lambda text, pattern: "".join(_find_all(text, pattern, 1)),
    ".findAll": _find_all,
}
