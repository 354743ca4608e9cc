"""The declared objects of one release, completed from its records."""

from __future__ import annotations

import json
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from verifier.plugin import ABSENT, Entry, InputError, Sealed, Sealer
from verifier_kubernetes.hooks import is_hook, is_kept, lasting, runs_on_upgrade
from verifier_kubernetes.records.merge import UNTRIED, Row, Undecided, merged
from verifier_kubernetes.releases import FROM_RECORD, Release
from verifier_kubernetes.sources.templates import Rewrite
from verifier_kubernetes.sources.trials import Series, Trial, Trials, recipe_of
from verifier_kubernetes.sources.variation import is_in_doubt

if TYPE_CHECKING:
    from verifier_kubernetes.records.contents import Contents
    from verifier_kubernetes.records.history import Record

Remake = Callable[["Record", Rewrite, bool], list[Entry]]
"""Renders the chart and values of a record; as an install if the flag is set."""


@dataclass
class Completed:
    """Each object is known by its label."""

    entries: list[Entry] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    """The chart chose not to render them."""
    hooks: list[str] = field(default_factory=list)
    """Hooks whose object must exist."""
    aged: list[str] = field(default_factory=list)
    """Hooks that only an install runs, where the record of the install is gone."""


class Completion:
    """Notes on `declared` which of them the record bears on. It holds secrets, and lives only in memory."""

    def __init__(
        self,
        release: Release,
        trials: Trials,
        declared: Sequence[Entry],
        remake: Remake,
        read: Callable[[bytes], list[Entry]],
    ) -> None:
        self.release, self.read = release, read
        self._trials, self._remake = trials, remake
        self._slots = {id(trial): trials.by_slot(trial.entries) for trial in self._every_trial()}
        self._open: dict[Hashable, Entry] = {}
        self._done: dict[tuple[Any, ...], Completed] = {}
        for slot, entry in trials.by_slot(declared).items():
            if (needs := is_in_doubt(entry)) or is_hook(entry):
                note = {"release": list(release), "label": "/".join(entry.id), "needs": needs}
                entry.notes = entry.notes | {FROM_RECORD: note}
                self._open[slot] = entry
        self._labels = {slot: entry.notes[FROM_RECORD]["label"] for slot, entry in self._open.items()}
        self._doubted = {slot for slot, entry in self._open.items() if entry.notes[FROM_RECORD]["needs"]}

    def __bool__(self) -> bool:
        return bool(self._open)

    def recipes(self, sealer: Sealer) -> dict[str, Sealed]:
        """What was completed for a snapshot holds only while the files say the same about that object."""
        both = (self._trials.upgrade, self._trials.install)
        return {
            label: sealer.seal(recipe_of([self._forms(series, slot) for series in both]).hex().encode())
            for slot, label in self._labels.items()
        }

    def completed(self, contents: Contents) -> Completed:
        """Raises UnreadableRecord. A run that waits asks again and again, mostly about the same records."""
        state = tuple(record.stored["metadata"].get("resourceVersion") for record in contents.history)
        if state not in self._done:
            self._done = {state: self._complete(contents)}
        return self._done[state]

    def _complete(self, contents: Contents) -> Completed:
        result, remade = Completed(), cache(self._remade)
        objects = cache(lambda record: self._trials.by_slot(contents.objects(record)))
        for slot, label in self._labels.items():
            sample = next((each[slot] for each in self._slots.values() if slot in each), self._open[slot])
            record, stored = contents.latest, objects(contents.latest).get(slot)
            if is_hook(sample):
                ran = contents.last_runs.get((stored or sample).id)
                result.hooks += [label] if ran or (not stored and runs_on_upgrade(sample)) else []
                if not (ran or runs_on_upgrade(sample) or contents.is_whole):
                    result.aged.append(label)
                    continue
                record = ran or record
            elif not stored and is_kept(sample):
                record = next((each for each in contents.history if slot in objects(each)), record)
            # No upgrade touches these, so they stay as their own revision made them.
            is_left = record is not contents.latest and not (stored and runs_on_upgrade(sample))
            stored = objects(record).get(slot)
            if stored and is_left:
                result.entries += self._entries(stored.written, label, record)
            elif slot in self._doubted and (stored or contents.is_whole or not is_kept(sample)):
                install = contents.was_install(record)
                with suppress(Undecided):
                    value = self._merged(slot, stored, install, partial(remade, record, install))
                    result.absent += [label] if value is ABSENT else []
                    result.entries += [] if value is ABSENT else self._entries(value, label, record)
        return result

    def _merged(
        self,
        slot: Hashable,
        stored: Entry | None,
        install: bool,
        remade: Callable[[Rewrite], dict[Hashable, Entry] | None],
    ) -> Any:
        series = self._trials.install if install else self._trials.upgrade
        forms = self._forms(series, slot)
        rows = []
        for index, (trial, entry) in enumerate(forms):
            shows_nothing = index and _written(entry) == _written(forms[0][1])
            objects = remade(trial.rewrite) if trial.rewrite and not shows_nothing else None
            counterpart = UNTRIED if objects is None else _written(objects.get(slot))
            rows.append(Row(_written(entry), counterpart, trial.repeats))
        if rows[0].remade is UNTRIED or (stored and all(row.remade in (ABSENT, UNTRIED) for row in rows)):
            rows = [row._replace(remade=UNTRIED) for row in rows]
        value = merged(rows, _written(stored))
        if any(each is self._open[slot] for each in self._trials.touched(series, list(self._open.values()))):
            seen, value = value, merged(rows, _written(stored), blind=True)
            if value != seen and "/charts/" in self._open[slot].cited.get("template", ""):
                raise Undecided  # The files of a subchart may have changed just as well.
        return value

    def _remade(self, record: Record, install: bool, rewrite: Rewrite) -> dict[Hashable, Entry] | None:
        try:
            return self._trials.by_slot(lasting(self._remake(record, rewrite, install)))
        except InputError:
            return None

    def _entries(self, value: Any, label: str, record: Record) -> list[Entry]:
        try:
            (entry,) = self.read(json.dumps(value).encode())
        except (InputError, ValueError):
            return []
        return [Entry(entry.id, entry.value, None, {"record": str(record)}, {"label": label})]

    def _forms(self, series: Series, slot: Hashable) -> list[tuple[Trial, Entry | None]]:
        return [(trial, self._slots[id(trial)].get(slot)) for trial in series.trials]

    def _every_trial(self) -> Iterator[Trial]:
        yield from self._trials.upgrade.trials
        yield from self._trials.install.trials


def _written(entry: Entry | None) -> Any:
    return entry.written if entry else ABSENT
