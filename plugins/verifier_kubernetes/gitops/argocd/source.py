"""One source of an Application, rendered as Argo CD's repository server renders it."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from verifier.plugin import Entry, InputError, Problem, merge_patch, parse
from verifier_kubernetes.gitops.application import Deployed, Ingredient
from verifier_kubernetes.gitops.argocd.directory import RENDER_IT_YOURSELF, documents_in
from verifier_kubernetes.gitops.argocd.files import content_of, path_in
from verifier_kubernetes.gitops.argocd.inflation import with_charts
from verifier_kubernetes.gitops.argocd.kustomization import edited
from verifier_kubernetes.gitops.argocd.repositories import is_plain_http
from verifier_kubernetes.gitops.argocd.values import GitFolder, PulledChart, SourceValues
from verifier_kubernetes.gitops.argocd.variables import BuildVariables
from verifier_kubernetes.gitops.checkout import Checkout
from verifier_kubernetes.gitops.context import RenderContext
from verifier_kubernetes.gitops.remote_bases import remote_bases
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.objects.declared import moved
from verifier_kubernetes.objects.helm_releases import Release
from verifier_kubernetes.sources import kustomize_build
from verifier_kubernetes.sources.chart_origins import Loaded, LocalChart, load
from verifier_kubernetes.sources.chart_pulls import RemoteChart, without_user
from verifier_kubernetes.sources.chart_releases import ChartRelease, render_release
from verifier_kubernetes.sources.kustomize_inputs import NAMES, Inflate, read_kustomization
from verifier_kubernetes.sources.renderer import Renderer
from verifier_kubernetes.sources.version_ranges import in_range

_TOOLS = ("helm", "kustomize", "directory")
_PLACE = ("repoURL", "path", "chart", "targetRevision")


@dataclass(frozen=True)
class Owner:
    """What a source takes from its Application."""

    name: str
    instance_name: str
    """The name, after the Application's namespace if that is not the controller's."""
    namespace: str
    project: str
    references: Mapping[str, Callable[[], Checkout]]
    controller_namespace: str


@dataclass(frozen=True)
class ApplicationSource:
    spec: Node
    owner: Owner
    context: RenderContext
    reported: str = ""
    """The commit or the chart's version that the controller says `targetRevision` stands for."""

    def render(self) -> Deployed:
        url = text(self.spec.get("repoURL"))
        if not url:
            raise InputError(Problem("a source has no `repoURL`", "Give it one."))
        self._refuse_plugin()
        if self.spec.get("chart") or url.startswith("oci://"):
            return self._pulled(url)
        if self.spec.get("ref") and not self.spec.get("path"):
            return Deployed()
        checkout = self.context.checkout(url)
        folder = checkout.existing(text(self.spec.get("path")))
        if not folder.is_dir():
            raise InputError(Problem(f"the path `{self.spec.get('path')}` is not a folder", "Name its folder."))
        return self.in_folder(GitFolder(checkout, folder))

    def in_folder(self, home: GitFolder) -> Deployed:
        source = self._overridden(home)
        source._refuse_plugin()
        tool = source._stated_tool() or tool_of(home.path)
        if tool == "helm":
            return source._chart(load(LocalChart(home.path, home.checkout.root), self.context.renderer), home)
        if tool == "kustomize":
            return source._kustomization(home)
        options = child(source.spec, "directory")
        documents = documents_in(home.path, options, home.checkout, self.context.renderer.warnings)
        entries = self.context.entries(documents, self._namespace)
        return Deployed(entries, {"path": os.path.relpath(home.path)}, ingredients=[Ingredient(entries, home.path)])

    @property
    def _namespace(self) -> str | None:
        return self.owner.namespace or None

    def _refuse_plugin(self) -> None:
        if isinstance(plugin := self.spec.get("plugin"), dict):
            named = f"the plugin `{plugin['name']}`" if plugin.get("name") else "a plugin"
            raise InputError(Problem(f"it is rendered by {named}, which is not run", RENDER_IT_YOURSELF))

    def _stated_tool(self) -> str | None:
        stated = [tool for tool in _TOOLS if any(child(self.spec, tool).values())]
        if len(stated) > 1:
            raise InputError(Problem(f"a source has both `{stated[0]}` and `{stated[1]}`", "Keep one of them."))
        return stated[0] if stated else None

    def _overridden(self, home: GitFolder) -> ApplicationSource:
        """With the files that Argo CD Image Updater and others write beside the manifests."""
        spec = self.spec
        for name in (".argocd-source.yaml", f".argocd-source-{self.owner.instance_name}.yaml"):
            content = content_of(home.path / name, home.checkout) or b""
            for document in parse(content, os.path.relpath(home.path / name))[:1]:
                spec = child(merge_patch(spec, document.value))
        return replace(self, spec=spec | {key: self.spec.get(key) for key in _PLACE})

    def _variables(self, revision: Callable[[], str | None]) -> BuildVariables:
        def known_revision() -> str:
            if found := revision():
                return found
            raise InputError(
                Problem("it uses ARGOCD_APP_REVISION, but its checkout has no commit", "Clone it with git.")
            )

        known = {
            "ARGOCD_APP_NAME": self.owner.instance_name,
            "ARGOCD_APP_NAMESPACE": self.owner.namespace,
            "ARGOCD_APP_PROJECT_NAME": self.owner.project,
            "ARGOCD_APP_SOURCE_REPO_URL": text(self.spec.get("repoURL")),
            "ARGOCD_APP_SOURCE_PATH": text(self.spec.get("path")),
            "ARGOCD_APP_SOURCE_TARGET_REVISION": text(self.spec.get("targetRevision")),
        }
        return BuildVariables(known, known_revision)

    def _kustomization(self, home: GitFolder) -> Deployed:
        tree, folder, renderer = home.checkout.tree, path_in(home.checkout, home.path), self.context.renderer
        kustomization = edited(
            read_kustomization(tree, folder),
            child(self.spec, "kustomize"),
            self._variables(lambda: home.checkout.commit),
            lambda component: home.checkout.path(component, home.path).exists(),
        )
        build = partial(
            kustomize_build.build, tree, folder, renderer.timeout, kustomization, remote_bases(self.context)
        )

        def entries(inflate: Inflate) -> list[Entry]:
            built = build(may_cache=not self.context.has_secrets, inflate=inflate)
            return self.context.entries(built.documents(), self._namespace)

        source = {"path": os.path.relpath(home.path), "tool": renderer.tool(kustomize_build.command()[0])}
        made = with_charts(entries, _for_cluster(child(self.spec, "kustomize"), renderer))
        return Deployed(made, source, ingredients=[Ingredient(made, home.path)])

    def _pulled(self, url: str) -> Deployed:
        name = text(self.spec.get("chart"))
        if not name and text(self.spec.get("path")) not in ("", "."):
            message = f"its manifests are in the image {without_user(url)}, which is not pulled"
            raise InputError(Problem(message, "Verify the folder that the image is made from with a `paths` source."))
        # Argo CD names a registry without a scheme.
        url = url if "://" in url else f"oci://{url}"
        repository, name = (url, name) if name else url.rstrip("/").rpartition("/")[::2]
        wanted = text(self.spec.get("targetRevision"))
        version = self.reported if in_range(self.reported, wanted, self.context.renderer) else wanted
        plain_http = url.startswith("oci://") and is_plain_http(url, self.owner.controller_namespace, self.context)
        loaded = load(RemoteChart(repository, name, version, plain_http), self.context.renderer)
        deployed = self._chart(loaded, PulledChart(loaded.chart.files))
        for entry in deployed.entries if version != wanted else ():
            entry.cited["chartVersion"] = f"{version}, which Argo CD reports for {wanted}"
        return deployed

    def _chart(self, loaded: Loaded, home: GitFolder | PulledChart) -> Deployed:
        options, version = child(self.spec, "helm"), str(loaded.chart.document("Chart.yaml").get("version"))
        variables = self._variables(lambda: home.checkout.commit if isinstance(home, GitFolder) else version)
        values = SourceValues(options, home, self.owner.references, variables)
        namespace = text(options.get("namespace")) or self.owner.namespace or "default"
        release = Release(namespace, text(options.get("releaseName")) or self.owner.name)
        crds, cached = not options.get("skipCrds"), not self.context.has_secrets
        settings = ChartRelease(release, values.layers(), values.flags(), crds, recorded=False, cached=cached)
        render = render_release(loaded, settings, _for_cluster(options, self.context.renderer))
        entries = [self._in_destination(entry) for entry in render.entries]
        source = {key: value for key, value in render.source.items() if key != "type"}
        return Deployed(
            entries, source, ingredients=[Ingredient(entries, None, loaded.chart, release, values.places())]
        )

    def _in_destination(self, entry: Entry) -> Entry:
        """`helm.namespace` is only what templates see. An object that names none still goes to the destination."""
        if child(entry.written or entry.value, "metadata").get("namespace") or not self.owner.namespace:
            return entry
        return moved(entry, self.owner.namespace)


def tool_of(folder: Path) -> str:
    if any((folder / name).is_file() for name in NAMES):
        return "kustomize"
    return "helm" if (folder / "Chart.yaml").is_file() else "directory"


def _for_cluster(options: Node, renderer: Renderer) -> Renderer:
    """A source may state the version and the APIs that its chart sees, in place of the cluster's."""
    version, apis = text(options.get("kubeVersion")), list(map(text, sequence(options.get("apiVersions"))))
    if not version and not apis:
        return renderer
    own_version, own_apis = renderer.capabilities() or ("", ())
    stated = copy.copy(renderer)
    stated.capabilities = cache(lambda: (version or own_version, apis or own_apis))
    return stated
