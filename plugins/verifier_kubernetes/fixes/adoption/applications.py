"""The edits that adopt a finding in an object that Flux or Argo CD deploys."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from verifier.plugin import Drafts, Edit, Entry, InputError, Mismatch, Problem, ResourceId, edits_in_place, parse
from verifier_kubernetes.fixes.adoption.overlay import Overlay, folders_read_by, kustomization_in
from verifier_kubernetes.fixes.adoption.releases import file_layer
from verifier_kubernetes.fixes.adoption.slots import DeclaredObject, FileSlot, ObjectSlot, Steps
from verifier_kubernetes.fixes.adoption.value_layers import FlagLayer, ValueLayer, WrittenLayer
from verifier_kubernetes.fixes.adoption.value_search import ValueSearch
from verifier_kubernetes.gitops.application import Application, Ingredient
from verifier_kubernetes.gitops.declaration import Followed
from verifier_kubernetes.nodes import child, sequence
from verifier_kubernetes.objects.applications import APPLICATION, APPLICATION_SET, HELM_RELEASE
from verifier_kubernetes.sources.renderer import Renderer


class ApplicationAdopter:
    def __init__(self, declaration: Followed, renderer: Renderer, has_namesake: Callable[[ResourceId], bool]) -> None:
        self._made_by, self._renderer, self._has_namesake = declaration.made_by, renderer, has_namesake
        self._entries = {entry.id: entry for entry in declaration.entries}
        self._objects: dict[ResourceId, DeclaredObject] = {}
        self._searches: dict[int, ValueSearch] = {}

    def __call__(self, mismatch: Mismatch) -> Iterator[Edit]:
        application, ingredient = self._origin(mismatch)
        holder = self._holder(application, mismatch)
        if application and ingredient.chart and ingredient.release:
            if id(ingredient) not in self._searches:
                layers = list(_layers(application, ingredient, holder))
                self._searches[id(ingredient)] = ValueSearch(
                    ingredient.chart, ingredient.release, layers, self._renderer
                )
            yield from self._searches[id(ingredient)].edits(mismatch)
            return
        yield from self._in_folder(mismatch)
        if application and holder and ingredient.folder:
            is_argo = application.id[:2] == APPLICATION
            if not is_argo or kustomization_in(ingredient.folder):
                steps = (*_source_steps(application, ingredient), "kustomize") if is_argo else ("spec",)
                yield from Overlay(ObjectSlot(holder, steps)).edits(mismatch, self._has_namesake(mismatch.pair.id))

    def _in_folder(self, mismatch: Mismatch) -> Iterator[Edit]:
        folder, declared = self._origin(mismatch)[1].folder, mismatch.pair.desired
        if folder and declared and (file := kustomization_in(folder) or _overlay_below(folder, declared)):
            yield from Overlay(FileSlot(file), file.parent).edits(mismatch, self._has_namesake(declared.id))
        else:
            yield from edits_in_place(mismatch)

    def _origin(self, mismatch: Mismatch) -> tuple[Application | None, Ingredient]:
        if mismatch.pair.id not in self._made_by:
            raise InputError(Problem("no file of the repository is known to declare it", "Edit the source by hand."))
        return self._made_by[mismatch.pair.id]

    def _holder(self, application: Application | None, cause: Mismatch) -> DeclaredObject | None:
        """None for an application that no file holds, such as one that an ApplicationSet makes."""
        if not application or application.id not in self._entries or application.id not in self._made_by:
            return None
        if application.parent and application.parent.id[:2] == APPLICATION_SET:
            return None
        if application.id not in self._objects:
            entry = self._entries[application.id]
            self._objects[application.id] = DeclaredObject(entry, application.value, cause, self._in_folder)
        return self._objects[application.id]


def _overlay_below(folder: Path, declared: Entry) -> Path | None:
    """Flux takes each folder that has a kustomization as a whole, wherever that takes its objects from."""
    file = Path(os.path.abspath(declared.origin.file)) if declared.origin else None
    for inner in sorted(each for each in folder.iterdir() if each.is_dir() and not each.is_symlink()):
        if not (found := kustomization_in(inner)):
            found = _overlay_below(inner, declared) if not inner.name.startswith(".") else None
        elif file not in folders_read_by(inner, set()):
            continue
        if found:
            return found
    return None


def _source_steps(application: Application, ingredient: Ingredient) -> Steps:
    return ("spec", "sources", ingredient.position) if sequence(application.spec.get("sources")) else ("spec", "source")


def _layers(application: Application, ingredient: Ingredient, holder: DeclaredObject | None) -> Iterator[ValueLayer]:
    name = str(application.id)
    for each in ingredient.values:
        if isinstance(each, Path):
            yield file_layer(each)
        elif isinstance(each, bytes):
            with suppress(InputError):
                yield from (ValueLayer("the chart", child(document.value)) for document in parse(each, name))
        else:
            yield ValueLayer(name, dict(each))
    if holder is None:
        return
    if application.id[:2] == HELM_RELEASE:
        yield WrittenLayer(name, takes_new=True, slot=ObjectSlot(holder, ("spec", "values")))
        return
    steps = (*_source_steps(application, ingredient), "helm")
    options = child(ObjectSlot(holder, steps).get(Drafts()))
    is_text = bool(options.get("values")) and not isinstance(options.get("valuesObject"), dict)
    slot = ObjectSlot(holder, (*steps, "values" if is_text else "valuesObject"))
    is_unused = not is_text and not options.get("valuesObject")
    yield WrittenLayer(name, takes_new=True, is_last_resort=is_unused, slot=slot, is_text=is_text)
    yield FlagLayer(name, slot=ObjectSlot(holder, (*steps, "parameters")))
