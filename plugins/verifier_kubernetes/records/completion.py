"""Fill in the parts of a release's objects that no render can reproduce, from Helm's records of that release."""

from __future__ import annotations

import json
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from verifier.plugin import ABSENT, Declaration, Entry, InputError, Sealed, Sealer
from verifier_kubernetes.charts.templates import Rewrite
from verifier_kubernetes.charts.trials import Series, Trial, Trials, recipe_of
from verifier_kubernetes.charts.variation import is_in_doubt
from verifier_kubernetes.objects.helm_hooks import is_hook, is_kept, is_passing, lasting, passing, runs_on_upgrade
from verifier_kubernetes.objects.helm_releases import FROM_RECORD, Release
from verifier_kubernetes.records.merge import UNTRIED, RecordTrust, TrialPlace, Undecided, merged
from verifier_kubernetes.records.outcome import passing_label

if TYPE_CHECKING:
    from verifier_kubernetes.records.history import Contents, ReleaseRecord

Remake = Callable[["ReleaseRecord", Rewrite, bool], list[Entry]]
"""Renders the chart and values of a record. The flag asks for an install instead of an upgrade."""
Objects = dict[Hashable, Entry]


class _Revision(NamedTuple):
    record: ReleaseRecord
    objects: Objects
    series: Series
    """The trials of the files as an install if this revision was one, or else as an upgrade."""
    remade: Callable[[Rewrite], Objects | None]
    """Renders the record's own chart and values with a trial's stand-ins."""


@dataclass
class Completed:
    """What the records showed. The lists name objects by their label, which stays the same between runs."""

    entries: list[Entry] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    """Objects that the chart may leave out, and did leave out when it was deployed."""
    hooks: list[str] = field(default_factory=list)
    """Hooks whose object must exist."""
    aged: list[str] = field(default_factory=list)
    """Hooks that only an install runs, where the record of the install is gone."""
    undeployed: list[str] = field(default_factory=list)
    """Hooks that leave no object, and that Helm stored otherwise than the files have them."""
    left: list[list[str]] = field(default_factory=list)
    """The ids of all that the release's hooks made and left."""


class Completion:
    """Completes one release. It holds secrets, and lives only in memory.

    Creating it adds the note FROM_RECORD to each declared entry that a record may complete.
    """

    def __init__(
        self,
        release: Release,
        trials: Trials,
        declared: Sequence[Entry],
        remake: Remake,
        read: Callable[[bytes], list[Entry]],
        *,
        patched: bool,
    ) -> None:
        self._patched = patched
        # A template of the top chart may include one of a subchart.
        has_subcharts = any(name.startswith("charts/") for name in trials.chart.files)
        self._trust = RecordTrust.TEXT if patched or has_subcharts else RecordTrust.REMAKE
        self.release, self.read = release, read
        self._trials, self._remake = trials, remake
        every_trial = (*trials.upgrade.trials, *trials.install.trials)
        self._rendered = {id(trial): trials.by_slot(trial.entries) for trial in every_trial}
        self._declared = trials.by_slot(declared)
        self._labels: dict[Hashable, str] = {}
        self._open: set[Hashable] = set()
        touched = {entry.id for entry in trials.touched(declared)}
        self._touched = {slot for slot, entry in self._declared.items() if entry.id in touched}
        self._done: dict[tuple[Any, ...], Completed] = {}
        for slot, entry in self._declared.items():
            if (needs := is_in_doubt(entry)) or trials.looks_up(entry):
                self._open.add(slot)
            if is_passing(entry):
                self._labels[slot] = passing_label(release, entry.id.name)
            elif slot in self._open or is_hook(entry):
                self._labels[slot] = label = "/".join(entry.id)
                entry.notes = entry.notes | {FROM_RECORD: {"release": list(release), "label": label, "needs": needs}}

    def recipes(self, sealer: Sealer) -> dict[str, Sealed]:
        """A sealed hash of what the files say about each object.

        A snapshot's completions hold while it stays the same.
        """
        both = (self._trials.upgrade, self._trials.install)
        return {
            label: sealer.seal(recipe_of([self._forms(series, slot) for series in both]).hex().encode())
            for slot, label in self._labels.items()
        }

    def completed(self, contents: Contents) -> Completed:
        """Raises UnreadableRecord. The result is cached, because a run that waits asks about the same records often."""
        state = tuple(record.stored["metadata"].get("resourceVersion") for record in contents.history)
        if state not in self._done:
            self._done = {state: self._complete(contents)}
        return self._done[state]

    def _complete(self, contents: Contents) -> Completed:
        result = Completed(left=[list(id) for id in contents.left_by_hooks()])
        if not self._labels:
            return result

        @cache
        def view(record: ReleaseRecord) -> _Revision:
            install = contents.was_install(record)
            series = self._trials.install if install else self._trials.upgrade
            objects = self._trials.by_slot([*contents.objects(record), *contents.passing_hooks(record)])
            return _Revision(record, objects, series, cache(partial(self._remade, record, install)))

        latest = view(contents.latest)
        for slot, label in self._labels.items():
            sample = next((each[slot] for each in self._rendered.values() if slot in each), self._declared[slot])
            source, stored = latest, latest.objects.get(slot)
            if is_passing(sample):
                result.undeployed += [label] if self._is_deployed(slot, latest) is False else []
                continue
            if is_hook(sample):
                ran = contents.last_runs.get((stored or sample).id)
                result.hooks += [label] if ran or not stored else []
                if stored and not (ran or runs_on_upgrade(sample) or contents.is_whole):
                    result.aged.append(label)
                    continue
                source = view(ran) if ran else latest
            elif not stored and is_kept(sample):
                source = next((each for each in map(view, contents.history) if slot in each.objects), latest)
            is_older = source is not latest and slot in source.objects and not (stored and runs_on_upgrade(sample))
            if is_older and self._is_deployed(slot, latest):
                # The latest revision deployed these files without touching the object, so it is still as the older
                # revision made it.
                result.entries += self._entries(source.objects[slot].written, label, source.record)
            elif slot in self._open and (slot in source.objects or contents.is_whole or not is_kept(sample)):
                with suppress(Undecided):
                    value = self._merged(slot, source)
                    result.absent += [label] if value is ABSENT else []
                    result.entries += [] if value is ABSENT else self._entries(value, label, source.record)
        for slot, stored in latest.objects.items():
            with suppress(Undecided):
                result.entries += (
                    [] if slot in self._declared or is_passing(stored) else self._named_by_lookup(stored, latest)
                )
        return result

    def _is_deployed(self, slot: Hashable, source: _Revision) -> bool | None:
        """Whether that revision rendered the same object as the files do, or None if the records cannot tell."""
        try:
            return bool(self._merged(slot, source) == _written(source.objects.get(slot)))
        except Undecided:
            return None

    def _merged(self, slot: Hashable, source: _Revision) -> Any:
        forms, stored = self._forms(source.series, slot), _written(source.objects.get(slot))
        if all(_written(entry) == stored for _, entry in forms):
            return stored
        rows = []
        for index, (trial, entry) in enumerate(forms):
            shows_nothing = index and _written(entry) == _written(forms[0][1])
            objects = source.remade(trial.rewrite) if trial.rewrite and not shows_nothing else None
            remade = UNTRIED if objects is None else _written(objects.get(slot))
            rows.append(
                TrialPlace(_written(entry), remade, trial.repeats, bool(trial.rewrite and trial.rewrite.is_loose))
            )
        is_lost = stored is not ABSENT and all(row.remade in (ABSENT, UNTRIED) for row in rows)
        if is_lost or rows[0].remade is UNTRIED:
            rows = [row._replace(remade=UNTRIED) for row in rows]
        entry = self._declared[slot]
        in_subchart = "/charts/" in entry.cited.get("template", "")
        value = merged(rows, stored, self._trust)
        if slot in self._touched or (self._trials.looks_up(entry) and rows[0].remade is not UNTRIED):
            seen, value = value, merged(rows, stored, RecordTrust.BLIND)
            if value != seen and (in_subchart or self._patched):
                # The record lacks the subchart or the patches, so a change in those could explain the difference too.
                raise Undecided
        return value

    def _named_by_lookup(self, stored: Entry, source: _Revision) -> list[Entry]:
        """Match a stored object that the chart named after something that `lookup` found.

        A chart may render one object for each thing that it finds. A trial renders just one, under a made-up name.
        """
        rows, label, ids = [], None, set()
        for trial in source.series.trials:
            for slot, entry in self._rendered[id(trial)].items():
                is_alike = entry.id[:2] == stored.id[:2] and entry.cited.get("template") == stored.cited.get("template")
                if is_alike and trial.rewrite and trial.rewrite.names_after_found(entry.id):
                    remade = source.remade(trial.rewrite)
                    rows.append(TrialPlace(entry.written, UNTRIED if remade is None else _written(remade.get(slot))))
                    label = label or self._labels.get(slot)
                    ids.add(entry.id)
                    break
        if label is None or len(ids) == 1:
            return []
        return self._entries(merged(rows, stored.written, RecordTrust.REMAKE), label, source.record)

    def _remade(self, record: ReleaseRecord, install: bool, rewrite: Rewrite) -> Objects | None:
        try:
            entries = self._remake(record, rewrite, install)
        except InputError:
            return None
        return self._trials.by_slot([*lasting(entries), *passing(entries)])

    def _entries(self, value: Any, label: str, record: ReleaseRecord) -> list[Entry]:
        try:
            (entry,) = self.read(json.dumps(value).encode())
        except (InputError, ValueError):
            return []
        return [Entry(entry.id, entry.value, None, {"record": str(record)}, {"label": label})]

    def _forms(self, series: Series, slot: Hashable) -> list[tuple[Trial, Entry | None]]:
        return [(trial, self._rendered[id(trial)].get(slot)) for trial in series.trials]


@dataclass(slots=True)
class Rendered(Declaration):
    """A declaration that was rendered in this run."""

    completions: dict[Release, Completion] = field(default_factory=dict, repr=False, compare=False)
    """They serve a live read in the same run, and are never stored."""


def _written(entry: Entry | None) -> Any:
    return entry.written if entry else ABSENT
