"""A chart as Helm would render it for the target, or the manifest that Helm stored for a release."""

from __future__ import annotations

import json
import pathlib
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from verifier.plugin import Entry, InputError, Problem, git_revision
from verifier_kubernetes.charts.files import Chart, Copy, as_json, cite_templates
from verifier_kubernetes.charts.templates import Rewrite
from verifier_kubernetes.charts.trials import Trials
from verifier_kubernetes.nodes import child
from verifier_kubernetes.objects.helm_hooks import is_hook, is_passing, must_exist
from verifier_kubernetes.objects.helm_releases import Release
from verifier_kubernetes.records.completion import Completion, Remake
from verifier_kubernetes.settings import Helm
from verifier_kubernetes.sources.renderer import Render, Renderer, values_in

if TYPE_CHECKING:
    # Imported here because it loads the HTTP client, which an offline render does not need.
    from verifier_kubernetes.records.history import ReleaseRecord

SET_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}")
"""The texts that `--set` reads as integers."""

_URL_USER = re.compile(r"(?<=://)[^/]*@|\?.*")
_KEY_STEP = re.compile(r"((?:\\.|[^.\\\[])+)|\[(\d{1,4})\]")
_SPECIAL, _ESCAPED = re.compile(r"[\\,{]"), r"\\\g<0>"


def render(settings: Helm, renderer: Renderer) -> Render:
    written = settings.chart or ""
    shown = without_user(written)
    release = Release(namespace_of(settings.release, settings.namespace, renderer), settings.release)
    values = [renderer.existing(each) for each in settings.values]
    for file in values:
        renderer.refuse_blank(file)
    source = {"type": "helm", "path": shown, "release": settings.release, "tool": renderer.tool("helm")}
    hint = ["helm", "template", settings.release, shown, "--is-upgrade", *(f"--values={v}" for v in settings.values)]
    hint += [f"--repo={without_user(settings.repo)}"] if settings.repo else []
    hint += [f"--version={settings.version}"] if settings.version else []
    hint += [f"--set={key}=VALUE" for key in settings.set]
    after = [f"--post-renderer={settings.post_renderer}"] if settings.post_renderer else []
    after += [f"--post-renderer-args={each}" for each in settings.post_renderer_args]
    template = Template(release, f"helm {settings.release}", renderer, after)

    def inputs() -> list[Any]:
        return [*values_in([*values, path / "values.yaml"]), *(nested(*each) for each in settings.set.items())]

    def once(copy: Copy | None, install: bool) -> list[Entry]:
        given = copy.rewrite(settings.set) if copy else settings.set
        flags = [*values_flags(copy.values if copy else values), *(set_flag(*each) for each in given.items())]
        # Trials skip the CRDs, which are large and never vary. With a post-renderer they cannot, since it may drop the
        # comments that tell those CRDs from the other objects.
        is_trial = copy and not copy.is_real and not after
        flags += [] if settings.skip_crds or is_trial else ["--include-crds"]
        return template.entries(copy.path if copy else path, flags, install, hint, inputs)

    with tempfile.TemporaryDirectory(prefix="verifier-") as folder:
        if is_local(settings, renderer):
            path = renderer.existing(written)
            source["revision"] = git_revision(path, *values) or ""
        else:
            path = pull(settings, shown, pathlib.Path(folder), renderer)
            source |= {"chart": path.stem, "revision": (git_revision(*values) if values else None) or ""}
        trials = Trials(Chart.read(path, values, settings.set), once, renderer.served_apis())
        entries, completion = template.declared(trials, path, template.remake(trials, settings.set))
    return Render(entries, source, [_listed(release)], [completion])


class Template:
    """`helm template` for one release. `after` are the flags of its post-renderer."""

    def __init__(self, release: Release, label: str, renderer: Renderer, after: Sequence[str] = ()) -> None:
        self._release, self._label, self._renderer, self._after = release, label, renderer, after
        self.read = partial(renderer.helm_entries, label=label, namespace=release.namespace)

    def entries(
        self,
        chart: pathlib.Path,
        flags: Sequence[str],
        install: bool,
        hint: Sequence[str] = (),
        inputs: Callable[[], list[Any]] = list,
    ) -> list[Entry]:
        renderer = self._renderer
        argv = ["helm", "template", f"--namespace={self._release.namespace}", "--skip-tests", *self._after, *flags]
        argv += [*renderer.version_flags(), *renderer.api_flags(), *([] if install else ["--is-upgrade"])]
        return self.read(renderer.run([*argv, "--", self._release.name, str(chart)], hint, inputs=inputs))

    def declared(
        self, trials: Trials, chart: pathlib.Path, remake: Remake, *, patched: bool = False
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
            with replace(chart, values=()).copy(rewrite, trials.apis, trials.words) as copy:
                file = copy.path.with_name("recorded.json")
                file.write_bytes(as_json(copy.rewrite(config) if own_values else config))
                return self.entries(copy.path, [*values_flags([file]), *flags], install)

        return remade


def stored(settings: Helm, renderer: Renderer) -> Render:
    # Imported here because it loads the HTTP client, which an offline render does not need.
    from verifier_kubernetes.records.history import Contents, UnreadableRecord, read_history

    if not (client := renderer.connect()):
        message = f"the stored manifest of `{settings.release}` can only be read live, from the declared target"
        raise InputError(Problem(message, "Check `target` and that it is reachable, or give a `chart` instead."))
    release = Release(namespace_of(settings.release, settings.namespace, renderer), settings.release)
    label = f"helm release {release.name}"
    try:
        if not (history := read_history(client, release, contents=True)):
            next_step = "Check its name and namespace with `helm list --all-namespaces`."
            raise InputError(Problem(f"the Helm release {release} is not installed", next_step))
        contents = Contents(history, partial(renderer.helm_entries, label=label, namespace=release.namespace))
        entries = [entry for entry in contents.objects(contents.latest) if not is_hook(entry)]
        known = {entry.id for entry in entries}
        for id, record in contents.last_runs.items():
            if id not in known and any(entry.id == id for entry in contents.objects(contents.latest)):
                entries += [must_exist(entry) for entry in contents.objects(record) if entry.id == id]
    except UnreadableRecord as error:
        raise InputError(Problem(error.message, error.next_step)) from None
    renderer.warnings.append(f"`{release.name}` is compared with the manifest that Helm stored, not with your files")
    source = {"type": "helm-installed", "release": release.name, "stored": f"in Helm release {release}"}
    return Render(entries, source, [_listed(release)])


def nested(key: str, value: Any) -> dict[str, Any]:
    """The values that `--set` makes of one key."""
    for name, index in reversed(_KEY_STEP.findall(key)):
        value = [*[None] * int(index), value] if index else {re.sub(r"\\(.)", r"\1", name): value}
    return value if isinstance(value, dict) else {}


def _has(values: Any, part: Any) -> bool:
    if isinstance(part, dict):
        return isinstance(values, dict) and all(_has(values.get(key), inner) for key, inner in part.items())
    if isinstance(part, list):
        return isinstance(values, list) and len(values) >= len(part) and _has(values[len(part) - 1], part[-1])
    return bool(values == part)


def _listed(release: Release) -> dict[str, Any]:
    return {"name": release.name, "namespace": release.namespace, "installed": True}


def namespace_of(release: str, namespace: str | None, renderer: Renderer) -> str:
    if not (namespace := namespace or renderer.namespace):
        renderer.warnings.append(f"release `{release}` names no namespace, so `default` is assumed")
    return namespace or "default"


def without_user(url: str) -> str:
    return _URL_USER.sub("", url)


def is_local(settings: Helm, renderer: Renderer) -> bool:
    written = settings.chart or ""
    return not settings.repo and (renderer.path(written).exists() or written.startswith((".", "/", "~")))


def values_flags(files: Sequence[pathlib.Path]) -> list[str]:
    # Helm reads this flag as a row of CSV.
    return ['--values="{}"'.format(str(file).replace('"', '""')) for file in files]


def pull(settings: Helm, shown: str, folder: pathlib.Path, renderer: Renderer) -> pathlib.Path:
    """Download the chart once, so that every render is of the same version."""
    version = [f"--version={settings.version}"] if settings.version else []
    repo = [f"--repo={settings.repo}"] if settings.repo else []
    argv = ["helm", "pull", f"--destination={folder}", *version, *repo, "--", settings.chart or ""]
    renderer.run(argv, ["helm", "pull", shown, *version, *map(without_user, repo)])
    if not version:
        renderer.warnings.append(f"the chart {shown} has no `version`, so its newest is rendered")
    return next(folder.glob("*.tgz"), folder)


def set_flag(key: str, value: Any) -> str:
    if isinstance(value, str):
        # `--set-literal` would also take the key literally, with the backslash of an escaped dot.
        return f"--set-string={key}={_SPECIAL.sub(_ESCAPED, value)}"
    # JSON would turn an integer into a float.
    return f"--set{'' if isinstance(value, int) else '-json'}={key}={json.dumps(value)}"
