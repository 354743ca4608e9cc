"""What Flux's Helm controller does to a chart's objects before it applies them."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from functools import cached_property

from verifier.plugin import Entry, InputError
from verifier_kubernetes.charts.files import as_json
from verifier_kubernetes.gitops.application import HELM_RELEASE, Application
from verifier_kubernetes.gitops.context import RenderContext
from verifier_kubernetes.gitops.flux.scalars import as_kustomize_reads
from verifier_kubernetes.nodes import Node, child, sequence
from verifier_kubernetes.objects.applications import CREATED_ONCE
from verifier_kubernetes.objects.helm_hooks import is_from_crds, is_hook, is_under_crds
from verifier_kubernetes.schemas.catalog import CRD
from verifier_kubernetes.sources.helm_template import PostRender
from verifier_kubernetes.sources.kustomize_build import transformed

_DOCUMENT = re.compile(r"^(?=---\s)", re.MULTILINE)
_SOURCE = re.compile(r"---\n# Source: (.*)")
_HOOK = re.compile(r"""helm\.sh/hook["']?\s*:""")


def origin_labels(application: Application) -> dict[str, str]:
    group = HELM_RELEASE[0]
    return {f"{group}/name": application.id.name, f"{group}/namespace": application.id.namespace}


class PostRenderers(PostRender):
    """A HelmRelease's patches and images, then its `commonMetadata`, and then the labels that name it."""

    def __init__(self, application: Application, namespace: str, context: RenderContext) -> None:
        spec = application.spec
        self._namespace, self._context = namespace, context
        self._kustomizations = list(filter(None, map(_kustomization, sequence(spec.get("postRenderers")))))
        self._common, self._origin = child(spec, "commonMetadata"), origin_labels(application)
        self._application = application
        self.patches = bool(self._kustomizations or self._common)
        self._replaces_crds = child(spec, "upgrade").get("crds") == "CreateReplace"
        self._has_hooks = not all(child(spec, each).get("disableHooks") is True for each in ("install", "upgrade"))

    @cached_property
    def _strategy(self) -> str:
        if stated := self._application.spec.get("postRenderStrategy"):
            return str(stated)
        # Controllers began to post-render hooks with the release that also began to report an inventory.
        status = self._context.status(self._application.id)
        return "nohooks" if status.get("history") and "inventory" not in status else "combined"

    def as_read(self, output: bytes) -> bytes:
        documents, template = [], ""
        for written in _DOCUMENT.split(output.decode(errors="surrogateescape")):
            template = found[1] if (found := _SOURCE.match(written)) else template
            read = written if is_under_crds(template) else as_kustomize_reads(written)
            is_spared = read != written and _HOOK.search(written) and self._strategy == "nohooks"
            documents.append(written if is_spared else read)
        return "".join(documents).encode(errors="surrogateescape")

    def rendered(self, entries: list[Entry], may_cache: bool) -> list[Entry]:
        """The controller applies the CRDs of `crds/` itself, unchanged, and ignores all else in that folder.

        Those CRDs may have been there before, and hooks are labelled only by some controllers. So neither must have
        the labels that name the HelmRelease.
        """
        crds = [entry for entry in entries if is_from_crds(entry) and entry.id[:2] == CRD]
        crds = crds if self._replaces_crds else [replace(e, notes=e.notes | {CREATED_ONCE: True}) for e in crds]
        hooks = [entry for entry in entries if is_hook(entry) and self._has_hooks]
        others = [entry for entry in entries if not is_from_crds(entry) and not is_hook(entry)]

        def applied(entries: list[Entry]) -> list[Entry]:
            for kustomization in self._kustomizations if entries else ():
                entries = self._kustomized(entries, kustomization, may_cache)
            return [_marked(entry, self._common) for entry in entries]

        if not self.patches or self._strategy == "combined":
            return [*crds, *self.stored(applied([*others, *hooks]))]
        return [*crds, *self.stored([*applied(others), *(applied(hooks) if self._strategy == "separate" else hooks)])]

    def stored(self, entries: list[Entry]) -> list[Entry]:
        return [
            _without_labels(entry, self._origin) if is_hook(entry) else _marked(entry, {"labels": self._origin})
            for entry in entries
        ]

    def _kustomized(self, entries: list[Entry], kustomization: Node, may_cache: bool) -> list[Entry]:
        renderer = self._context.renderer
        manifests = b"\n---\n".join(as_json(entry.written) for entry in entries)
        try:
            output = transformed(manifests, kustomization, renderer.timeout, may_cache=may_cache)
        except InputError as error:
            failed = (
                replace(each, message=f"a post-renderer cannot be applied: {each.message}") for each in error.problems
            )
            raise InputError(failed) from None
        # Kustomize drops the comments that name the templates, and sorts the objects.
        cited = {entry.id: entry.cited for entry in entries}
        places = {entry.id: place for place, entry in enumerate(entries)}
        found = renderer.entries(output, "post-renderer", self._namespace, written=True)
        found.sort(key=lambda entry: places.get(entry.id, len(places)))
        return [replace(entry, cited=dict(cited.get(entry.id, {}))) for entry in found]


def _marked(entry: Entry, marks: Node) -> Entry:
    fields = [field for field in ("labels", "annotations") if child(marks, field)]
    return _changed(entry, lambda metadata: metadata | {each: child(metadata, each) | marks[each] for each in fields})


def _without_labels(entry: Entry, keys: Container[str]) -> Entry:
    def without(metadata: Node) -> Node:
        labels = {key: value for key, value in child(metadata, "labels").items() if key not in keys}
        return {key: value for key, value in (metadata | {"labels": labels}).items() if key != "labels" or value}

    return _changed(entry, without)


def _changed(entry: Entry, change: Callable[[Node], Node]) -> Entry:
    value, written = (each | {"metadata": change(each["metadata"])} for each in (entry.value, child(entry.written)))
    return replace(entry, value=value, written=written)


def _kustomization(post_renderer: object) -> Node:
    written = child(post_renderer, "kustomize")
    if not written:
        return {}
    parts = {"patches": list(_patches(written)), "images": sequence(written.get("images"))}
    return {key: value for key, value in parts.items() if value}


def _patches(written: Node) -> Iterator[Node]:
    """Beta versions of the API have two more lists, which Kustomize applies before and after `patches`."""
    for patch in sequence(written.get("patchesStrategicMerge")):
        yield {"patch": as_json(patch).decode()}
    for patch in map(child, sequence(written.get("patches"))):
        yield {key: patch[key] for key in ("patch", "target") if key in patch}
    for patch in map(child, sequence(written.get("patchesJson6902"))):
        yield {"patch": as_json(patch.get("patch")).decode(), "target": patch.get("target")}
