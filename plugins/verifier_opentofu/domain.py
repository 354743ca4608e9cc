"""OpenTofu, as the core sees it."""

from __future__ import annotations

import os
import pathlib
import zipfile
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, Field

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
    Path,
    Place,
    Problem,
    Proposal,
    Question,
    ResourceId,
    Settings,
    Tools,
    read_all,
    shipped_folders,
)
from verifier_opentofu import folder, pairs
from verifier_opentofu.configuration import digests, misspelt_variables, seals
from verifier_opentofu.format import HOW_TO_EXPORT
from verifier_opentofu.sides import observation_of

_SERVED = "servedByTest"
_HOW_TO_ASK = "Pass --plan FILE, or --desired DIR to run the plan."


class TofuDesired(Settings):
    plan: str | None = Field(default=None, min_length=1)
    complete: bool = False


class OpenTofu(Domain):
    name = "opentofu"
    how_to_restore = "Run `tofu apply`, which shows what it would put back and asks first."
    target_noun = "state"
    needs_readiness = False
    declares_objects = False

    def settings(self) -> Mapping[str, type[BaseModel]]:
        return {"desired": TofuDesired, "target": folder.FolderTarget}

    def declare(self, documents: Sequence[Document], question: Question, tools: Tools) -> Declaration:
        """A plan holds its own desired side. Only policy tests declare resources."""
        return Declaration([_test_entry(each) for each in documents])

    def declare_paths(self, paths: Sequence[pathlib.Path], question: Question, tools: Tools) -> Declaration:
        if len(paths) > 1 or not paths[0].is_dir():
            raise InputError(Problem("the desired side is one folder", _HOW_TO_ASK, str(paths[-1]), code="bad-usage"))
        var_files = folder.FolderTarget.model_validate(question.target).variable_files(question.base)
        details = {
            "configuration": digests(paths[0], var_files),
            "seals": seals(paths[0], var_files, tools.sealer),
            "misspelt": misspelt_variables(paths[0], var_files),
        }
        return Declaration([], [{"type": "opentofu", "path": str(paths[0])}], details)

    def read_dump(self, documents: Sequence[Document], complete: bool, tools: Tools) -> Observation:
        if all(isinstance(each.value, dict) and each.value.get(_SERVED) for each in documents):
            coverage = Coverage(otherwise="complete" if complete else "unstated")
            return Observation([_test_entry(each) for each in documents], coverage)
        if len(documents) > 1:
            raise InputError(Problem("this is not one plan, but several documents", HOW_TO_EXPORT, documents[1].file))
        observation = observation_of(documents[0], tools.sealer, vouched=complete)
        observation.warnings.append("a plan file does not show whether it was made with -refresh=false")
        return observation

    def observe(
        self, question: Question, declaration: Declaration, related: set[tuple[str, str]], tools: Tools
    ) -> Observation:
        target = folder.FolderTarget.model_validate(question.target)
        folders = [pathlib.Path(each["path"]) for each in declaration.sources if each["type"] == "opentofu"]
        plan = question.desired.get("plan")
        if bool(plan) == bool(folders):
            raise InputError(Problem("give either a plan or a folder", _HOW_TO_ASK, code="bad-usage"))
        if plan:
            documents = _documents(plan if plan == "-" else str(question.base / plan))
            return self.read_dump(documents, bool(question.desired.get("complete")), tools)
        return folder.observe(folders[0], target, question.base, tools.sealer)

    def pair(self, declaration: Declaration, observation: Observation, question: Question) -> Pairing:
        if declaration.entries and observation.details:
            raise InputError(Problem("a plan holds its own desired side", "Drop --desired.", code="bad-usage"))
        return pairs.pairing_of(declaration, observation)

    def annotate(self, finding: Finding, pair: Pair, path: Path) -> None:
        pairs.annotate(finding, pair, path)

    def check_target(self, declared: Mapping[str, Any], observed: Mapping[str, str]) -> list[Finding]:
        return folder.check_lineage(declared, observed)

    def identity(self, target: Mapping[str, str]) -> dict[str, str]:
        return {"lineage": target["lineage"]} if target.get("pinned") == "yes" else {}

    def propose(self, question: Question, declaration: Declaration, tools: Tools) -> Proposal:
        if not (lineage := self.observe(question, declaration, set(), tools).target.get("lineage")):
            next_step = "Run `tofu init` in the folder, and apply it once."
            raise InputError(Problem("the state cannot be read, so there is no lineage to pin", next_step))
        return Proposal({"lineage": lineage, **question.target}, dict(question.scope))

    def policy_folders(self) -> Sequence[pathlib.Path]:
        return [each for each in shipped_folders(self.name) if each.is_dir()]

    def as_served(self, value: dict[str, Any]) -> dict[str, Any]:
        return value if "format_version" in value else value | {_SERVED: True}

    def as_test(
        self, pair: Pair, name: str, desired: dict[str, Any] | None, observed: dict[str, Any] | None
    ) -> dict[str, Any]:
        def resource(values: dict[str, Any] | None) -> dict[str, Any] | None:
            return None if values is None else {"address": name, "type": pair.id.kind, "values": values}

        return {"desired": resource(desired), "observed": resource(observed)}


def _test_entry(document: Document) -> Entry:
    match document.value:
        case {"address": str(address), "type": str(kind), "values": dict(values)}:
            return Entry(ResourceId("", kind, "", address), values, Place(document.file, document.line))
    next_step = f"{_HOW_TO_ASK} In a policy test, give `address`, `type` and `values`."
    raise InputError(Problem("this is not a resource", next_step, document.file, document.line))


def _documents(file: str) -> list[Document]:
    if os.path.isdir(file):
        raise InputError(Problem("this is a folder, not a plan", _HOW_TO_ASK, file, code="bad-usage"))
    if os.path.isfile(file) and zipfile.is_zipfile(file):
        raise InputError(Problem("this is a binary plan", HOW_TO_EXPORT, file, code="not-an-observation"))
    if documents := read_all([file]):
        return documents
    raise InputError(Problem("there is nothing in it", HOW_TO_EXPORT, file, code="not-an-observation"))
