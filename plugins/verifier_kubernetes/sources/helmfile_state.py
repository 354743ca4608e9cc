"""What Helmfile says of its releases, and how it is run."""

from __future__ import annotations

import glob
import json
import pathlib
import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from verifier.plugin import Document, Entry, InputError, Problem, Question, parse, private_folder
from verifier_kubernetes.live.kubeconfig import select
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.settings import Helmfile
from verifier_kubernetes.sources.helm import namespace_of
from verifier_kubernetes.sources.helm_flags import SET_INTEGER, nested
from verifier_kubernetes.sources.renderer import Renderer, values_in, without_cluster
from verifier_kubernetes.target import canonical

_RELEASE_FOLDER = (
    "--output-dir-template={{ .OutputDir }}/"
    '{{ .Release.Name }}@{{ .Release.Namespace }}@{{ printf "%.80x" .Release.KubeContext }}'
)
_STATE_FILE = re.compile(r"^#\s+Source: (.+)$", re.MULTILINE)
_PATCHES = ("strategicMergePatches", "jsonPatches", "transformers", "dependencies", "forceNamespace")
_ONLY_ONE = """#!/bin/sh
case " $* " in *" template "*) case " $* " in *{name}*) ;; *) exit 0 ;; esac ;; esac
exec {helm} "$@"
"""


@dataclass(frozen=True, order=True, repr=False)
class HelmfileRelease:
    name: str
    namespace: str
    installed: bool
    context: str
    written: Node = field(compare=False)
    """As `helmfile build` gives it."""
    state: Node = field(compare=False)
    file: pathlib.Path = field(compare=False)

    @property
    def label(self) -> str:
        return f"helmfile release {self.name}"

    @property
    def chart(self) -> str:
        return text(self.written.get("chart"))

    @property
    def selector(self) -> str:
        namespace = text(self.written.get("namespace")) if not self.state.get("namespace") else ""
        return f"name={self.name}" + (f",namespace={namespace}" if namespace else "")

    @property
    def folder(self) -> str:
        namespace, context = (_overridden(self.state, self.written, key) for key in ("namespace", "kubeContext"))
        return f"{self.name}@{namespace}@{context.encode()[:80].hex()}"

    @property
    def local_chart(self) -> pathlib.Path | None:
        """A chart's path starts from the file that names it, which may be a nested one."""
        path = self.file.parent / self.chart
        return path if path.exists() else None

    @property
    def is_patched(self) -> bool:
        return any(map(self.written.get, _PATCHES))

    @property
    def skips_crds(self) -> bool:
        defaults = child(self.state, "helmDefaults")
        return defaults.get("skipCRDs") is True or "--skip-crds" in " ".join(map(text, sequence(defaults.get("args"))))

    @property
    def set_values(self) -> dict[str, Any]:
        given = {text(each.get("name")): each.get("value") for each in map(child, sequence(self.written.get("set")))}
        return {key: int(text(value)) if SET_INTEGER.fullmatch(text(value)) else value for key, value in given.items()}


class HelmfileState:
    def __init__(self, settings: Helmfile, renderer: Renderer) -> None:
        self._settings, self._renderer = settings, renderer
        file = renderer.existing(settings.file)
        self.folder = file if file.is_dir() else file.parent
        environment = f"--environment={settings.environment or 'default'}"
        self._hint = ["helmfile", f"--file={settings.file}", environment]
        self._argv = ["helmfile", f"--file={file}", environment, "--no-color", "--quiet"]
        self._state_values = [renderer.existing(each) for each in settings.state_values]
        self._argv += [f"--state-values-file={each}" for each in self._state_values]
        self._built: list[Document] = []
        self.elsewhere: list[HelmfileRelease] = []
        """The releases for another cluster, once `releases` has been read."""

    @cached_property
    def releases(self) -> list[HelmfileRelease]:
        """The releases that are meant for the target."""
        found = sorted(self._every_release())
        named = {each.context for each in found} - {""}
        if named or self._settings.kube_context:
            foreign = _foreign_contexts(named, self._settings, self._renderer.question)
            self.elsewhere = [each for each in found if each.context in foreign and each.installed]
            found = [each for each in found if each.context not in foreign]
        for file in self._values_files(found):
            self._renderer.refuse_blank(file)
        # One release may be written twice, with opposite conditions.
        return list({(each.name, each.namespace): each for each in found}.values())

    def template_all(self, *flags: str) -> dict[HelmfileRelease, list[Entry]]:
        with private_folder() as name:
            self._template(self._settings.selector, name, flags, install=False)
            return {each: self._read(pathlib.Path(name), each) for each in self.releases if each.installed}

    def template_one(
        self, release: HelmfileRelease, chart: pathlib.Path | None, *, install: bool = False, prepared: bool = True
    ) -> list[Entry]:
        flags = [*([f"--chart={chart}"] if chart else []), *(["--skip-deps"] if prepared else [])]
        with private_folder() as name:
            if any(child(each).get("selectors") for state in self._built for each in _nested_files(state)):
                flags.append(f"--helm-binary={_helm_for_one(release, pathlib.Path(name))}")
            self._template([release.selector], name, flags, install=install)
            return self._read(pathlib.Path(name), release)

    def fetch(self, release: HelmfileRelease, folder: pathlib.Path) -> pathlib.Path:
        self._run([release.selector], "fetch", f"--output-dir={folder}", _RELEASE_FOLDER, "--skip-deps")
        own = folder / release.folder
        if found := sorted((own if own.exists() else folder).rglob("Chart.yaml"), key=lambda file: len(file.parts)):
            return found[0].parent
        warning = f"the chart of `{release.name}` was not searched for `lookup`, the time and the revision"
        self._renderer.warnings.append(warning)
        return folder

    def with_values(self, release: HelmfileRelease) -> Node:
        """The release with the content of its values files."""
        for state in self._build([release.selector], "--embed-values"):
            for each in map(child, sequence(child(state.value).get("releases"))):
                if all(each.get(key) == release.written.get(key) for key in ("name", "namespace", "kubeContext")):
                    return each
        return {}

    def _every_release(self) -> Iterator[HelmfileRelease]:
        """Only `helmfile list` says whether a release's condition holds, and only `helmfile build` gives the rest."""
        output = self._run(self._settings.selector, "list", "--output=json", "--skip-charts")
        try:
            listed = json.loads(output) or ()
            on = {(each["name"], each["namespace"], each["chart"]) for each in listed if each["enabled"]}
        except (ValueError, KeyError, TypeError):
            problem = Problem("`helmfile list` gave no list of releases", "Use Helmfile 1.0 or later.")
            raise InputError(problem) from None
        # Helmfile fails only if no selector at all matches, so a misspelt one would drop its releases in silence.
        for selector in self._settings.selector if len(self._settings.selector) > 1 else ():
            if self._run([selector], "list", "--output=json", "--skip-charts").strip() in (b"", b"null", b"[]"):
                raise InputError(Problem(f"the selector `{selector}` matches no release", "Correct it, or remove it."))
        self._built = self._build(self._settings.selector)
        for document in self._built:
            state = child(document.value)
            defaults = (
                child(state, "environments", self._settings.environment or "default"),
                child(state, "helmDefaults"),
            )
            for each in map(child, sequence(state.get("releases"))):
                name, namespace = text(each.get("name")), _overridden(state, each, "namespace")
                enabled = any(
                    (name, where, each.get("chart")) in on for where in (namespace, text(each.get("namespace")))
                )
                contexts = (
                    _overridden(state, each, "kubeContext"),
                    *(text(one.get("kubeContext")) for one in defaults),
                )
                yield HelmfileRelease(
                    name,
                    namespace_of(name, namespace, self._renderer),
                    enabled and each.get("installed") is not False and _may_hold(each, state),
                    next(filter(None, contexts), ""),
                    each,
                    state,
                    self._file_of(document),
                )

    def _values_files(self, releases: Sequence[HelmfileRelease]) -> Iterator[pathlib.Path]:
        yield from self._state_values
        for each in (each for each in releases if each.installed):
            environment = child(each.state, "environments", self._settings.environment or "default")
            for name in (*sequence(environment.get("values")), *sequence(each.written.get("values"))):
                found = glob.glob(name, root_dir=each.file.parent) if isinstance(name, str) else []
                yield from (each.file.parent / file for file in sorted(found))

    def _build(self, selectors: Sequence[str], *flags: str) -> list[Document]:
        return parse(self._run(selectors, "build", *flags), "<helmfile build>")

    def _file_of(self, state: Document) -> pathlib.Path:
        starts = (self.folder, self._renderer.question.base.absolute())
        paths = [start / file for file in _STATE_FILE.findall(state.comment) for start in starts]
        return next(filter(pathlib.Path.is_file, paths), self.folder / pathlib.Path(self._settings.file).name)

    def _template(self, selectors: Sequence[str], folder: str, flags: Sequence[str], *, install: bool) -> None:
        """Render into a folder for each release, since standard output does not say which release an object is from."""
        passed = [*self._renderer.api_flags(), *([] if install else ["--is-upgrade"])]
        # When Helmfile patches a chart, it passes on its own `--kube-version` but not `--args`.
        given = [*self._renderer.version_flags(), *([f"--args={' '.join(passed)}"] if passed else []), *flags]
        self._run(
            selectors, "template", "--include-crds", "--skip-tests", f"--output-dir={folder}", _RELEASE_FOLDER, *given
        )

    def _read(self, folder: pathlib.Path, release: HelmfileRelease) -> list[Entry]:
        if not (folder := folder / release.folder).is_dir():
            raise InputError(Problem(f"Helmfile did not render `{release.name}`", "Use Helmfile 1.0 or later."))
        output = b"\n".join(file.read_bytes() for file in sorted(folder.rglob("*")) if file.is_file())
        return self._renderer.helm_entries(output, release.label, release.namespace)

    def _run(self, selectors: Sequence[str], verb: str, *flags: str) -> bytes:
        chosen = [f"--selector={each}" for each in selectors]
        # Helmfile's `--namespace` would also move the releases that name one.
        env = without_cluster() | {"HELM_NAMESPACE": self._renderer.namespace}
        return self._renderer.run([*self._argv, *chosen, verb, *flags], [*self._hint, *chosen, verb], env, self._inputs)

    def _inputs(self) -> Iterator[Any]:
        yield from values_in(self._state_values)
        for state in self._built:
            yield state.value
            for each in map(child, sequence(child(state.value).get("releases"))):
                files = (name for name in sequence(each.get("values")) if isinstance(name, str))
                yield from values_in(self._file_of(state).parent / name for name in files)
                settings = map(child, [*sequence(each.get("set")), *sequence(each.get("setString"))])
                yield from (nested(text(one.get("name")), one.get("value")) for one in settings)


def _overridden(state: Node, release: Node, key: str) -> str:
    return text(state.get(key)) or text(release.get(key))


def _may_hold(release: Node, state: Node) -> bool:
    """Whether the release's condition may be true. `list` cannot tell two releases of the same name apart."""
    *steps, last = text(release.get("condition")).split(".")
    return child(state, "renderedvalues", *steps).get(last) is not False


def _nested_files(state: Document) -> list[Any]:
    return sequence(child(state.value).get("helmfiles"))


def _helm_for_one(release: HelmfileRelease, folder: pathlib.Path) -> pathlib.Path:
    """Write a wrapper for Helm that renders only this release.

    A nested file with its own selectors ignores ours, and its releases must not be given this release's chart.
    """
    helm = shlex.quote(text(release.state.get("helmBinary")) or "helm")
    script = folder / "helm"
    script.write_text(_ONLY_ONE.format(name=shlex.quote(f" {release.name} "), helm=helm))
    script.chmod(0o700)
    return script


def _foreign_contexts(named: Collection[str], settings: Helmfile, question: Question) -> set[str]:
    """Those of the named contexts that lead to another cluster than the target. Raises InputError."""
    own, file = settings.kube_context, settings.file
    if own is not None and own not in named:
        next_step = f"Write one of: {', '.join(sorted(named))}." if named else "Leave `kubeContext` out."
        raise InputError(Problem(f"no release has the context `{own}`", next_step, file))
    others = set(named) - {own, question.target.get("context")}
    if not others:
        return others
    if not question.target and len(named) == 1:
        return set()  # A dump does not say where it came from, so it is assumed to be of the only context.
    target = _server(question, question.target.get("context"))
    servers = {name: _server(question, name) for name in others}
    unknown = sorted(name for name, server in servers.items() if not (server and target))
    if unknown and own is None:
        message = f"a release is for the context `{unknown[0]}`, and nothing shows whether that is the target"
        raise InputError(Problem(message, "Set the source's `kubeContext` to the target's name in this file.", file))
    return {name for name, server in servers.items() if name in unknown or server != target}


def _server(question: Question, context: str | None) -> str | None:
    if context:
        with suppress(InputError):
            cluster, _ = select({"kubeconfig": question.target.get("kubeconfig"), "context": context}, question.base)
            return canonical("server", cluster.text("server"))
    return None
