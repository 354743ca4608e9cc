"""A bound package as an environment's desired side."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from verifier.domain.base import Domain
from verifier.domain.question import Question, Tools
from verifier.model.errors import InputError, Problem
from verifier.model.sides import Declaration
from verifier.reading import Document
from verifier.secrets.sealer import Sealer
from verifier.upgrade.binding import UNBOUND, bound_upgrade
from verifier.upgrade.records import Binding, read_binding

MARK = "verifier/package"
"""An object with this label gets the annotation below, which the predicate `kubernetes/package-binding` checks."""
STAMP = "verifier/binding"


def declared_with_package(
    domain: Domain, question: Question, tools: Tools, documents: Sequence[Document]
) -> Declaration:
    """Declare the objects of `desired.package` together with the other desired `documents`. Raises InputError."""
    others = dict(question.desired)
    file = str(question.base / os.path.expanduser(others.pop("package")["binding"]))
    bound, source, warnings = _bound_documents(file, tools.sealer)
    declaration = domain.declare([*bound, *documents], replace(question, desired=others), tools)
    declaration.sources.insert(0, source)
    declaration.warnings += warnings
    return declaration


def _bound_documents(file: str, sealer: Sealer) -> tuple[list[Document], dict[str, Any], list[str]]:
    """The objects, the source to cite, and warnings. Raises InputError."""
    binding = read_binding(file)
    upgrade = bound_upgrade(binding, file, sealer)
    assessment = upgrade.assess(binding.decisions)
    if assessment.exit_code:
        raise InputError(Problem("the binding does not settle its package", "Bind it again.", file))
    documents = [each.result for each in assessment.objects if each.result]
    warnings = []
    if not [each for each in documents if _stamp(each, binding)]:
        warnings.append(f"no object has the label {MARK}, so the target does not say which binding it uses")
    if binding.key_id is None and any(side.hides_values() for side in upgrade.folders):
        warnings.append(UNBOUND)
    for document in documents:
        document.named = True  # A domain may skip what it does not recognise in a folder.
    source = {"type": "package", "path": file, "version": binding.standard.version, "digest": binding.digest}
    return documents, source, warnings


def _stamp(document: Document, binding: Binding) -> bool:
    metadata = document.value["metadata"]
    labels, annotations = metadata.get("labels"), metadata.get("annotations") or {}
    if not (isinstance(labels, dict) and MARK in labels and isinstance(annotations, dict)):
        return False
    stamped = annotations | {STAMP: f"{binding.standard.version}@{binding.digest}"}
    document.value = document.value | {"metadata": metadata | {"annotations": stamped}}
    return True
