"""A case and its report as a bundle."""

from __future__ import annotations

import json
import os
from typing import Any

from verifier.engine.evaluation import Case
from verifier.formats.bundle import FORMAT, content_digest
from verifier.formats.entries import entry_to_json, without_opaque
from verifier.formats.json_file import as_document
from verifier.formats.report import report_to_json
from verifier.formats.secret_marks import marks_of
from verifier.formats.snapshot import Snapshot, snapshot_to_json
from verifier.model.report import Report
from verifier.policy.library import Library
from verifier.system.files import write_atomically


def write_bundle(path: str | os.PathLike[str], case: Case | None, report: Report) -> None:
    """With no case it holds only the refusal, so that no earlier bundle stays in its place. Raises InputError."""
    inputs = _inputs(case, report) if case and report.domain else None
    # Reading it back gives the spelling that the digest must cover, and refuses what is too large to be read.
    content = as_document({"format": FORMAT, "report": report_to_json(report), "inputs": inputs}, os.fspath(path)).value
    bundle = {"format": FORMAT, "digest": content_digest(content), **content}
    write_atomically(path, json.dumps(bundle, separators=(",", ":")) + "\n", private=True)


def _inputs(case: Case, report: Report) -> dict[str, Any]:
    question, declaration, key_id = case.question, case.declaration, case.key_id
    details, opaque = without_opaque(declaration.details, key_id)
    return {
        "cel": case.engine.name,
        "question": {
            "environment": question.environment,
            "target": dict(question.target),
            "scope": dict(question.scope),
            "maxAgeSeconds": None if question.max_age is None else question.max_age.total_seconds(),
        },
        "declaration": {
            "sources": declaration.sources,
            "warnings": declaration.warnings,
            "details": details,
            "opaque": opaque,
            "entries": [entry_to_json(entry, key_id) for entry in declaration.entries],
        },
        "snapshot": snapshot_to_json(Snapshot(case.domain.name, case.observation, key_id)),
        "policies": _policies(case.library, report),
        "secretMarks": None if key_id else marks_of(declaration, case.observation),
        "secretMarksWithin": "bundle",
    }


def _policies(library: Library, report: Report) -> dict[str, Any]:
    shipped = {policy.name: policy for policy in library.shipped.everything()}
    in_force = [each["name"] for each in report.policies.get("inForce", ()) if each["shipped"]]
    suggested = [name for name in report.policies.get("suggested", ()) if name in shipped]
    return {
        "selection": library.selection.model_dump(),
        "own": [policy.document.value for policy in library.own],
        "shipped": [shipped[name].document.value for name in in_force + suggested],
        "deviations": [policy.document.value for policy in library.deviations],
        "shippedDigest": library.shipped.digest,
        "lock": library.lock and library.lock.model_dump(mode="json", by_alias=True, exclude_unset=True),
    }
