"""Work that many renders of one run need, and that only the first of them does."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from verifier.plugin import InputError, Problem
from verifier_kubernetes.sources.renderer import Renderer

_T = TypeVar("_T")


@dataclass(repr=False)
class _Work:
    lock: threading.Lock = field(default_factory=threading.Lock)
    results: list[Any] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


# The copies of one renderer share its `capabilities`, so the results last as long as that renderer and no longer.
_by_run: WeakKeyDictionary[object, dict[Hashable, _Work]] = WeakKeyDictionary()
_lock = threading.Lock()


def once(renderer: Renderer, key: Hashable, make: Callable[[], _T]) -> _T:
    """A failure is shared too, so that a server that does not answer is waited for only once."""
    with _lock:
        work = _by_run.setdefault(renderer.capabilities, {}).setdefault(key, _Work())
    with work.lock:
        if not (work.results or work.problems):
            try:
                work.results.append(make())
            except InputError as error:
                work.problems = error.problems
    if work.problems:
        raise InputError(work.problems)
    result: _T = work.results[0]
    return result
