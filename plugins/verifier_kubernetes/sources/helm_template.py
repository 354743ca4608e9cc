"""`helm template` for one release: the one place where a chart is rendered."""

from __future__ import annotations

import pathlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from verifier.plugin import Entry
from verifier_kubernetes.charts.files import Copy, cite_templates
from verifier_kubernetes.charts.templates import Rewrite
from verifier_kubernetes.charts.trials import Trials
from verifier_kubernetes.nodes import child
from verifier_kubernetes.objects.helm_hooks import is_passing
from verifier_kubernetes.objects.helm_releases import Release
from verifier_kubernetes.records.completion import Completion, Remake
from verifier_kubernetes.sources.helm_flags import nested, set_flag, values_flags
from verifier_kubernetes.sources.renderer import Renderer

if TYPE_CHECKING:
    # Imported here because it loads the HTTP client, which an offline render does not need.
    from verifier_kubernetes.records.history import ReleaseRecord


@dataclass(frozen=True)
class Original:
    """A chart and its values files, where the user keeps them."""

    path: pathlib.Path
    values: Sequence[pathlib.Path]
    identity: str


class Template:
    """Renders one release. `after` are the flags of its post-renderer."""

    def __init__(self, release: Release, label: str, renderer: Renderer, after: Sequence[str] = ()) -> None:
        self._release, self._label, self._renderer, self._after = release, label, renderer, after
        self.read = partial(renderer.helm_entries, label=label, namespace=release.namespace)

    def entries(
        self,
        chart: Copy | Original,
        flags: Sequence[str],
        install: bool,
        hint: Sequence[str] = (),
        inputs: Callable[[], list[Any]] = list,
    ) -> list[Entry]:
        renderer = self._renderer
        argv = ["helm", "template", f"--namespace={self._release.namespace}", "--skip-tests", *self._after]
        argv += [*renderer.version_flags(), *renderer.api_flags(), *([] if install else ["--is-upgrade"]), *flags]
        argv += [*values_flags(chart.values), "--", self._release.name, str(chart.path)]
        return self.read(renderer.run(argv, hint, inputs=inputs))

    def declared(
        self, trials: Trials, chart: pathlib.Path | None, remake: Remake, *, patched: bool = False
    ) -> tuple[list[Entry], Completion]:
        entries = trials.declared()
        cite_templates(entries, chart, self._label)
        completion = Completion(self._release, trials, entries, remake, self.read, patched=patched)
        entries = [entry for entry in entries if not is_passing(entry)]
        trials.with_real_values(entries)
        return entries, completion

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
            chart = replace(chart, values=[config], keeps_values=not own_values)
            with chart.copy(rewrite, trials.apis, trials.words) as copy:
                return self.entries(copy, flags, install)

        return remade


def _has(values: Any, part: Any) -> bool:
    if isinstance(part, dict):
        return isinstance(values, dict) and all(_has(values.get(key), inner) for key, inner in part.items())
    if isinstance(part, list):
        return isinstance(values, list) and len(values) >= len(part) and _has(values[len(part) - 1], part[-1])
    return bool(values == part)
