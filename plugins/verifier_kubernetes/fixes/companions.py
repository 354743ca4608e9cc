"""What is no finding, but must be undone with one for the object to match its declaration afterwards."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from verifier.plugin import ABSENT, Item, Mismatch, Path, format_path, shown_value
from verifier_kubernetes.nodes import child, sequence


def with_companions(mismatches: Sequence[Mismatch]) -> list[Mismatch]:
    found = (each for mismatch in mismatches for each in (*_defaults(mismatch), *_order(mismatch)))
    return [*mismatches, *{format_path(each.path): each for each in found}.values()]


def below(value: Any, at: str | int | None) -> Any:
    if isinstance(value, list) and isinstance(at, int):
        return value[at] if at < len(value) else None
    return value.get(at) if isinstance(value, dict) else None


def _defaults(mismatch: Mismatch) -> Iterator[Mismatch]:
    """A default that came with the edit, and that would keep it from being undone."""
    path = mismatch.path
    if path[-1] == "serviceAccountName" and mismatch.desired is ABSENT:
        field = "serviceAccount"  # The server would fill the name in again from this older spelling.
    elif path[-2:] in (("strategy", "type"), ("updateStrategy", "type")):
        field = "rollingUpdate"  # The server refuses it beside any other type.
    else:
        return
    declared, live = _sides(mismatch, (*path[:-1], field))
    if mismatch.pair.facts.get("builtin") and declared is None and live is not None:
        secret = shown_value(live, field) != live
        yield Mismatch(mismatch.finding, mismatch.pair, (*path[:-1], field), observed=live, secret=secret)


def _order(mismatch: Mismatch) -> Iterator[Mismatch]:
    """The order of variables counts again once a reference or a repeated name is put back."""
    path = mismatch.path[:-1] if isinstance(mismatch.path[-1], Item) else mismatch.path[:-2]
    if path[-1:] != ("env",) or mismatch.desired is ABSENT or isinstance(item := mismatch.path[len(path)], str):
        return
    declared, live = map(sequence, _sides(mismatch, path))
    if not live or (item.keys and "$(" not in str(shown_value(mismatch.desired))):
        return
    waiting: dict[str, deque[int]] = defaultdict(deque)
    for position, variable in enumerate(live):
        waiting[str(child(variable).get("name"))].append(position)
    queues = (waiting[str(child(variable).get("name"))] for variable in declared)
    partners = [(position, queue.popleft() if queue else None) for position, queue in enumerate(queues)]
    yield replace(mismatch, path=path, desired=declared, observed=live, reordered=True, partners=partners)


def _sides(mismatch: Mismatch, path: Path) -> tuple[Any, Any]:
    declared: Any = mismatch.pair.desired and mismatch.pair.desired.value
    live: Any = mismatch.pair.observed[0].value
    for step in path:
        one, other = (step, step) if isinstance(step, str) else (step.desired_index, step.observed_index)
        declared, live = below(declared, one), below(live, other)
    return declared, live
