"""Which source an object came from, and so where a finding in it may be adopted."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from verifier.plugin import (
    Declaration,
    Edit,
    InputError,
    Mismatch,
    Problem,
    Question,
    ResourceId,
    Tools,
    edits_in_place,
)
from verifier_kubernetes.fixes.adoption.applications import ApplicationAdopter
from verifier_kubernetes.fixes.adoption.overlay import Overlay, folders_read_by, kustomization_in
from verifier_kubernetes.fixes.adoption.releases import search_in_helm, search_in_helmfile
from verifier_kubernetes.fixes.adoption.slots import FileSlot
from verifier_kubernetes.fixes.adoption.value_search import ValueSearch
from verifier_kubernetes.gitops.checkout import Checkouts
from verifier_kubernetes.gitops.declaration import Followed
from verifier_kubernetes.settings import sources_in
from verifier_kubernetes.sources.renderer import Capabilities, Renderer


class SourceAdopter:
    def __init__(self, question: Question, declaration: Declaration, tools: Tools, capabilities: Capabilities) -> None:
        self._desired = sources_in(question.desired)
        self._renderer = Renderer(question, tools, capabilities, self._desired.timeout_seconds)
        self._sources = {each["digest"]: each for each in declaration.sources if "digest" in each}
        self._namesakes = Counter((each.id.kind, each.id.name) for each in declaration.entries)
        self._searches = cache(self._search)
        self._applications = None
        if isinstance(declaration, Followed):
            self._applications = ApplicationAdopter(declaration, self._renderer, self._has_namesake)

    def __call__(self, mismatch: Mismatch) -> Iterator[Edit]:
        id, cited = mismatch.pair.id, mismatch.pair.desired.cited if mismatch.pair.desired else {}
        source = self._sources.get(cited.get("digest"), {})
        kind = source.get("type")
        if kind == "kustomize" and (file := kustomization_in(_folder_of(self._renderer.path(source["path"])))):
            yield from Overlay(FileSlot(file), file.parent).edits(mismatch, self._has_namesake(id))
        elif kind in ("flux", "argocd") and self._applications:
            yield from self._applications(mismatch)
        elif kind in ("helm", "helmfile"):
            release = source.get("release") or cited["release"]
            yield from self._searches(kind, source["path"], release, id.namespace).edits(mismatch)
        elif kind in ("command", "helm-installed"):
            what = "a command prints" if kind == "command" else "Helm's stored manifest declares"
            raise InputError(Problem(f"{what} the object, and no file of yours is known for it", "Edit it by hand."))
        else:
            yield from edits_in_place(mismatch)

    def _has_namesake(self, id: ResourceId) -> bool:
        return self._namesakes[id.kind, id.name] > 1

    def _search(self, kind: str, path: str, release: str, namespace: str) -> ValueSearch:
        if kind == "helmfile":
            states = [each for each in self._desired.helmfile if each.file == path]
            return search_in_helmfile(states, release, namespace, self._renderer)
        named = [each for each in self._desired.helm if each.release == release and not each.installed]
        return search_in_helm(max(named, key=lambda each: each.namespace == namespace), self._renderer)


def source_paths(question: Question) -> list[Path]:
    def path(written: str) -> Path:
        return Path(os.path.abspath(question.base / os.path.expanduser(written)))

    desired = sources_in(question.desired)
    paths = [path(file) for each in desired.helm for file in each.values]
    paths += [path(each.chart) for each in desired.helm if each.chart and not each.repo]
    paths += [_folder_of(path(each.file)) for each in desired.helmfile]
    for each in (*desired.flux, *desired.argocd):
        paths += Checkouts(question.base, _folder_of(path(each.path)), each.repositories).roots
    return paths + [read for each in desired.kustomize for read in folders_read_by(_folder_of(path(each.path)), set())]


def _folder_of(path: Path) -> Path:
    return path if path.is_dir() else path.parent
