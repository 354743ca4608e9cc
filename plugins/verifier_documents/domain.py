"""Any YAML or JSON objects, as the core sees them."""

from __future__ import annotations

import json
import pathlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from verifier.plugin import (
    Coverage,
    Declaration,
    DeployTarget,
    Document,
    Domain,
    Entry,
    Finding,
    InputError,
    Observation,
    Pairing,
    Problem,
    Proposal,
    Question,
    ResourceId,
    Tools,
    field_of,
    shipped_folders,
)
from verifier_documents.identities import Identities, without_repeats
from verifier_documents.pairs import details_of, pairing, partial_reads
from verifier_documents.references import in_the_clear, resolved
from verifier_documents.target import check_target

if TYPE_CHECKING:
    from pydantic import BaseModel


class Documents(Domain):
    name = "documents"
    needs_readiness = False

    def settings(self) -> Mapping[str, type[BaseModel]]:
        from verifier_documents.settings import DocumentsScope, DocumentsTarget

        return {"target": DocumentsTarget, "scope": DocumentsScope}

    def declare(self, documents: Sequence[Document], question: Question, tools: Tools) -> Declaration:
        found = Identities(tools.normalization()).find(documents)
        problems = found.problems + found.unclaimed
        entries = without_repeats(found.entries, problems, allow_equal=False)
        if problems:
            raise InputError(problems)
        for entry in entries:
            # References stay as they are written, so that a rollback seals their values again.
            entry.written = entry.value if tools.sealer.keeps_written else None
            entry.value = resolved(entry.value, tools.sealer)
        repeats = [
            f"{document.file}:{line}: the key `{key}` is repeated; the last one wins"
            for document in documents
            for key, line in document.duplicate_keys
        ]
        return Declaration(entries, warnings=repeats)

    def read_dump(self, documents: Sequence[Document], complete: bool, tools: Tools) -> Observation:
        identities = Identities(tools.normalization())
        found = identities.find(documents)
        entries = without_repeats(found.entries, found.problems, allow_equal=True)
        if found.problems:
            raise InputError(found.problems)
        gaps = partial_reads(found, identities.sign_of_more(documents), "the dump")
        coverage = Coverage(gaps, "complete" if complete else "unstated")
        warnings = [str(problem) for problem in found.unclaimed]
        return Observation(entries, coverage, details=details_of([found]), warnings=warnings)

    def observe(
        self, question: Question, declaration: Declaration, related: set[tuple[str, str]], tools: Tools
    ) -> Observation:
        from verifier_documents.observer import DocumentsObserver
        from verifier_documents.settings import DocumentsTarget

        if not question.target:
            next_step = "Pass --observed PATH, or give a target with `url` or `command`."
            raise InputError(Problem("the observed state is not given", next_step, code="bad-usage"))
        return DocumentsObserver(question, DocumentsTarget.model_validate(dict(question.target)), tools).observe()

    def pair(self, declaration: Declaration, observation: Observation, question: Question) -> Pairing:
        if unknown := sorted(question.scope.keys() - {"kinds", "namespaces", "exclude"}):
            next_step = "Set `scope.kinds` and `scope.namespaces` in verifier.yaml."
            raise InputError(Problem(f"the domain documents has no `{unknown[0]}`", next_step, code="bad-usage"))
        return pairing(declaration, observation, question.scope, self.labels)

    def export_files(self, observation: Observation, question: Question, tools: Tools) -> Mapping[str, str]:
        from verifier_documents.export import files_of

        return files_of(observation, tools)

    def check_target(self, declared: Mapping[str, Any], observed: Mapping[str, str]) -> list[Finding]:
        return check_target(declared, observed)

    def identity(self, target: Mapping[str, str]) -> dict[str, str]:
        return {"id": target["id"]} if target.get("proof") else {}

    def propose(self, question: Question, declaration: Declaration, tools: Tools) -> Proposal:
        target, notes = dict(question.target), []
        if "identity" in target:
            seen = self.observe(question, declaration, set(), tools).target
            if "id" not in seen:
                raise InputError(Problem(seen["problem"], "Check the target's settings and credentials."))
            target.setdefault("id", seen["id"])
        elif target:
            notes.append("The target is not pinned. A gate and a plan need target.identity, which says how to know it.")
        return Proposal(target, dict(question.scope), [*notes, "To look for orphans, set scope.kinds."])

    def as_documents(self, objects: Sequence[tuple[ResourceId, dict[str, Any]]], tools: Tools) -> list[dict[str, Any]]:
        return Identities(tools.normalization()).as_documents(objects)

    def export(self, objects: Sequence[dict[str, Any]]) -> bytes:
        return "---\n".join(json.dumps(in_the_clear(each), indent=1) + "\n" for each in objects).encode()

    def deploy_target(self, question: Question) -> DeployTarget:
        return DeployTarget({"url": question.target.get("url")})

    def labels(self, entry: Entry) -> Mapping[str, Any]:
        candidates = (field_of(entry.value, name) for name in ("metadata.labels", "labels"))
        return next((each for each in candidates if isinstance(each, dict)), {})

    def policy_folders(self) -> Sequence[pathlib.Path]:
        return shipped_folders(self.name)
