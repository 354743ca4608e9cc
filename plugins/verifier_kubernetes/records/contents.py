"""The objects in the records of one release."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache, cached_property

from verifier.plugin import Entry, InputError, ResourceId
from verifier_kubernetes.hooks import lasting, passing
from verifier_kubernetes.openapi import Node, child, text
from verifier_kubernetes.records.history import ReleaseRecord, UnreadableRecord


class Contents:
    """`history` has the newest record first. Raises UnreadableRecord."""

    def __init__(self, history: Sequence[ReleaseRecord], read: Callable[[bytes], list[Entry]]) -> None:
        self.history, self.latest = history, history[0]
        self._read = read
        self._everything = cache(self._everything_in)
        self._hooks = cache(self._hooks_of)

    @property
    def is_whole(self) -> bool:
        """Helm drops the oldest records."""
        return self.history[-1].is_install

    @cached_property
    def last_runs(self) -> dict[ResourceId, ReleaseRecord]:
        """The revision that made each hook's object. A rollback repeats an old revision's times, and runs few hooks."""
        runs = [(at, entry.id, each) for each in self.history for entry, at in self._hooks(each) if at is not None]
        return {id: record for _, id, record in sorted(runs, key=lambda run: run[0])}

    def was_install(self, record: ReleaseRecord) -> bool:
        """A rollback brings back what an earlier revision rendered."""
        return any(each.is_install and each.manifest == record.manifest for each in (record, self.history[-1]))

    def objects(self, record: ReleaseRecord) -> list[Entry]:
        return lasting(self._everything(record))

    def passing_hooks(self, record: ReleaseRecord) -> list[Entry]:
        return passing(self._everything(record))

    def left_by_hooks(self) -> list[ResourceId]:
        """Helm neither marks these objects as the release's, nor removes them when the chart drops the hook."""
        staying = cache(lambda record: {entry.id for entry in lasting([each for each, _ in self._hooks(record)])})
        return sorted(id for id, record in self.last_runs.items() if id in staying(record))

    def _everything_in(self, record: ReleaseRecord) -> list[Entry]:
        return [*self._entries(record, record.manifest), *(entry for entry, _ in self._hooks(record))]

    def _hooks_of(self, record: ReleaseRecord) -> list[tuple[Entry, float | None]]:
        return [
            (entry, _start_of(child(hook, "last_run")))
            for hook in record.hooks
            for entry in self._entries(record, f"# Source: {text(hook.get('path'))}\n{text(hook.get('manifest'))}")
        ]

    def _entries(self, record: ReleaseRecord, manifest: str) -> list[Entry]:
        try:
            return self._read(manifest.encode(errors="replace"))
        except InputError as error:
            first = error.problems[0]
            raise UnreadableRecord(
                f"the manifest of {record} cannot be read: {first.message}", first.next_step
            ) from None


def _start_of(run: Node) -> float | None:
    try:
        return datetime.fromisoformat(text(run.get("started_at"))).timestamp() if run.get("phase") else None
    except (ValueError, OverflowError):
        return None
