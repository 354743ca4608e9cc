"""Objects that no file holds, but that a part of another object stands for."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass

from verifier.plugin import Entry, parse
from verifier_kubernetes.gitops.application import Application
from verifier_kubernetes.gitops.context import RenderContext
from verifier_kubernetes.nodes import Node


@dataclass(frozen=True, slots=True)
class _Part:
    """The origin of what stands at `path` in a declared object."""

    whole: Entry
    path: Sequence[str]

    @property
    def file(self) -> str:
        return self.whole.origin.file if self.whole.origin else str(self.whole.id)

    @property
    def line(self) -> int | None:
        return self.line_of(())

    def line_of(self, path: Sequence[str | int]) -> int | None:
        return self.whole.origin.line_of([*self.path, *path]) if self.whole.origin else None


def standing_for(value: Node, maker: Application, path: Sequence[str], context: RenderContext, namespace: str) -> Entry:
    """The entry of an object, which cites that part of its maker."""
    [entry] = context.entries(parse(json.dumps(value), f"<what {maker.id} makes>"), namespace)
    entry.origin = _Part(maker.entry, path)
    return entry
