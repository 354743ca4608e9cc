"""Find the value of a Helm release that sets a field, by rendering the chart with one guess after another."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from verifier.plugin import ABSENT, Drafts, Edit, Entry, InputError, Mismatch, Problem, ResourceId
from verifier_kubernetes.charts.files import Chart
from verifier_kubernetes.charts.probe import skeleton_in
from verifier_kubernetes.charts.templates import AS_WRITTEN
from verifier_kubernetes.fixes.adoption.slots import changes
from verifier_kubernetes.fixes.adoption.value_guesses import Guess, guesses, keys_used_in
from verifier_kubernetes.fixes.adoption.value_layers import (
    Key,
    ValueLayer,
    ValueStack,
    WrittenLayer,
    as_text,
    merged,
    value_at,
    with_value,
)
from verifier_kubernetes.nodes import Node, child, sequence
from verifier_kubernetes.objects.helm_releases import Release
from verifier_kubernetes.sources.helm_template import Template
from verifier_kubernetes.sources.renderer import Renderer

_MOST_RENDERS = 12
_MOST_HITS = 3
_CHECKSUM_KEY = re.compile(r"checksum|hash|sha(1|256)|digest", re.IGNORECASE)
_POD_ANNOTATIONS = (
    ("spec", "template", "metadata", "annotations"),
    ("spec", "jobTemplate", "spec", "template", "metadata", "annotations"),
)


class ValueSearch:
    """Serves one release. Its renders only pick the edits that are worth proving."""

    def __init__(self, chart: Chart, release: Release, layers: Sequence[ValueLayer], renderer: Renderer) -> None:
        files = {name: data for name, data in chart.files.items() if not name.endswith("values.schema.json")}
        self._chart, self._renderer = Chart(files), renderer
        self._template = Template(release, f"helm {release.name}", renderer)
        defaults: Node = {}
        for source in skeleton_in(files, release.name).sources([]):
            defaults = merged(defaults, with_value({}, source.at, source.value) if source.at else source.value)
        self._stack = ValueStack(defaults, layers)
        self._given, self._values = self._stack.given(Drafts()), self._stack.effective(Drafts())
        slots = (each.slot for each in layers if isinstance(each, WrittenLayer))
        self._carriers = [each.carrier for each in slots if each.carrier]
        own = {name: text for name, text in self._chart.texts.items() if name.startswith("templates/")}
        self._used = {name: keys_used_in(text) for name, text in own.items()}

    def edits(self, mismatch: Mismatch) -> Iterator[Edit]:
        template = mismatch.pair.desired.cited.get("template", "") if mismatch.pair.desired else ""
        used, used_here = set[Key]().union(*self._used.values()), self._used.get(template.partition("/")[2], set())
        tried: list[Node] = []
        hits, id = 0, mismatch.pair.id
        for guess in guesses(mismatch, self._values, used, used_here):
            if (given := self._given_with(guess)) is None or given in tried:
                continue
            tried.append(given)
            entries = self._rendered(given)
            named = (each for each in entries if (each.id.kind, each.id.name) == (id.kind, id.name))
            if any(_says_observed(each.value, mismatch) for each in named):
                hits += 1
                carriers = [*self._carriers, *_checksums(entries, id.namespace)]
                for into in self._layers_for_new_keys():
                    note = "" if into is None else self._stack.layers[into].note
                    yield Edit(partial(self._write, guess, into), note, carriers)
            if hits == _MOST_HITS or len(tried) == _MOST_RENDERS:
                break
        raise InputError(Problem("no value of the chart was found that sets it", "Revert it, or change the chart."))

    def _given_with(self, guess: Guess) -> Node | None:
        old, given = value_at(self._values, guess.key), self._given
        try:
            for key, value in changes(old, guess.change(old), guess.key):
                is_default = value_at(self._stack.defaults, key) is not ABSENT
                given = with_value(given, key, None if value is ABSENT and is_default else value)
        except LookupError:
            return None
        return None if given is self._given else given

    def _write(self, guess: Guess, into: int | None, drafts: Drafts) -> None:
        self._stack.write(drafts, guess.key, guess.change(value_at(self._stack.effective(drafts), guess.key)), into)

    def _layers_for_new_keys(self) -> Sequence[int | None]:
        """The layer that is most likely the environment's own comes first."""
        environment = self._renderer.question.environment

        def rank(index: int) -> tuple[bool, bool, int]:
            layer = self._stack.layers[index]
            words = re.split(r"[\W_]+", layer.name.lower())
            return (
                layer.is_last_resort or any(word.startswith("secret") for word in words[-3:]),
                environment not in words,
                -index,
            )

        return sorted((index for index, each in enumerate(self._stack.layers) if each.takes_new), key=rank) or [None]

    def _rendered(self, given: Node) -> Sequence[Entry]:
        try:
            with replace(self._chart, values=[given]).copy(AS_WRITTEN, self._renderer.served_apis()) as copy:
                return self._template.entries(copy, [], install=True)
        except InputError:
            return []


def _checksums(entries: Sequence[Entry], namespace: str) -> Iterator[tuple[ResourceId, tuple[str, ...]]]:
    """The annotations by which a chart restarts Pods when their configuration changes. They follow from the values."""
    for entry in entries:
        for steps in _POD_ANNOTATIONS:
            for key, value in child(entry.value, *steps).items():
                is_digest = not isinstance(value, str) or re.fullmatch(r"(sha256[:-])?[0-9a-f]{8,}", value)
                if is_digest and _CHECKSUM_KEY.search(key):
                    yield entry.id._replace(namespace=entry.id.namespace or namespace), (*steps, key)


def _says_observed(value: Any, mismatch: Mismatch) -> bool:
    for depth, step in enumerate(mismatch.path, 1):
        if isinstance(step, str):
            value = child(value).get(step, ABSENT)
        elif step.keys or depth == len(mismatch.path):
            sought = replace(step, desired=step.sides[-1])
            value = next(filter(sought.is_like, sequence(value)), ABSENT)
        else:
            value = next(iter(sequence(value)[step.desired_index :]), ABSENT)
    if mismatch.observed is ABSENT:
        return not value or value is ABSENT or value != mismatch.desired
    if isinstance(mismatch.observed, dict | list):
        return value not in (ABSENT, None, mismatch.desired)
    return as_text(value) == as_text(mismatch.observed)
