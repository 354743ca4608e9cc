"""Compose projects: a service is the description, and its containers are copies of it."""

from __future__ import annotations

import json
import pathlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from verifier.plugin import (
    Declaration,
    DeployTarget,
    Document,
    Domain,
    Entry,
    Finding,
    ImageUse,
    InputError,
    Observation,
    Pair,
    Pairing,
    Path,
    Problem,
    Proposal,
    Question,
    Tools,
    shipped_folders,
)
from verifier_compose import containers, pairs
from verifier_compose.declaration import declare, declare_folders
from verifier_compose.deployment import project_entry
from verifier_compose.images import images_in
from verifier_compose.services import as_written
from verifier_compose.settings import ComposeDesired, EngineTarget, check_target
from verifier_compose.vocabulary import SERVICE


class Compose(Domain):
    name = "compose"
    how_to_restore = "Run `docker compose up --detach --force-recreate SERVICE` for each service that has drifted."
    target_noun = "engine"
    workload_kinds = (SERVICE,)
    replaces_freely = True

    def declare(self, documents: Sequence[Document], question: Question, tools: Tools) -> Declaration:
        return declare(documents, question)

    def declare_paths(self, paths: Sequence[pathlib.Path], question: Question, tools: Tools) -> Declaration | None:
        return declare_folders(paths, question)

    def read_dump(self, documents: Sequence[Document], complete: bool, tools: Tools) -> Observation:
        return containers.read_dump(documents, complete)

    def observe(
        self, question: Question, declaration: Declaration, related: set[tuple[str, str]], tools: Tools
    ) -> Observation:
        from verifier_compose.engine import observe

        return observe(question, declaration)

    def pair(self, declaration: Declaration, observation: Observation, question: Question) -> Pairing:
        return pairs.pair(declaration, observation)

    def check_target(self, declared: Mapping[str, Any], observed: Mapping[str, str]) -> list[Finding]:
        return check_target(declared, observed)

    def settings(self) -> Mapping[str, type[BaseModel]]:
        return {"desired": ComposeDesired, "target": EngineTarget}

    def propose(self, question: Question, declaration: Declaration, tools: Tools) -> Proposal:
        from verifier_compose.engine import Engine

        seen = Engine(question).identify()
        if not (pins := self.identity(seen)):
            raise InputError(Problem(seen.get("problem", "the engine gives no identity"), "Check target.engine."))
        return Proposal({**question.target, **pins}, dict(question.scope))

    def identity(self, target: Mapping[str, str]) -> dict[str, str]:
        keys = {"id": ("id",), "name-root": ("name", "dataRoot")}.get(target.get("proof", ""), ())
        return {key: target[key] for key in keys}

    def deployed_form(self, declaration: Declaration, tools: Tools) -> list[Entry]:
        return project_entry(declaration, tools.sealer)

    def export(self, objects: Sequence[dict[str, Any]]) -> bytes:
        (project,) = objects
        return json.dumps(project, indent=1, ensure_ascii=False).encode() + b"\n"

    def deploy_target(self, question: Question) -> DeployTarget:
        from verifier_compose.engine import Engine

        # Docker's client prefers a context to DOCKER_HOST, and that could be another engine.
        address = f"unix://{Engine(question).path}"
        return DeployTarget({"engine": address}, {"DOCKER_HOST": address, "DOCKER_CONTEXT": None})

    def was_deployed(self, pair: Pair, path: Path) -> bool:
        """Compose makes a container anew to change it, so nothing that is undeclared stays."""
        return True

    def images(self, pairs: Sequence[Pair], observation: Observation) -> Iterator[ImageUse]:
        return images_in(pairs, observation)

    def labels(self, entry: Entry) -> Mapping[str, Any]:
        return dict(entry.value.get("labels", {}))

    def policy_folders(self) -> Sequence[pathlib.Path]:
        return shipped_folders(self.name)

    def as_served(self, value: dict[str, Any]) -> dict[str, Any]:
        return {containers.SERVED: value} if "services" in value else value

    def as_test(
        self, pair: Pair, name: str, desired: dict[str, Any] | None, observed: dict[str, Any] | None
    ) -> dict[str, Any]:
        def project(service: str, fields: dict[str, Any]) -> dict[str, Any]:
            return {"name": pair.id.namespace, "services": {service: as_written(fields)}}

        if desired is None:  # A project is known only by what it declares.
            return {"observed": project(name, {}), "alsoDeclared": [project(f"beside-{name}", {})]}
        return {"desired": project(name, desired), "observed": None if observed is None else project(name, observed)}
