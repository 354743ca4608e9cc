"""The domain, as the core sees it."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from verifier.plugin import (
    Coverage,
    Declaration,
    Document,
    Domain,
    Entry,
    Finding,
    InputError,
    Observation,
    Pair,
    Pairing,
    Problem,
    Proposal,
    Question,
    Tools,
    check_pins,
    shipped_folders,
)
from verifier_realms import pairs, server
from verifier_realms.layout import read_folder
from verifier_realms.objects import ObjectReader, distinct
from verifier_realms.references import Resolver
from verifier_realms.secrets import conceal_pair, sealed_at, secret_places, secrets_of, without_quotes
from verifier_realms.settings import Kinds, RealmScope, ServerTarget, fits, realm_path


class Realms(Domain):
    name = "realms"
    target_noun = "server"
    needs_readiness = False
    _contents: Collection[str] = ()
    """The contents of the referenced files. They are secret, so they stay out of the declaration."""

    def declare_paths(self, paths: Sequence[Path], question: Question, tools: Tools) -> Declaration:
        kinds, resolver = Kinds.in_force(tools), Resolver(tools.sealer)
        folder = read_folder(_only(paths), kinds, resolver)
        self._contents = resolver.contents
        return _declaration(folder.entries, folder.manifest, kinds, resolver, tools)

    def declare(self, documents: Sequence[Document], question: Question, tools: Tools) -> Declaration:
        kinds, resolver = Kinds.in_force(tools), Resolver(tools.sealer)
        entries = _loose(documents, ObjectReader(kinds, resolver))
        self._contents = resolver.contents
        return _declaration(entries, {}, kinds, resolver, tools)

    def read_paths(self, paths: Sequence[Path], complete: bool, question: Question, tools: Tools) -> Observation:
        return server.read_export(_only(paths), Kinds.in_force(tools))

    def read_dump(self, documents: Sequence[Document], complete: bool, tools: Tools) -> Observation:
        entries = _loose(documents, ObjectReader(Kinds.in_force(tools), None))
        return Observation(entries, Coverage(otherwise="complete" if complete else "unstated"))

    def observe(
        self, question: Question, declaration: Declaration, related: set[tuple[str, str]], tools: Tools
    ) -> Observation:
        return server.export(question, Kinds.in_force(tools))

    def conceal(
        self, declaration: Declaration, observation: Observation, tools: Tools
    ) -> tuple[Declaration, Observation]:
        desired, observed = ({each.id: each for each in side.entries} for side in (declaration, observation))
        with_source = declaration.details["kinds"]["withSource"]
        for id, copy in pairs.partners(declaration.entries, observation.entries).items():
            desired[id], observed[copy.id] = conceal_pair(
                desired[id], copy, tools.sealer, fits(with_source, id.kind), self._contents
            )
        observed = {id: without_quotes(each, self._contents, tools.sealer) for id, each in observed.items()}
        known = secrets_of(declaration.entries)
        return (
            replace(declaration, entries=list(desired.values())),
            replace(observation, entries=[sealed_at(each, set(), tools.sealer, known) for each in observed.values()]),
        )

    def pair(self, declaration: Declaration, observation: Observation, question: Question) -> Pairing:
        target = ServerTarget.read(dict(question.target), "target").model_dump(by_alias=True)
        server.check_versions(target, declaration.details, observation.details)
        return pairs.pair(declaration, observation, question)

    def check_target(self, declared: Mapping[str, Any], observed: Mapping[str, str]) -> list[Finding]:
        pins = [] if declared.get("id") is None else ["id"]
        seen = {"problem": "no target.idCommand answered", **observed}
        return check_pins(declared, seen, pins, "Check how the target states its identity, and observe.")

    def identity(self, target: Mapping[str, str]) -> dict[str, str]:
        return {"id": target["id"]} if target.get("pinned") == "yes" else {}

    def propose(self, question: Question, declaration: Declaration, tools: Tools) -> Proposal:
        target, scope = dict(question.target), dict(question.scope)
        if "idCommand" not in target:
            return Proposal(target, scope, ["The server is not pinned. A gate and a plan need target.idCommand."])
        observation = self.observe(question, declaration, set(), tools)
        for read in observation.coverage.reads:
            if read.failure:
                raise InputError(Problem(read.failure, read.next_step or "Check the target."))
        return Proposal(target | {"id": target.get("id", observation.target["id"])}, scope)

    def settings(self) -> Mapping[str, type[BaseModel]]:
        return {"target": ServerTarget, "scope": RealmScope}

    def policy_folders(self) -> Sequence[Path]:
        return shipped_folders(self.name)

    def as_test(
        self, pair: Pair, name: str, desired: dict[str, Any] | None, observed: dict[str, Any] | None
    ) -> dict[str, Any]:
        whole = (pair.desired or pair.observed[0]).value

        def written(fields: dict[str, Any] | None) -> dict[str, Any] | None:
            if fields is None or "kind" not in whole:
                return None if fields is None else fields | {"path": name}
            metadata = {"name": name, "realm": pair.id.namespace} | ({"id": name} if "id" in whole["metadata"] else {})
            heading = {key: whole[key] for key in ("apiVersion", "kind")}
            return heading | fields | {"metadata": metadata | fields.get("metadata", {})}

        scope = {} if desired is not None else {"scope": {"managed": [{"realm": "*"}]}}
        return {"desired": written(desired), "observed": written(observed)} | scope


def _declaration(
    entries: list[Entry], manifest: dict[str, Any], kinds: Kinds, resolver: Resolver, tools: Tools
) -> Declaration:
    tools.seal(entries)
    entries = [without_quotes(each, resolver.contents, tools.sealer) for each in entries]
    known = secrets_of(entries)
    entries = [sealed_at(each, secret_places(each), tools.sealer, known) for each in entries]
    return Declaration(entries, details=manifest | {"kinds": kinds.model_dump(by_alias=True)})


def _only(paths: Sequence[Path]) -> Path:
    if len(paths) > 1:
        raise InputError(Problem("each side is one folder", "Name only one.", str(paths[1]), code="bad-usage"))
    return paths[0]


def _loose(documents: Sequence[Document], reader: ObjectReader) -> list[Entry]:
    """Objects with no folder, as in a policy test. Each names its realm in `metadata.realm`."""
    entries = []
    for document in documents:
        value = document.value if isinstance(document.value, dict) else {}
        metadata = value.get("metadata")
        realm = realm_path(str(metadata.get("realm", "/"))) if isinstance(metadata, dict) else "/"
        entries.append(reader.realm(document, realm) if "path" in value else reader.object(document, realm))
    if problems := distinct(entries, documents, declared=bool(reader.resolver)):
        raise InputError(problems)
    return entries
