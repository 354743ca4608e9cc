"""A run that renders once and is judged many times, each time as a new run would be."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from copy import deepcopy
from dataclasses import replace

from verifier.domain.feed import Feed
from verifier.engine.evaluation import Case
from verifier.engine.memory import Memory
from verifier.model.errors import InputError
from verifier.model.sides import Declaration
from verifier.run.request import Request
from verifier.run.run import Run
from verifier.system.revisions import cite_revisions

_RENDER, _OBSERVATION = "render", "observation"


class RepeatedRun(Run):
    def __init__(self, request: Request, feed: Feed | None) -> None:
        """Raises InputError."""
        super().__init__(request)
        self._feed = feed
        self.memory = Memory() if feed else None
        if feed:
            self.domain.read_through(feed, request.question)
        try:
            with self._reading(_RENDER):
                _ = self.library, self.declaration
        except InputError:
            # This raises the problems of all inputs together. It reads no objects, so their changes stop counting.
            with self._reading(_OBSERVATION):
                self.case()
            raise
        if request.observed is None:
            cite_revisions(self.declaration.sources)

    @property
    def is_reusable(self) -> bool:
        """Whether the render still holds, as far as the target has a say. Files are for the caller to watch."""
        if self.request.observed is not None:
            return False
        return not (self._feed.is_outdated(_RENDER) if self._feed else self.declaration.rests_on_target)

    @contextmanager
    def next_case(self) -> Iterator[Case]:
        """Reads the target. Its secrets are forgotten after the block, and leave no mark on the render."""
        if not self._feed:
            self.reconnect()
        rendered, sealer = self.declaration, self.tools.sealer
        self.declaration = _copy_to_seal(rendered)
        try:
            with _rolled_back(sealer, self._credentials):
                with self._reading(_OBSERVATION):
                    case = self.case()
                # The checkout may have moved on, and its new commit is not the one that was rendered.
                for source, then in zip(self.declaration.sources, rendered.sources, strict=False):
                    if "revision" in then:
                        source["revision"] = then["revision"]
                yield replace(case, memory=self.memory)
        finally:
            self.declaration = rendered

    def _reading(self, purpose: str) -> AbstractContextManager[None]:
        return self._feed.reading(purpose) if self._feed else nullcontext()


def _copy_to_seal(declaration: Declaration) -> Declaration:
    """Sealing replaces an entry's value and notes, and edits its citations and `sealed_later` in place."""
    entries = [replace(entry, cited=dict(entry.cited)) for entry in declaration.entries]
    sources, warnings = [dict(source) for source in declaration.sources], list(declaration.warnings)
    sealed_later = set(declaration.sealed_later)
    return replace(declaration, entries=entries, sources=sources, warnings=warnings, sealed_later=sealed_later)


@contextmanager
def _rolled_back(*holders: object) -> Iterator[None]:
    """The block works on copies of these objects' attributes."""
    states = [vars(holder) for holder in holders]
    for holder, state in zip(holders, states, strict=True):
        holder.__dict__ = deepcopy(state, {id(each): each for each in holders})
    try:
        yield
    finally:
        for holder, state in zip(holders, states, strict=True):
            holder.__dict__ = state
