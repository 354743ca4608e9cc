"""The edits that adopt a finding in a Kustomize overlay. Nothing outside the overlay's own files is changed."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from verifier.plugin import ABSENT, Drafts, Edit, InputError, Mismatch, adopt_into, parse, read_all
from verifier_kubernetes.fixes.adoption import patches
from verifier_kubernetes.fixes.adoption.images import changed_image
from verifier_kubernetes.fixes.adoption.slots import Slot
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.sources.kustomize_inputs import NAMES

_PATCH_LISTS = ("patchesStrategicMerge", "patches", "patchesJson6902")
_END_MARK = "# This line keeps the line break above it."
_HASH_SUFFIX = re.compile(r"-[2456789bcdfghkmt]{10}\Z")


def kustomization_in(folder: Path) -> Path | None:
    return next((folder / name for name in NAMES if (folder / name).is_file()), None)


def folders_read_by(folder: Path, seen: set[Path]) -> set[Path]:
    """The folder, and the local bases and files that it names, however deep."""
    seen.add(folder)
    with suppress(InputError):
        for document in read_all([file] if (file := kustomization_in(folder)) else []):
            for written in _texts(document.value):
                path = Path(os.path.normpath(folder / written))
                if path not in seen and os.path.exists(path) and (path.is_file() or kustomization_in(path)):
                    folders_read_by(path, seen)
    return seen


@dataclass(frozen=True)
class Overlay:
    """A kustomization, or the part of an object that has the same fields, such as a Flux Kustomization's `spec`."""

    slot: Slot
    folder: Path | None = None
    """Where the files that it names are."""

    def edits(self, mismatch: Mismatch, has_namesake: bool) -> Iterator[Edit]:
        """What already sets the field comes first, so that a second adoption changes the patch of the first."""
        carriers = [self.slot.carrier] if self.slot.carrier else []
        existing = (_Way.image, _Way.replicas, _Way.setter, _Way.resource, _Way.literal)
        for way in (*existing, _Way.merged, _Way.operations, _Way.last_operations):
            yield Edit(partial(self._make, way, mismatch, has_namesake), carriers=carriers)

    def _make(self, way: Callable[[_Way], None], mismatch: Mismatch, has_namesake: bool, drafts: Drafts) -> None:
        kustomization = deepcopy(child(self.slot.get(drafts)))
        way(_Way(drafts, kustomization, self.folder, mismatch, has_namesake))
        self.slot.put(drafts, kustomization)


@dataclass(frozen=True)
class _Way:
    """Each public method is one way to adopt the mismatch, and raises LookupError if it does not apply."""

    drafts: Drafts
    kustomization: Node
    folder: Path | None
    mismatch: Mismatch
    has_namesake: bool

    def image(self) -> None:
        if not (images := changed_image(self.mismatch)):
            raise LookupError
        old, new = images
        for position, each in enumerate(listed := sequence(self.kustomization.get("images"))):
            # Argo CD writes each as `NAME=IMAGE`, or as the image alone.
            name, renames, image = text(each).rpartition("=")
            if image == self.mismatch.desired:
                listed[position] = (
                    f"{name or old.name}=" * bool(renames or old.name != new.name) + self.mismatch.observed
                )
                return
        entry = self._last("images", lambda each: (each.get("newName") or each.get("name")) == old.name)
        for key, before, after in zip(("newName", "newTag", "digest"), old, new, strict=True):
            if after and after != before:
                entry[key] = after
            elif not after:
                entry.pop(key, None)

    def replicas(self) -> None:
        if self.mismatch.path != ("spec", "replicas") or self.mismatch.observed is ABSENT:
            raise LookupError
        entry = self._last("replicas", lambda each: self._may_name(each.get("name"), each.get("count")))
        entry["count"] = self.mismatch.observed

    def setter(self) -> None:
        def update(patch: Any) -> None:
            change = patches.update_operations if isinstance(patch, list) else patches.update_merge_patch
            change(patch, self.mismatch)

        self._change_a_patch(update, exactly=False)

    def resource(self) -> None:
        for file in filter(None, map(self._own_file, sequence(self.kustomization.get("resources")))):
            for index, document in enumerate(self.drafts.read(file).documents):
                if self._is_for(_target_of(document.value), exactly=True):
                    return adopt_into(self.drafts.value(file, index), self.mismatch)
        raise LookupError

    def literal(self) -> None:
        field, *keys = self.mismatch.path
        if self.mismatch.pair.id.kind != "ConfigMap" or field != "data" or len(keys) != 1:
            raise LookupError
        literals = self._last("configMapGenerator", lambda each: each.get("name") == self._name)["literals"]
        found = [index for index, each in enumerate(literals) if text(each).startswith(f"{keys[0]}=")]
        if not found and self.mismatch.desired is not ABSENT:
            raise LookupError
        start = found[0] if found else len(literals)
        literals[start : start + 1] = (
            [] if self.mismatch.observed is ABSENT else [f"{keys[0]}={self.mismatch.observed}"]
        )

    def merged(self) -> None:
        declared = patches.declared_at(self.mismatch, 0)
        empty = {"apiVersion": declared["apiVersion"], "kind": declared["kind"], "metadata": {"name": self._name}}
        self._extend(patches.extend_merge_patch, empty)

    def operations(self) -> None:
        self._extend(patches.extend_operations, [])

    def last_operations(self) -> None:
        """The positions in a list are those of the finished render only for a patch that comes after all others."""
        if not self.kustomization.get("patches"):
            raise LookupError
        operations: list[Any] = []
        patches.extend_operations(operations, self.mismatch)
        self._add_patch(operations)

    @property
    def _name(self) -> str:
        """The object's name when the patches are applied, which is before this overlay renames it."""
        id, prefix, suffix = self.mismatch.pair.id, *map(self.kustomization.get, ("namePrefix", "nameSuffix"))
        name = _HASH_SUFFIX.sub("", id.name) if id.kind == "ConfigMap" else id.name
        return name.removeprefix(text(prefix)).removesuffix(text(suffix))

    def _may_name(self, name: Any, count: Any) -> bool:
        """A base may have added to the name, and Kustomize still knows the first one."""
        return name == self._name or (text(name) in self._name and count == self.mismatch.desired)

    def _last(self, key: str, fits: Callable[[Node], bool]) -> Node:
        return [each for each in map(child, sequence(self.kustomization.get(key))) if fits(each)][-1]

    def _extend(self, extend: Callable[[Any, Mismatch], None], empty: Any) -> None:
        def change(patch: Any) -> None:
            if type(patch) is not type(empty):
                raise LookupError
            extend(patch, self.mismatch)

        with suppress(LookupError):
            self._change_a_patch(change, exactly=True)
            return
        change(empty)
        self._add_patch(empty)

    def _add_patch(self, patch: Any) -> None:
        id = self.mismatch.pair.id
        target = {"kind": id.kind, "name": self._name} | ({"namespace": id.namespace} if self.has_namesake else {})
        entry = {"target": target, "patch": self._inline("", patch, 0)}
        self.kustomization["patches"] = [*sequence(self.kustomization.get("patches")), entry]

    def _change_a_patch(self, change: Callable[[Any], None], *, exactly: bool) -> None:
        """Change the last patch for this object that takes the change."""
        for key in reversed(_PATCH_LISTS):
            listed = sequence(self.kustomization.get(key))
            for position, entry in reversed(list(enumerate(listed))):
                holder, place = (listed, position) if isinstance(entry, str) else (child(entry), "patch")
                file = self._own_file(entry if isinstance(entry, str) else child(entry).get("path"))
                inline = entry if isinstance(entry, str) else text(child(entry).get("patch"))
                with suppress(InputError):
                    for index, document in enumerate(self.drafts.read(file).documents if file else parse(inline, "")):
                        if not self._is_for(child(entry, "target") or _target_of(document.value), exactly=exactly):
                            continue
                        with suppress(LookupError):
                            change(self._trial(file, index) if file else document.value)
                            if file:
                                change(self.drafts.value(file, index))
                            else:
                                holder[place] = self._inline(inline, document.value, index)  # type: ignore[index]
                            return
        raise LookupError

    def _inline(self, before: str, patch: Any, index: int) -> str:
        """Kustomize trims an inline patch, which would cut the line break off a block of text at its end."""
        written, last = self.drafts.embedded(before, patch, index), [*_texts(patch)][-1:]
        ends_in_block = any(each.endswith("\n") and written.rstrip().endswith(each.strip()[-1:]) for each in last)
        return f"{written.rstrip()}\n{_END_MARK}\n" if ends_in_block and _END_MARK not in written else written

    def _trial(self, file: Path, index: int) -> Any:
        """A change that fails may leave a part of itself behind, so it is made on a copy first."""
        return deepcopy(self.drafts.value(file, index))

    def _is_for(self, target: Node, *, exactly: bool) -> bool:
        id, name = self.mismatch.pair.id, text(target.get("name"))
        if self.has_namesake and target.get("namespace", id.namespace) != id.namespace:
            return False
        if exactly:
            return target.get("kind") == id.kind and name == self._name
        return bool(target) and target.get("kind", id.kind) == id.kind and name.strip(".*") in id.name

    def _own_file(self, written: Any) -> Path | None:
        if self.folder is None:
            return None
        file = self.folder / text(written)
        return file if os.path.isfile(file) and file.resolve().is_relative_to(self.folder.resolve()) else None


def _target_of(value: Any) -> Node:
    named = {key: inner for key, inner in child(value, "metadata").items() if key in ("name", "namespace")}
    return named | {"kind": value.get("kind")} if named else {}


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
    elif isinstance(value, str):
        yield value
