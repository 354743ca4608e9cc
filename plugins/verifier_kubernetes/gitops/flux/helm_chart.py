"""The chart of a HelmRelease, as Flux's source controller hands it over."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from verifier.plugin import InputError, Problem, ResourceId
from verifier_kubernetes.charts.files import as_json
from verifier_kubernetes.gitops.application import Application
from verifier_kubernetes.gitops.context import RenderContext
from verifier_kubernetes.gitops.flux.artifact import SOURCES, artifact, inside, source_id
from verifier_kubernetes.gitops.flux.helm_values import merged, read_values
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.sources.chart_origins import Loaded, LocalChart, RemoteChart, load
from verifier_kubernetes.sources.chart_pulls import EXACT_VERSION
from verifier_kubernetes.sources.shared_work import once
from verifier_kubernetes.sources.version_ranges import in_range, newest_in_range

_SHORT_HASH = 12
_GENERATION = re.compile(r"\+(?:\w+\.)?(\d{1,9})\Z")


class ReleaseChart:
    """Finds the chart of one HelmRelease. Its methods raise InputError."""

    def __init__(self, application: Application, context: RenderContext) -> None:
        self._id, self._spec, self._context = application.id, application.spec, context
        self.cited = ""
        """How the version was chosen, if the repository leaves that open."""

    def loaded(self) -> Loaded:
        template, reference = child(self._spec, "chart", "spec"), child(self._spec, "chartRef")
        if bool(template) == bool(reference):
            raise InputError(Problem("it needs either `chart` or `chartRef`", "Give exactly one of them."))
        if template:
            source = source_id(child(template, "sourceRef"), self._id.namespace)
            made = ResourceId(SOURCES, "HelmChart", source.namespace, f"{self._id.namespace}-{self._id.name}")
            return self._built(made, template, source)
        id = source_id(reference, self._id.namespace)
        if id.kind == "HelmChart":
            spec = self._spec_of(id)
            return self._built(id, spec, source_id(child(spec, "sourceRef") | {"namespace": ""}, id.namespace))
        if id.kind == "OCIRepository":
            loaded = self._from_registry(id, self._spec_of(id))
            return self._with_digest(loaded, loaded.digest)
        if id.kind == "ExternalArtifact":
            return self._with_digest(self._from_files(id, "."), self._revision_of(id))
        raise InputError(Problem(f"`chartRef` names the kind `{id.kind}`", "Name an OCIRepository or a HelmChart."))

    def _built(self, id: ResourceId, spec: Node, source: ResourceId) -> Loaded:
        """The chart of a HelmChart. Its version gains what the controller adds so that a change is noticed."""
        marks = []
        if source.kind == "HelmRepository":
            loaded = self._from_repository(id, spec, self._spec_of(source))
            files = loaded.chart.files

            def read(path: str) -> bytes | None:
                return files.get(posixpath.normpath(path))
        else:
            loaded, tree = self._from_files(source, inside(spec.get("chart"))), artifact(source, self._context)

            def read(path: str) -> bytes | None:
                return tree.read(inside(path)) if tree.is_file(inside(path)) else None

            marks += [self._source_hash(source)] if spec.get("reconcileStrategy") == "Revision" else []
        if paths := list(filter(None, map(text, [spec.get("valuesFile"), *sequence(spec.get("valuesFiles"))]))):
            defaults = _defaults(paths, read, spec.get("ignoreMissingValuesFiles") is True)
            loaded = _with_file(loaded, "values.yaml", defaults)
            marks.append(self._generation(id))
        return _with_build(loaded, ".".join(marks)) if marks else loaded

    def _from_files(self, source: ResourceId, path: str) -> Loaded:
        tree = artifact(source, self._context)
        read = partial(load, LocalChart(tree.root / path, tree.root, tree), self._context.renderer)
        spec = child(self._context.declared(source), "spec")
        if not spec or spec.get("include") or source.kind == "ExternalArtifact":
            return read()
        # The source's own spec then decides what its files are, so its releases share one reading of the chart.
        return once(self._context.renderer, (tree.root, path, source.kind, as_json(spec)), read)

    def _from_repository(self, id: ResourceId, spec: Node, repository: Node) -> Loaded:
        wanted = version = str(spec.get("version") or "*")
        name = text(spec.get("chart"))
        if not EXACT_VERSION.fullmatch(wanted):
            reported = self._reported(name) or [self._revision_of(id)]
            has_mark = spec.get("valuesFiles") or spec.get("valuesFile")
            version = self._chosen([each.partition("+")[0] if has_mark else each for each in reported], wanted)
        chart = RemoteChart(text(repository.get("url")), name, version or wanted, repository.get("insecure") is True)
        return load(chart, self._context.renderer)

    def _from_registry(self, id: ResourceId, spec: Node) -> Loaded:
        chart = RemoteChart("", text(spec.get("url")), plain_http=spec.get("insecure") is True)
        reference, renderer = child(spec, "ref"), self._context.renderer
        if digest := text(reference.get("digest")):
            return load(replace(chart, digest=digest), renderer)
        if not (wanted := text(reference.get("semver"))):
            return load(replace(chart, tag=text(reference.get("tag")) or "latest"), renderer)
        # The controller's version has the digest in it, and no longer says whether the tag has a `v` or a build.
        tags = [self._revision_of(id).partition("@")[0].replace("_", "+")]
        tags += [each.partition("+")[0] for each in self._reported()]
        passes = _filter(text(reference.get("semverFilter")))
        version = self._chosen([each for each in tags if passes(each)], wanted)
        if not version and reference.get("semverFilter"):
            # Imported here because it loads the HTTP client, which a local chart does not need.
            from verifier_kubernetes.sources.chart_servers import tags_of

            tags = [each.replace("_", "+") for each in tags_of(chart.reference, chart.plain_http)]
            version = newest_in_range(list(filter(passes, tags)), wanted, renderer)
        loaded = load(replace(chart, version=version or wanted), renderer)
        if not version and not passes(_version_of(loaded)):
            message = "the newest version in its range does not pass `semverFilter`, and the controller reports none"
            raise InputError(Problem(message, "Verify a cluster in which Flux has fetched it, or pin `ref.tag`."))
        return loaded

    def _chosen(self, reported: list[str], wanted: str) -> str:
        """The first reported version that is in the range. If there is none, the newest is taken, as Flux will."""
        version = next((each for each in reported if each and in_range(each, wanted, self._context.renderer)), "")
        how = "which the controller reports" if version else "the newest, since the controller reports none"
        self.cited = f"{how} in the range {wanted}"
        return version

    def _reported(self, chart: str = "") -> list[str]:
        """The versions in the HelmRelease's status, starting with the one that was last released."""
        status = self._context.status(self._id)
        last = max(map(child, sequence(status.get("history"))), key=_revision, default={})
        if chart and text(last.get("chartName")) not in ("", posixpath.basename(chart)):
            return []
        versions = (last.get("chartVersion"), status.get("lastAppliedRevision"), status.get("lastAttemptedRevision"))
        return list(filter(None, map(text, versions)))

    def _with_digest(self, loaded: Loaded, revision: str) -> Loaded:
        """A controller that runs with DisableChartDigestTracking reports the chart's version as it is."""
        if ":" not in revision or self._reported()[:1] == [_version_of(loaded)]:
            return loaded
        return _with_build(loaded, revision.rpartition(":")[2][:_SHORT_HASH])

    def _source_hash(self, source: ResourceId) -> str:
        """The commit of the checkout. Where there is none, only the cluster knows the source's revision."""
        is_git = source.kind == "GitRepository"
        commit = next(iter(self._context.used.values()), self._context.own).commit if is_git else None
        if found := commit or re.split("[:/]", self._revision_of(source))[-1]:
            return found[:_SHORT_HASH]
        message = "`reconcileStrategy: Revision` puts the source's revision into the chart, and that is not known"
        raise InputError(Problem(message, "Verify a Git checkout that has a commit, or the live cluster."))

    def _generation(self, id: ResourceId) -> str:
        """How often the HelmChart was changed, which only the cluster knows."""
        for version in self._reported() or [self._revision_of(id)]:
            if found := _GENERATION.search(version):
                return found[1]
        return "1"

    def _revision_of(self, id: ResourceId) -> str:
        return text(child(self._context.status(id), "artifact").get("revision"))

    def _spec_of(self, id: ResourceId) -> Node:
        if (found := self._context.find(id)) is None:
            message = f"its source {id.kind} {id.namespace}/{id.name} is neither in the repository nor in the cluster"
            raise InputError(Problem(message, "Declare it, or correct the reference."))
        return child(found, "spec")


def _defaults(paths: list[str], read: Callable[[str], bytes | None], may_be_missing: bool) -> Node:
    """These files take the place of the chart's own values.yaml, which counts only if it is among them."""
    contents = [(path, read(path)) for path in paths]
    for path, content in contents:
        if content is None and not may_be_missing:
            next_step = "A path starts at the root of a Git source, or in a chart that comes from a Helm repository."
            raise InputError(Problem(f"`valuesFiles` names `{path}`, which does not exist", next_step))
    return reduce(merged, (read_values(content or b"", f"the values file `{path}`") for path, content in contents), {})


def _filter(pattern: str) -> Callable[[str], bool]:
    # Imported here because few runs need it. It is the dialect that the controller uses.
    import re2  # type: ignore[import-untyped]

    try:
        compiled = re2.compile(pattern)
    except re2.error:
        raise InputError(Problem("`semverFilter` is not a regular expression", "Correct it.")) from None
    return lambda version: bool(compiled.search(version.replace("+", "_")))


def _revision(snapshot: Node) -> int:
    return number if isinstance(number := snapshot.get("version"), int) else 0


def _version_of(loaded: Loaded) -> str:
    return str(loaded.chart.document("Chart.yaml").get("version"))


def _with_build(loaded: Loaded, build: str) -> Loaded:
    """The version is written anew, which drops a leading `v` and fills in missing numbers."""
    numbers, dash, prerelease = _version_of(loaded).removeprefix("v").partition("+")[0].partition("-")
    version = f"{numbers}{'.0' * (2 - numbers.count('.'))}{dash}{prerelease}+{build}"
    return _with_file(loaded, "Chart.yaml", loaded.chart.document("Chart.yaml") | {"version": version})


def _with_file(loaded: Loaded, name: str, content: Node) -> Loaded:
    # As data, the templates among its texts can be rewritten for a trial without regard to JSON's escapes.
    files, data = {**loaded.chart.files, name: as_json(content)}, {**loaded.chart.data, name: content}
    chart = replace(loaded.chart, files=files, data=data)
    return loaded._replace(chart=chart)
