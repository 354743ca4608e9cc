"""Read layers, give each its level, and merge them object by object."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from verifier.cel import CelEngine
from verifier.domain.base import Domain
from verifier.domain.question import Question, Tools
from verifier.engine.evaluation import rulebook_for
from verifier.engine.secret_fields import seal_leaves
from verifier.engine.shape import Shape
from verifier.formats.inputs import documents_of
from verifier.layers.fields import Claim, Wording
from verifier.layers.merge import Merge, Merged
from verifier.model.coverage import Coverage
from verifier.model.digest import digest
from verifier.model.errors import InputError, Problem, gathered
from verifier.model.schema import ABSENT, Schema
from verifier.model.sides import Entry, Observation, ResourceId
from verifier.policy.formats import Precedence
from verifier.policy.library import Library
from verifier.policy.policy import Policy
from verifier.policy.rulebook import Rulebook
from verifier.reading import Document
from verifier.secrets.credentials import Credentials
from verifier.secrets.map_keys import with_keys_masked
from verifier.secrets.masks import names_a_credential
from verifier.system.shipped_policies import shipped_precedence

VALUES = ResourceId("", "Values", "", "")
"""The identity of a plain values file."""
_NEVER_SECRET = ("apiVersion", "kind", "type", "name", "namespace", "labels")


class ReadLayer(NamedTuple):
    level: str
    document: Document


Layer = str | Mapping[str, str] | ReadLayer
"""A path, `{level: ..., path: ...}`, or a layer that has no file of its own."""


@dataclass(slots=True)
class Object:
    id: ResourceId
    merge: Merge
    merged: Merged

    @property
    def document(self) -> Document:
        return Document(self.merged.value, self.merged.cited.file, self.merged.cited)


@dataclass(slots=True)
class Stack:
    objects: list[Object] = field(default_factory=list)
    deleted: list[Object] = field(default_factory=list)
    inputs: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def problems(self) -> list[Problem]:
        merges = [each.merge for each in (*self.objects, *self.deleted)]
        return [problem for merge in merges for problem in (*merge.conflicts, *merge.unresolved)]


class Stacker:
    """Merges layers under the Precedence policy in force. Its methods raise InputError.

    It seals every layer, including values that a higher layer overrides. Give it `tools` of its own, so that those
    values are not taken for secrets of the run.
    """

    def __init__(self, domain: Domain, engine: CelEngine, library: Library, question: Question, tools: Tools) -> None:
        self._domain, self._engine, self._library = domain, engine, library
        self._question, self._tools = question, tools
        self._rulebooks: dict[str, Rulebook] = {}
        self.policy = _precedence(library)
        body = self.policy.body
        assert isinstance(body, Precedence)
        levels = [level for level in body.rules if level.name not in self.policy.switched_off]
        # A policy that omits these keys gets the shipped patterns, so that no expression goes unnoticed.
        inherited = {
            key: getattr(shipped_precedence().body, key)
            for key in ("unresolved", "references")
            if getattr(body, key) is None
        }
        self.body = replace(body, rules=levels, **inherited)
        if not self.body.rules:
            raise InputError(Problem(f"every level of {self.policy.label} is disabled", "Enable one."))

    def stack(self, layers: Sequence[Layer], *, for_show: bool = False) -> Stack:
        """With `for_show`, keys that are credentials are masked, so the objects can no longer be deployed."""
        stack, wording = Stack(), Wording(self.body)
        groups: dict[ResourceId, list[Claim]] = {}
        places: list[tuple[str, str, list[tuple[ResourceId, int]]]] = []
        for rank, level, path, documents in self._read(layers):
            places.append((level, path, []))
            for document in documents:
                id = _patched(identity_of(document.value), groups, document)
                claims = groups.setdefault(id, [])
                claims.append(Claim(document.value, self._sealed(id, document, claims), document, level, rank))
                places[-1][2].append((id, len(claims) - 1))
                stack.warnings += [
                    f"{document.file}:{line}: the key `{key}` is repeated; the last one wins"
                    for key, line in document.duplicate_keys
                ]
        groups = self._with_credentials_sealed(groups)
        masked = {id: self._with_keys_masked(claims) for id, claims in groups.items()}
        for level, path, held in places:
            shown = [wording.shown(masked[id][position], ()) for id, position in held]
            stack.inputs.append({"level": level, "path": path, "digest": digest(shown)})
        for each in (self.object(id, claims) for id, claims in (masked if for_show else groups).items()):
            (stack.deleted if each.merged.value is ABSENT else stack.objects).append(each)
        return stack

    def _with_credentials_sealed(self, groups: dict[ResourceId, list[Claim]]) -> dict[ResourceId, list[Claim]]:
        """Seal credentials in all layers together, since one layer may hold a copy of another's secret."""
        entries = {id: [Entry(id, claim.sealed) for claim in claims] for id, claims in groups.items()}
        Credentials(self._tools.sealer).seal_declared([entry for each in entries.values() for entry in each])
        return {
            id: [replace(claim, sealed=entry.value) for claim, entry in zip(claims, entries[id], strict=True)]
            for id, claims in groups.items()
        }

    def _with_keys_masked(self, claims: Sequence[Claim]) -> list[Claim]:
        values = with_keys_masked([claim.value for claim in claims], self._tools.sealer)
        return [replace(claim, value=value) for claim, value in zip(claims, values, strict=True)]

    def object(self, id: ResourceId, claims: Sequence[Claim]) -> Object:
        merge = Merge("values" if id == VALUES else str(id), self.body, identified=id != VALUES)
        return Object(id, merge, merge.merged(claims, self.shape(id, claims[0].value)))

    def shape(self, id: ResourceId, value: dict[str, Any]) -> Shape:
        if id.group not in self._rulebooks:
            policies = self._library.in_force({"", id.group})
            self._rulebooks[id.group] = rulebook_for(self._domain, self._engine, Observation([], Coverage()), policies)
        labels = self._domain.labels(Entry(id, value))
        rules = self._rulebooks[id.group].normalizing.matching(id, labels)
        schemas = () if id == VALUES else self._schemas.get((id.group, id.kind), ())
        version = f".{str(value.get('apiVersion')).rpartition('/')[2]}."
        fitting = [each for each in schemas if version in (each.name or "")] or schemas or [Schema()]
        return Shape.root(fitting[0], rules)

    @cached_property
    def _schemas(self) -> Mapping[tuple[str, str], Sequence[Schema]]:
        return self._domain.schemas(())

    def _read(self, layers: Sequence[Layer]) -> list[tuple[tuple[int, int], str, str, list[Document]]]:
        """Read the layers, and sort them by rank.

        A layer that names no level takes the level after that of the layer before it. Once the levels run out, the
        remaining layers share the last one, and each ranks above the one before.
        """
        names = [level.name for level in self.body.rules]
        problems: list[Problem] = []
        found, rank = [], (-1, 0)
        for layer in layers:
            level: str | None
            source: Document | str
            if isinstance(layer, ReadLayer):
                level, source, path = *layer, layer.document.file
            else:
                written, level = (layer, None) if isinstance(layer, str) else (layer["path"], layer.get("level"))
                source = path = written and str(self._question.base / os.path.expanduser(written))
            if level is None:
                rank = (rank[0] + 1, 0) if rank[0] + 1 < len(names) else (rank[0], rank[1] + 1)
            elif level in names:
                rank = (names.index(level), 0)
            else:
                message = f"{self.policy.label} has no level `{level}`"
                problems.append(Problem(message, f"Use one of {', '.join(names)}.", path))
            with gathered(problems):
                read = documents_of([source], "layer")
                problems += [each for document in read for each in _losses(document)]
                documents = [each for document in read for each in _unpacked(document, problems)]
                found.append((rank, names[rank[0]], path, documents))
        if problems:
            raise InputError(problems)
        return sorted(found, key=lambda each: each[0])

    def _sealed(self, id: ResourceId, document: Document, below: Sequence[Claim]) -> dict[str, Any]:
        """The document with its secrets sealed as the domain would seal them.

        The domain may refuse an overlay that is incomplete, so a kind whose name suggests a credential is sealed too.
        """
        value = document.value
        if id != VALUES:
            whole = document.child([])
            whole.value = {key: inner for each in below for key, inner in each.value.items() if key == "apiVersion"}
            whole.value |= value
            with suppress(InputError):
                entries = self._domain.declare([whole], replace(self._question, desired={}), self._tools).entries
                value = value | entries[0].value if len(entries) == 1 else value
            if isinstance(metadata := document.value.get("metadata"), dict):
                value = value | {"metadata": metadata | value["metadata"]}
        if names_a_credential(id.kind):
            value = self._all_but_names(document.value)
        entry = Entry(id, value)
        self._tools.seal([entry])
        return entry.value

    def _all_but_names(self, value: dict[str, Any]) -> dict[str, Any]:
        def kept(key: str, inner: Any) -> Any:
            if key == "metadata" and isinstance(inner, dict):
                return self._all_but_names(inner)
            return inner if key in _NEVER_SECRET else seal_leaves(inner, self._tools.sealer)

        return {key: kept(key, inner) for key, inner in value.items()}


def identity_of(value: dict[str, Any]) -> ResourceId:
    naming = value["metadata"] if isinstance(value.get("metadata"), dict) and "name" in value["metadata"] else value
    if not isinstance(value.get("kind"), str) or not isinstance(naming.get("name"), str | int):
        return VALUES
    group = str(value.get("apiVersion", "")).rpartition("/")[0]
    return ResourceId(group, value["kind"], str(naming.get("namespace") or ""), str(naming["name"]))


def _patched(id: ResourceId, known: Mapping[ResourceId, Any], document: Document) -> ResourceId:
    """The id of the object that the document patches. It may omit `apiVersion` and namespace if only one fits."""
    if id in known:
        return id
    fitting = [
        each
        for each in known
        if (each.kind, each.name) == (id.kind, id.name)
        and id.namespace in ("", each.namespace)
        and (id.group == each.group or "apiVersion" not in document.value)
    ]
    if len(fitting) > 1:
        message = f"{id} could patch any of {len(fitting)} objects"
        raise InputError(Problem(message, "State its apiVersion and namespace.", document.file, document.line))
    return fitting[0] if fitting else id


def _losses(document: Document) -> list[Problem]:
    """What reading the document lost. Repeated keys are allowed in a values file, as its tools accept them."""
    is_values = isinstance(document.value, dict) and "kind" not in document.value
    return document.losses(objects_only=is_values)


def _unpacked(document: Document, problems: list[Problem]) -> Iterator[Document]:
    value = document.value
    if isinstance(value, list):
        for index in range(len(value)):
            yield from _unpacked(document.child([index]), problems)
    elif not isinstance(value, dict):
        problems.append(Problem("a layer holds maps", "Write values, or objects.", document.file, document.line))
    elif value.get("kind") == "List" and isinstance(value.get("items"), list):
        yield from _unpacked(document.child(["items"]), problems)
    else:
        yield document


def _precedence(library: Library) -> Policy:
    found = [each for each in library.in_force() if isinstance(each.body, Precedence)]
    found = [each for each in found if not each.shipped] or found
    if len(found) != 1:
        labels = ", ".join(each.label for each in found) or "none"
        message = f"layers need one Precedence policy in force, and there is {labels}"
        raise InputError(Problem(message, "Choose with `enable` and `disable`.", code="invalid-policy"))
    return found[0]
