"""Write a bundle: one file with a report and all that it was computed from."""

from __future__ import annotations

import json
import os
from dataclasses import asdict
from typing import Any

from verifier.engine.evaluation import Case
from verifier.formats.entries import entry_to_json, without_opaque
from verifier.formats.envelope import BUNDLE
from verifier.formats.json_file import as_document
from verifier.formats.report import report_to_json
from verifier.formats.secret_marks import marks_of
from verifier.formats.snapshot import Snapshot, snapshot_to_json
from verifier.model.report import Report
from verifier.policy.library import Library
from verifier.system.files import write_atomically


def write_bundle(path: str | os.PathLike[str], case: Case | None, report: Report) -> None:
    """A refusal is written too, without inputs, so that an earlier bundle cannot pass for it. Raises InputError."""
    inputs = _inputs(case, report) if case and report.domain else None
    content = {"format": BUNDLE.name, "report": report_to_json(report), "inputs": inputs}
    # The digest must cover what will be read back. Reading it now also refuses a bundle that is too large to read.
    bundle = BUNDLE.with_digest(as_document(content, os.fspath(path)).value)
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
            "arguments": None if question.arguments is None else list(question.arguments),
        },
        "declaration": {
            "sources": declaration.sources,
            "warnings": declaration.warnings,
            "details": details,
            "opaque": opaque,
            "entries": [entry_to_json(entry, key_id) for entry in declaration.entries],
            **({"probes": [entry_to_json(each, key_id) for each in declaration.probes]} if declaration.probes else {}),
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
        "selection": {key: value for key, value in asdict(library.selection).items() if value or key != "advisory"},
        "own": [policy.document.value for policy in library.own],
        "shipped": [shipped[name].document.value for name in in_force + suggested],
        "deviations": [policy.document.value for policy in library.deviations],
        "shippedDigest": library.shipped.digest,
        "lock": library.lock and library.lock.model_dump(mode="json", by_alias=True, exclude_unset=True),
    }
