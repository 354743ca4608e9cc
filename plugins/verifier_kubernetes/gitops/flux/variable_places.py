"""Where variables had a part in what may excuse drift: in ignore rules, health checks and Flux's marks."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from verifier.plugin import Document, Entry, InputError, ResourceId
from verifier_kubernetes.gitops.controllers import MODULES
from verifier_kubernetes.gitops.flux.envsubst import has_expressions
from verifier_kubernetes.nodes import Node, child, sequence, text
from verifier_kubernetes.objects.applications import FLUX_MARKS

Steps = list[str | int]


class VariablePlaces:
    """Finds them in the objects of one Kustomization.

    `filled` are the paths that variables filled in the Kustomization itself, and `build` builds it with another spec.
    """

    def __init__(
        self, spec: Node, filled: Sequence[Steps] = (), build: Callable[[Node], list[Document]] = lambda spec: []
    ) -> None:
        self._spec, self._filled, self._build = spec, filled, build

    def in_entry(self, entry: Entry, built: Node) -> list[Steps]:
        """`built` is the object before its own variables and the common metadata went in."""
        marks = [(part, key) for part, key in FLUX_MARKS if key in child(entry.value, "metadata", part)]
        if not marks and not _may_hold_rules(entry.id):
            return []
        unpatched = built if self._unpatched is None else self._unpatched.get(_identity(built), {})
        found: list[Steps] = [["metadata", *each] for each in marks if self._is_variable(*each, entry, unpatched)]
        if _may_hold_rules(entry.id):
            for part in (each for each in ("spec", "data") if each in built):
                found += [*_with_expressions(built[part], [part]), *_changed(built[part], unpatched.get(part), [part])]
        return found

    def _is_variable(self, part: str, key: str, entry: Entry, unpatched: Node) -> bool:
        if key in child(self._spec, "commonMetadata", part):
            return self._is_filled(["spec", "commonMetadata", part, key])
        return bool(child(unpatched, "metadata", part).get(key) != child(entry.value, "metadata", part)[key])

    def _is_filled(self, path: Steps) -> bool:
        return any(each[: len(path)] == path[: len(each)] for each in self._filled)

    @cached_property
    def _unpatched(self) -> dict[tuple[str, ...], Node] | None:
        """The objects without the patches that hold variables, or None if no patch does."""
        patches = sequence(self._spec.get("patches"))
        kept = [each for index, each in enumerate(patches) if not self._is_filled(["spec", "patches", index])]
        if len(kept) == len(patches):
            return None
        with suppress(InputError):
            return {_identity(each.value): each.value for each in self._build(self._spec | {"patches": kept})}
        return {}


def _may_hold_rules(id: ResourceId) -> bool:
    return id[:2] in MODULES or (id.kind, id.name) == ("ConfigMap", "argocd-cm")


def _identity(value: Node) -> tuple[str, ...]:
    metadata = child(value, "metadata")
    return tuple(map(text, (value.get("apiVersion"), value.get("kind"), *map(metadata.get, ("namespace", "name")))))


def _with_expressions(value: object, path: Steps) -> Iterator[Steps]:
    if has_expressions(text(value)) or any(map(has_expressions, child(value))):
        yield path
    elif isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _with_expressions(inner, [*path, step])


def _changed(value: Any, before: Any, path: Steps) -> Iterator[Steps]:
    """A key that was removed counts too, since it may have narrowed a rule."""
    if value == before:
        return
    if isinstance(value, dict) and (value or before):
        for key in child(before) | value:
            yield from _changed(value.get(key), child(before).get(key), [*path, key])
    elif isinstance(value, list) and value:
        for index, item in enumerate(value):
            yield from () if item in sequence(before) else _changed(item, None, [*path, index])
    else:
        yield path
