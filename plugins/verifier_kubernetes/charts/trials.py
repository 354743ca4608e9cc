"""Render a chart several times with different stand-ins, to learn which parts the files alone decide.

Each such render is a trial.
"""

from __future__ import annotations

import hashlib
import json
import posixpath
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from verifier.plugin import Entry, InputError, ResourceId
from verifier_kubernetes.charts.files import Chart, Copy
from verifier_kubernetes.charts.templates import (
    AS_WRITTEN,
    FOUND_SOMETHING,
    PINNED,
    SERVED,
    UNRECORDED,
    VARIATIONS,
    Rewrite,
)
from verifier_kubernetes.charts.variation import OPERATION, RANDOM, UNSTABLE, blur, doubt, is_renamed
from verifier_kubernetes.nodes import child
from verifier_kubernetes.objects.declared import UNREPRODUCIBLE
from verifier_kubernetes.objects.helm_hooks import is_from_crds, is_hook, is_passing, lasting, passing
from verifier_kubernetes.schemas.catalog import CRD

RenderChart = Callable[[Copy | None, bool], list[Entry]]
"""Renders the copy, or the chart itself for None. The flag asks for an install instead of an upgrade."""


class Trial(NamedTuple):
    entries: list[Entry]
    rewrite: Rewrite | None = None
    """None for a render of the chart as written, which may differ each time."""
    repeats: bool = False
    """Whether it repeats the first trial of its series."""


@dataclass(repr=False)
class Series:
    """The trials of an install, or of an upgrade."""

    trials: list[Trial] = field(default_factory=list)
    failed: list[Rewrite] = field(default_factory=list)


class Trials:
    """The trials of one release. It raises InputError if the chart cannot be rendered.

    `known` are renders of the unchanged chart, as an upgrade, that the caller already has.
    """

    _rewrites: Sequence[Rewrite] = (PINNED, *VARIATIONS)
    _outside_cause = RANDOM

    def __init__(
        self, chart: Chart, render: RenderChart, apis: Sequence[str] | None, known: Iterable[list[Entry]] = ()
    ) -> None:
        self.chart, self.apis, self._render = chart, apis, render
        self.words: set[str] = set()
        self._needs_copy = apis is not None and bool(chart.users(SERVED))
        self._known = [] if self._needs_copy else list(known)
        self._needs_lookup = False
        self._try()
        self._stable = {entry.id for entry in self.declared() if not is_renamed(entry)}

    def _try(self) -> None:
        chart = self.chart
        self._real, was_install = self._first_render()
        if chart.users(FOUND_SOMETHING.varies):
            self.words = chart.words.union(*(child(entry.value, "data") for entry in self._real))
        real = _varying(self._real)
        self.upgrade = self.install = self._series(None if was_install else real, install=False)
        if not self.upgrade.trials:
            self.upgrade = self.install = self._series(real, install=True)
        elif was_install or any(name in text for text in chart.texts.values() for name in ("IsInstall", "IsUpgrade")):
            self._try_install(real if was_install else None)

    def declared(self) -> list[Entry]:
        """The declared entries, with an Unknowable for each part that differs between the trials."""
        entries = self._blurred(self.upgrade)
        if self.install is not self.upgrade:
            blur(entries, self._blurred(self.install), OPERATION)
        # Helm creates the first copy of a CRD under `crds/`, and then applies a template that has it too.
        crds: dict[ResourceId, Entry] = {}
        for entry in filter(is_from_crds, self._real):
            crds.setdefault(entry.id, replace(entry))
        entries = [entry for entry in entries if entry.id not in crds or UNREPRODUCIBLE not in entry.notes]
        templated = {entry.id for entry in entries}
        return [*(entry for id, entry in crds.items() if id not in templated), *entries]

    def with_real_values(self, declared: Sequence[Entry]) -> None:
        """Set each entry's `written` from the real render, so that a deploy command gets no stand-ins."""
        real = self.by_slot(lasting(self._real))
        for slot, entry in self.by_slot(declared).items():
            entry.written = real[slot].written if slot in real else None

    def by_slot(self, entries: Iterable[Entry]) -> dict[Hashable, Entry]:
        """Index entries by their slot, which identifies an object in every render.

        The slot is the object's id. If its name is generated, the slot is its template and its position there.
        """
        found: dict[Hashable, Entry] = {}
        counts: Counter[Hashable] = Counter()
        for entry in entries:
            place = (entry.id[:3], entry.cited.get("template"))
            counts[place] += entry.id not in self._stable
            found[entry.id if entry.id in self._stable else (place, counts[place])] = entry
        return found

    def touched(self, entries: Sequence[Entry]) -> list[Entry]:
        """The entries that a failed trial might have shown to vary."""
        failed = {*self.upgrade.failed, *self.install.failed}
        return [entry for rewrite in failed for entry in self._reached(rewrite, entries)]

    def looks_up(self, entry: Entry) -> bool:
        """Whether its own template, in the top chart, calls `lookup`.

        Trials cannot cover all that the call may find.
        """
        file = entry.cited.get("template", "").partition("/")[2]
        return file.startswith("templates/") and "lookup" in self.chart.names.get(file, ())

    def _first_render(self) -> tuple[list[Entry], bool]:
        """The real render, and whether it had to be an install.

        Some charts refuse an upgrade unless `lookup` finds their earlier password, and a few refuse an install too.
        """
        try:
            return self._as_written(install=False), False
        except InputError:
            with suppress(InputError):
                return self._as_written(install=True), True
            if self.chart.users(FOUND_SOMETHING.varies):
                self._needs_lookup, self.words = True, self.chart.words
                with suppress(InputError):
                    return self._as_written(install=False), False
            raise

    def _as_written(self, *, install: bool) -> list[Entry]:
        if self._known and not install:
            return self._known.pop(0)
        if self._needs_lookup or self._needs_copy:
            return self._from_copy(FOUND_SOMETHING if self._needs_lookup else AS_WRITTEN, install)
        return self._render(None, install)

    def _from_copy(self, rewrite: Rewrite, install: bool) -> list[Entry]:
        with self.chart.copy(rewrite, self.apis, self.words) as copy:
            return self._render(copy, install)

    def _try_install(self, real: list[Entry] | None) -> None:
        """Try the chart as an install, and keep a separate series only if that renders differently from an upgrade.

        Most charts read `IsInstall` only to decide whether to fail, and a single render shows that.
        """
        first = self.upgrade.trials[0]
        with suppress(InputError):
            if first.rewrite and _values(_varying(self._from_copy(first.rewrite, True))) == _values(first.entries):
                self.upgrade.trials += [Trial(real)] if real else []
                return
        with suppress(InputError):
            real = real or _varying(self._as_written(install=True))
        if (series := self._series(real, install=True)).trials:
            self.install = series

    def _series(self, real: list[Entry] | None, *, install: bool) -> Series:
        series = Series()
        pinned, *variations = self._rewrites
        rewrites = [each for each in variations if self.chart.users(each.varies)]
        if groups := self._own_groups():
            rewrites.append(replace(pinned, cause=OPERATION, varies=frozenset(SERVED), unserved=groups))
        for rewrite in [pinned, *rewrites] if rewrites or real is None else ():
            tried = rewrite.finding_something() if self._needs_lookup else rewrite
            try:
                series.trials.append(Trial(_varying(self._from_copy(tried, install)), tried))
            except InputError:
                series.failed.append(rewrite)
        series.trials += [] if real is None else [Trial(real)]
        # What varies for a cause outside the chart, such as Helmfile's own templates, shows only in a second render.
        if series.trials and (len(series.trials) == 1 or _values(series.trials[0].entries) != _values(real or ())):
            first = series.trials[0].rewrite
            again = self._from_copy(first, install) if first else self._as_written(install=install)
            series.trials.insert(1, Trial(_varying(again), repeats=True))
        return series

    def _own_groups(self) -> frozenset[str]:
        """The API groups that the chart both defines and asks about. They were not yet served at its install."""
        asking = [self.chart.texts[name] for name in self.chart.users(SERVED)] if self._needs_copy else []
        crds = (entry for entry in self._real if entry.id[:2] == CRD and not is_from_crds(entry))
        groups = {entry.id.name.partition(".")[2] for entry in crds}
        return frozenset(group for group in groups if any(f"{group}/" in text for text in asking))

    def _blurred(self, series: Series) -> list[Entry]:
        first, *others = series.trials
        entries = [replace(entry, cited=dict(entry.cited)) for entry in first.entries]
        for trial in others:
            blur(entries, trial.entries, trial.rewrite.cause if trial.rewrite else self._outside_cause)
        for rewrite in series.failed:
            for entry in self._reached(rewrite, entries):
                doubt(entry, rewrite.cause, "has a part that cannot be reproduced")
        return entries

    def _reached(self, rewrite: Rewrite, entries: Sequence[Entry]) -> Sequence[Entry]:
        """The entries that the rewritten calls may affect.

        A call in a helper, in values or in an included file affects all.
        """
        users = {posixpath.basename(name) for name in self.chart.users(rewrite.varies or rewrite.calls)}
        own = [entry for entry in entries if posixpath.basename(entry.cited.get("template", "")) in users]
        shared = any(name in text for name in users for text in self.chart.texts.values())
        all_render = users == {posixpath.basename(entry.cited["template"]) for entry in own}
        return own if all_render and not shared else entries


class TemplateTrials(Trials):
    """The trials of a chart that is deployed from the output of `helm template`, so that Helm has no record of it."""

    _rewrites = UNRECORDED
    _outside_cause = UNSTABLE

    def declared(self) -> list[Entry]:
        """Every hook keeps its name and its place, since hooks mean something else to the tool that deploys."""
        tried = [entry for entry in super().declared() if not is_passing(entry)]
        compared = {id(entry) for entry in lasting(self._real)}
        return [*tried, *(entry for entry in self._real if is_hook(entry) and id(entry) not in compared)]

    def with_real_values(self, declared: Sequence[Entry]) -> None:
        """The hooks that no trial compared come from the real render, and have their values already."""
        super().with_real_values([entry for entry in declared if not any(entry is each for each in self._real)])

    def _try(self) -> None:
        self._needs_copy = False
        self._real = self._as_written(install=True)
        self.upgrade = self.install = self._series(_varying(self._real), install=True)


def recipe_of(versions: Sequence[Sequence[tuple[Trial, Entry | None]]]) -> bytes:
    """A hash of what the files say about one object, from its form in each trial of each series. It must be sealed."""
    said: list[Any] = []
    for series in versions:
        first, *others = (entry and entry.written for _, entry in series)
        again = next((entry and entry.written for trial, entry in series if trial.repeats), first)
        pinned = [value for value, (trial, _) in zip(others, series[1:], strict=True) if trial.rewrite]
        said.append([first, *pinned] if first == again else _agreed(first, again))
    return hashlib.sha256(json.dumps(said, sort_keys=True).encode()).digest()


def _agreed(one: Any, other: Any) -> Any:
    if isinstance(one, dict) and isinstance(other, dict):
        return {key: _agreed(inner, other[key]) for key, inner in one.items() if key in other}
    if isinstance(one, list) and isinstance(other, list):
        return [_agreed(*pair) for pair in zip(one, other, strict=False)]
    return one if one == other else None


def _varying(entries: Sequence[Entry]) -> list[Entry]:
    """The entries that trials compare: none from `crds/`, and only one of several identical copies."""
    kept: dict[Hashable, list[Entry]] = {}
    for entry in entries:
        namesakes = kept.setdefault(entry.id, [])
        if not is_from_crds(entry) and all(entry.written != each.written for each in namesakes):
            namesakes.append(entry)
    once = [entry for namesakes in kept.values() for entry in namesakes]
    return [*lasting(once), *passing(entries)]


def _values(entries: Iterable[Entry]) -> list[Any]:
    return [entry.written for entry in entries]
