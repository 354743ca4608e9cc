"""`helm template` for one release: the one place where a chart is rendered."""

from __future__ import annotations

import json
import os
import pathlib
import shutil
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from verifier.plugin import Entry, cached
from verifier_kubernetes.charts.files import Chart, Copy, cite_templates
from verifier_kubernetes.charts.integers import without_marks
from verifier_kubernetes.charts.templates import Rewrite
from verifier_kubernetes.charts.trials import Trials
from verifier_kubernetes.nodes import child
from verifier_kubernetes.objects.helm_hooks import is_from_crds, is_hook, is_passing
from verifier_kubernetes.objects.helm_releases import RENDERED_FOR, Release
from verifier_kubernetes.records.completion import Completion, Remake
from verifier_kubernetes.sources.helm_flags import nested, set_flag, values_flags
from verifier_kubernetes.sources.renderer import Renderer
from verifier_kubernetes.sources.shared_work import once

if TYPE_CHECKING:
    # Imported here because it loads the HTTP client, which an offline render does not need.
    from verifier_kubernetes.records.history import ReleaseRecord


class PostRender:
    """What a controller does to a chart's objects. This one does nothing."""

    patches = False
    """Whether the user's settings decide it. A record does not say what those were."""

    def as_read(self, output: bytes) -> bytes:
        """Helm's output, in a form that means to kubectl what it means to the controller."""
        return output

    def rendered(self, entries: list[Entry], may_cache: bool) -> list[Entry]:
        return entries

    def stored(self, entries: list[Entry]) -> list[Entry]:
        """The objects of a record, in the form that `rendered` gives them."""
        return entries


@dataclass(frozen=True)
class Original:
    """A chart and its values files where the user keeps them, and what was read from there."""

    path: pathlib.Path
    values: Sequence[pathlib.Path]
    chart: Chart

    @property
    def identity(self) -> str:
        return self.chart.digest

    def is_unchanged(self) -> bool:
        return Chart.read(self.path, self.values, self.chart.settings).digest == self.chart.digest


class Template:
    """Renders one release.

    `after` are the flags of a post-renderer that Helm runs, and `post_render` is one of our own. With `cached`, renders
    go through the cache.
    """

    def __init__(
        self,
        release: Release,
        label: str,
        renderer: Renderer,
        after: Sequence[str] = (),
        *,
        post_render: PostRender | None = None,
        cached: bool = False,
    ) -> None:
        self._release, self._label, self._renderer, self._after = release, label, renderer, after
        self._post_render = post_render or PostRender()
        # A program may read anything, and a deploy command must not be given a password that was generated before.
        self._cached = cached and not after and not renderer.tools.sealer.keeps_written
        self._repeats: Counter[str] = Counter()
        self.read = partial(renderer.helm_entries, label=label, namespace=release.namespace)

    def entries(
        self,
        source: Copy | Original,
        flags: Sequence[str],
        install: bool,
        hint: Sequence[str] = (),
        inputs: Callable[[], list[Any]] = list,
        *,
        cacheable: bool = True,
    ) -> list[Entry]:
        renderer = self._renderer
        argv = ["helm", "template", f"--namespace={self._release.namespace}", "--skip-tests", *self._after]
        argv += [*renderer.version_flags(), *renderer.api_flags(), *([] if install else ["--is-upgrade"]), *flags]

        def run() -> bytes:
            chart = [*values_flags(source.values), "--", self._release.name, str(source.path)]
            return renderer.run([*argv, *chart], hint, inputs=inputs)

        if not (self._cached and cacheable) or source.chart.reads_clock:
            return self._post_rendered(run(), may_cache=False)
        key = json.dumps([argv, self._release.name, source.identity])
        # A render is repeated to see whether it varies, so each repetition has an entry of its own.
        self._repeats[key] += 1
        holds = source.is_unchanged if isinstance(source, Original) else lambda: True
        output = cached([helm_identity(renderer), key, self._repeats[key]], run, holds=holds)
        return self._post_rendered(output, may_cache=True)

    def _post_rendered(self, output: bytes, *, may_cache: bool) -> list[Entry]:
        return self._post_render.rendered(self.read(self._post_render.as_read(output)), may_cache)

    def declared(
        self, trials: Trials, chart: pathlib.Path | None, remake: Remake, *, patched: bool = False
    ) -> tuple[list[Entry], Completion]:
        entries = trials.declared()
        cite_templates(entries, chart, self._label)
        patched = patched or self._post_render.patches
        completion = Completion(self._release, trials, entries, remake, self._stored, patched=patched)
        entries = [entry for entry in entries if not is_passing(entry)]
        trials.with_real_values(entries)
        for entry in (entry for entry in entries if not (is_hook(entry) or is_from_crds(entry))):
            entry.notes = entry.notes | {RENDERED_FOR: list(self._release)}
        return entries, completion

    def _stored(self, manifest: bytes) -> list[Entry]:
        return self._post_render.stored(self.read(manifest))

    def remake(
        self, trials: Trials, given: Mapping[str, Any], *, own_values: bool = True, patched: bool = False
    ) -> Remake:
        """A function that renders a record's chart and values with a trial's stand-ins.

        `given` is the source's `set`. The recorded values are rewritten only if `own_values` is true, since the trials
        rewrite only those that verifier passes to Helm itself. Helm records a `patched` chart as finished text, so the
        chart of the files is used in its place.
        """

        def remade(record: ReleaseRecord, rewrite: Rewrite, install: bool) -> list[Entry]:
            chart = trials.chart if patched else trials.chart.as_recorded(child(record.content, "chart"))
            config = child(record.content, "config")
            # Only `--set` gives a template an integer, and the record does not say which numbers came that way.
            flags = [set_flag(*each) for each in given.items() if type(each[1]) is int and _has(config, nested(*each))]
            # The record is a Secret, so its values reach the cache only if they say nothing that the files do not.
            cacheable = self._cached and trials.chart.states(config)
            values = next((each for each in trials.chart.values if without_marks(each) == config), config)
            chart = replace(chart, values=[values], keeps_values=not own_values)
            with chart.copy(rewrite, trials.apis, trials.words) as copy:
                return self.entries(copy, flags, install, cacheable=cacheable)

        return remade


def helm_identity(renderer: Renderer) -> list[Any]:
    """The Helm that runs here, and the settings that may change what it prints."""

    def look() -> list[Any]:
        version, program = renderer.tool("helm"), shutil.which("helm") or "helm"
        state = os.stat(program) if os.path.exists(program) else None
        variables = sorted(each for each in os.environ.items() if each[0].startswith("HELM_") or each[0] == "TZ")
        return [version, program, state and [state.st_size, state.st_mtime_ns], variables, time.tzname]

    return once(renderer, helm_identity, look)


def _has(values: Any, part: Any) -> bool:
    if isinstance(part, dict):
        return isinstance(values, dict) and all(_has(values.get(key), inner) for key, inner in part.items())
    if isinstance(part, list):
        return isinstance(values, list) and len(values) >= len(part) and _has(values[len(part) - 1], part[-1])
    return bool(values == part)
